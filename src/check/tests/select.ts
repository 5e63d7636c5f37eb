/** Every candidate that may run a change, and how near it is. */

import { posix } from "node:path";
import { certainUses } from "../../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit } from "../../graph/graph.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import type { TestRules } from "../../languages/tests.ts";
import { directoriesAbove, isWithin } from "../../support/paths.ts";
import { MODULE_UNIT } from "../../syntax/facts/index.ts";
import type { Change } from "./changes.ts";
import { Loading } from "./loading.ts";
import { Reach } from "./reach.ts";
import { keepTests, type Suite } from "./suite.ts";

export interface Selected {
  readonly file: string;
  /** Why it may run a change, if nothing more telling is known. */
  reason: string;
  /** Whether its own tests changed, or data that lies with them. */
  isChanged?: true;
  /** Its shortest chain of certain calls to a changed unit. */
  call?: { readonly depth: number; readonly name: string };
  /** The number of imports between it and a changed file. */
  imports?: number;
  readonly cases: string[];
}

export interface Selection {
  readonly selected: Selected[];
  /** The changed files whose reach cannot be known. */
  readonly unknown: string[];
}

/** Further away, a test runs through a unit without being about it. */
const CALL_DEPTH = 4;
/** Documents, pictures, and the settings of editors and forges, which no test reads unless it names them. */
const INERT =
  /\.(?:mdx?|markdown|rst|adoc|png|jpe?g|gif|svg|ico|webp|pdf)$|(?:^|\/)(?:\.(?:github|gitlab|circleci|vscode|idea|changeset|devcontainer)\/|docs?\/|\.(?:git\w+|editorconfig|mailmap|prettier\w*|eslint\w*|pre-commit-config|readthedocs|ultragit)[^/]*$|(?:LICEN[CS]E|COPYING|NOTICE|README|AUTHORS|CODEOWNERS|CHANGE(?:S|LOG)|NEWS)(?:[.-][^/]*)?$)/;
const TEST_DATA = /(?:^|\/)(?:testdata|(?:__)?fixtures(?:__)?|__snapshots__|snapshots)\//;

export async function selectTests(graph: Graph, suite: Suite, changes: readonly Change[]): Promise<Selection> {
  const selector = new Selector(graph, suite);
  const unknown: string[] = [];
  const code: Change[] = [];
  const tested = new Set([...suite.candidates].map(suite.rulesOf));
  for (const change of changes) {
    const { path } = change;
    const rules = suite.rulesOf(path);
    const isTestData = TEST_DATA.test(path) || (TEST_FILE.test(path) && !suite.candidates.has(path));
    if (rules?.buildFiles?.test(path) && !TEST_DATA.test(path)) unknown.push(path);
    else if (rules && tested.has(rules)) {
      code.push(change);
      if (isTestData) await selector.addNamers(path);
      if (TEST_DATA.test(path)) selector.addNeighbours(path);
    } else if (isTestData) {
      await selector.addNamers(path);
      selector.addNeighbours(path);
    } else if (INERT.test(path)) await selector.addNamers(path);
    else unknown.push(path);
  }
  for (const [rules, group] of Map.groupBy(code, ({ path }) => suite.rulesOf(path)))
    await selector.addCode(rules, group);
  if (unknown.length > 0) selector.add(suite.candidates, `any test may depend on ${unknown[0]}`);
  const tests = await keepTests(suite, selector.selected.keys());
  return { selected: tests.flatMap((test) => selector.selected.get(test) ?? []), unknown };
}

class Selector {
  readonly selected = new Map<string, Selected>();
  readonly #loading: Loading;

  constructor(
    private readonly graph: Graph,
    private readonly suite: Suite,
  ) {
    this.#loading = new Loading(graph, suite);
  }

  add(paths: Iterable<string>, reason: string): Selected[] {
    return [...paths]
      .filter((file) => this.suite.candidates.has(file))
      .map((file) => this.selected.getOrInsert(file, { file, reason, cases: [] }));
  }

  /** The tests that have a file's name in their text. */
  async addNamers(path: string): Promise<void> {
    const name = posix.basename(path);
    for (const test of this.suite.candidates) {
      if (!(await this.suite.read(test)).includes(name)) continue;
      for (const each of this.add([test], `names ${name}`)) each.imports ??= 1;
    }
  }

  /** Data may be found by listing a folder, so it belongs to the tests of the nearest folder that has any. */
  addNeighbours(path: string): void {
    for (const folder of directoriesAbove(path)) {
      const tests = [...this.suite.candidates].filter((test) => isWithin(test, folder));
      if (this.add(tests, `may read ${path}`).length > 0) return;
    }
  }

  /** The changes are in languages with the same rules. */
  async addCode(rules: TestRules | undefined, changes: readonly Change[]): Promise<void> {
    const { graph, suite } = this;
    const loading = this.#loading;
    const loaders = loading.findLoaders(changes.map(({ path }) => path));
    const reach = new Reach(
      graph,
      suite,
      loading,
      (path) => (rules?.loads ?? "anything") === "anything" || loaders.has(path) || loading.listLost().has(path),
    );
    const changed: GraphUnit[] = [];
    for (const { path, units, isWhole } of changes) {
      const present = units.flatMap((unit) => graph.unit(path, unit) ?? []);
      changed.push(...(units.length > 0 ? present : graph.fileUnits(path)));
      const whole = [graph.nodeAt(path, MODULE_UNIT)];
      const starts = isWhole || present.length < units.length ? [...whole, ...present] : present;
      const tests = await keepTests(suite, await reach.findTests(starts));
      const [only, other] = units;
      this.add(tests, only && !other && !isWhole ? `may run ${only.name}` : `may run code of ${path}`);
      // Code that no test is seen to run may still be called by a name that is put together.
      if (tests.length === 0) this.add(await reach.findTests(whole), `loads ${path}`);
      if (starts.some((node) => reach.isTestCode(node))) for (const each of this.add([path], "")) each.isChanged = true;
    }
    for (const [path, steps] of loaders) {
      const each = this.selected.get(path);
      if (each) each.imports = Math.min(steps, each.imports ?? steps);
    }
    this.#addCalls(changed, reach);
  }

  /** Follows certain calls breadth first, and notes the test cases that it comes to. */
  #addCalls(changed: readonly GraphUnit[], reach: Reach): void {
    const { graph, suite } = this;
    const found = new Map<string, { node: GraphNode; depth: number; name: string }>(
      changed.map((node) => [node.id, { node, depth: 0, name: node.name }]),
    );
    for (const { node, depth, name } of found.values()) {
      const unit = graph.fileUnits(node.file)[node.index];
      const selected = reach.isTestCode(node) ? this.selected.get(node.file) : undefined;
      if (selected) {
        if (depth > 0 && depth < (selected.call?.depth ?? Infinity)) selected.call = { depth, name };
        if (unit && suite.rulesOf(node.file)?.isCase(unit) && !selected.cases.includes(unit.name))
          selected.cases.push(unit.name);
      }
      const parent = typeof unit?.parent === "number" ? graph.unitAt(node.file, unit.parent) : undefined;
      // A closure runs for whoever called the function that made it.
      if (parent && /^(?:function|method|constant)$/.test(parent.type))
        found.getOrInsert(parent.id, { node: parent, depth, name });
      if (depth === CALL_DEPTH || !unit) continue;
      for (const { from } of certainUses(graph, unit))
        found.getOrInsert(from.id, { node: from, depth: depth + 1, name });
    }
  }
}
