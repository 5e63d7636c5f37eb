/**
 * Which tests may run a unit. Each unit gets the set of tests that may run one of its users, until no set grows.
 *
 * A call that may mean any method of some name counts only for the tests that may also make a value of the method's
 * class. A method that the language or a library calls runs for all those tests.
 */

import { posix } from "node:path";
import { certainUses, findMentions, possibleUses } from "../../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "../../graph/graph.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import { bareName } from "../../syntax/anchors.ts";
import { MODULE_UNIT } from "../../syntax/facts/index.ts";
import { sliceLines } from "../hunks.ts";
import type { Loading } from "./loading.ts";
import type { Suite } from "./suite.ts";

/** A set of files, one bit for each. */
type Bits = bigint;

interface Entry {
  readonly node: GraphNode;
  tests: Bits;
  /** Whatever may run one of these may run this. */
  users: Entry[];
  /** The same, but only for the tests of `owner`, if there is one. */
  possibleUsers: Entry[];
  owner: Entry | undefined;
  /** The entries whose tests depend on this one's. */
  readonly dependents: Entry[];
}

const CODE_TYPES: readonly string[] = ["function", "method", "constant"];

export class Reach {
  readonly #entries = new Map<string, Entry>();
  readonly #unexplored: Entry[] = [];
  readonly #bits = new Map<string, Bits>();

  /** Only the files that pass `isInScope` are searched for users. */
  constructor(
    private readonly graph: Graph,
    private readonly suite: Suite,
    private readonly loading: Loading,
    private readonly isInScope: (path: string) => boolean,
  ) {}

  /** The candidates that may run one of the units. */
  async findTests(nodes: readonly GraphNode[]): Promise<string[]> {
    const starts = nodes.map((node) => this.#enter(node));
    for (const entry of this.#unexplored) await this.#explore(entry);
    const pending = new Set(this.#unexplored.splice(0).reverse());
    for (const entry of pending) {
      pending.delete(entry);
      const possible = unite(entry.possibleUsers) & (entry.owner?.tests ?? -1n);
      const tests = entry.tests | unite(entry.users) | possible;
      if (tests === entry.tests) continue;
      entry.tests = tests;
      for (const dependent of entry.dependents) pending.add(dependent);
    }
    const found = unite(starts);
    return [...this.#bits].flatMap(([path, bit]) => (found & bit ? path : []));
  }

  /** Whether a unit is a test or lies among them. */
  isTestCode({ file, index }: GraphNode): boolean {
    if (!this.suite.candidates.has(file)) return false;
    return this.suite.rulesOf(file)?.isTestCode?.(file, this.graph.fileUnits(file)[index]) ?? true;
  }

  #enter(node: GraphNode): Entry {
    return this.#entries.getOrInsertComputed(`${node.index} ${node.file}`, () => {
      const tests = this.isTestCode(node) ? this.#toBits([node.file]) : 0n;
      const entry = { node, tests, users: [], possibleUsers: [], owner: undefined, dependents: [] };
      this.#unexplored.push(entry);
      return entry;
    });
  }

  #toBits(paths: Iterable<string>): Bits {
    let bits = 0n;
    for (const path of paths) {
      if (this.suite.candidates.has(path)) bits |= this.#bits.getOrInsert(path, 1n << BigInt(this.#bits.size));
    }
    return bits;
  }

  async #explore(entry: Entry): Promise<void> {
    const { graph } = this;
    const { file, index } = entry.node;
    const link = (nodes: readonly GraphNode[]): Entry[] => {
      const entries = nodes.filter((node) => this.isInScope(node.file)).map((node) => this.#enter(node));
      for (const each of entries) each.dependents.push(entry);
      return [...new Set(entries)];
    };
    if (index === MODULE_UNIT) {
      // Code outside the units may leave its result in any of them, or anywhere else once the file is loaded.
      entry.tests |= this.#toBits(this.loading.findLoaders([file]).keys());
      if (!this.isTestCode(entry.node)) entry.users = link(graph.fileUnits(file));
      return;
    }
    const unit = graph.unitAt(file, index);
    const rules = this.suite.rulesOf(file);
    const owner = this.#findOwner(unit);
    const certain = certainUses(graph, unit);
    // What a test file declares is seldom meant by a name that could not be resolved in another file.
    const isNear = ({ from }: Use): boolean => from.file === file || !this.isTestCode(unit);
    const possible = possibleUses(graph, unit);
    const hasUses = certain.length + possible.length > 0;
    const users = certain.map(({ from }) => from);
    const uncertain = [...possible, ...findMentions(graph, unit, hasUses)].filter(isNear).map(({ from }) => from);

    const isNested = owner !== undefined && CODE_TYPES.includes(owner.type);
    const isImplicit =
      graph.mayOverrideForeign(unit) || (unit.type === "method" && rules?.implicitMethods?.test(bareName(unit.name)));
    if (owner && owner.type !== "module") {
      if (isNested || isImplicit || (unit.entry && !hasUses)) users.push(owner);
      [entry.owner] = link([owner]);
    } else if (bareName(unit.name) === "main") {
      entry.tests |= this.#toBits(await this.#listStarters(file));
    } else if (unit.entry && rules?.isRequestedByName?.(unit, await this.#readSource(unit))) {
      users.push(...(await this.#listRequesters(unit)));
    } else if (
      isImplicit ||
      (unit.entry && !this.isTestCode(unit)) ||
      (!hasUses && this.loading.listSetUp(file).length > 0)
    ) {
      users.push(graph.nodeAt(file, MODULE_UNIT));
    }
    entry.users = link(users);
    entry.possibleUsers = link(uncertain);
  }

  /** A method may be declared outside its type, even in another file of the folder. */
  #findOwner({ file, parent, name, type }: GraphUnit): GraphUnit | undefined {
    if (parent !== null) return this.graph.unitAt(file, parent);
    if (type !== "method") return undefined;
    const ownerName = name.slice(0, -bareName(name).length - "::".length);
    const isOwner = (unit: GraphUnit): boolean => unit.name === ownerName;
    return this.graph.fileUnits(file).find(isOwner) ?? this.#listUnitsIn(posix.dirname(file)).find(isOwner);
  }

  readonly #listUnitsIn = memoize((folder: string): GraphUnit[] =>
    [...this.suite.paths].filter((path) => posix.dirname(path) === folder).flatMap(this.graph.fileUnits),
  );

  async #readSource({ file, lines }: GraphUnit): Promise<string> {
    return sliceLines((await this.suite.read(file)).split("\n"), lines).join("\n");
  }

  /** The tests and fixtures that name a fixture, among the files that can see it. */
  async #listRequesters(fixture: GraphUnit): Promise<GraphNode[]> {
    const { graph, suite } = this;
    const name = bareName(fixture.name);
    const loaders = this.loading.findLoaders([fixture.file]);
    const setups = suite.setupFiles
      .map(({ path }) => path)
      .filter((path) => isWithin(path, posix.dirname(fixture.file)) || isWithin(fixture.file, posix.dirname(path)));
    const requesters: GraphNode[] = [];
    for (const path of new Set([...loaders.keys(), ...setups])) {
      const text = await suite.read(path);
      if (!text.includes(name)) continue;
      const lines = text.split("\n").flatMap((line, index) => (line.split(/\W+/).includes(name) ? index + 1 : []));
      const units = graph.fileUnits(path);
      for (const line of suite.candidates.has(path) ? lines.slice(0, 1) : lines) {
        const holder = units.find(({ lines: { start, end } }) => start <= line && line <= end);
        requesters.push(holder ?? graph.nodeAt(path, MODULE_UNIT));
      }
    }
    return requesters;
  }

  /** The tests that start a program, which may be the one whose `main` is in this file. */
  async #listStarters(file: string): Promise<string[]> {
    const rules = this.suite.rulesOf(file);
    return (await this.#allStarters()).filter((path) => this.suite.rulesOf(path) === rules);
  }

  readonly #allStarters = lazy(async (): Promise<string[]> => {
    const { suite } = this;
    const starters: string[] = [];
    for (const path of suite.paths) {
      const pattern = suite.rulesOf(path)?.startsProgram;
      if (pattern && TEST_FILE.test(path) && pattern.test(await suite.read(path))) starters.push(path);
    }
    return [...this.loading.findLoaders(starters).keys()];
  });
}

function unite(entries: readonly Entry[]): Bits {
  return entries.reduce((bits, { tests }) => bits | tests, 0n);
}
