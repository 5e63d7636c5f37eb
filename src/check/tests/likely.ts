/** The few tests that `check` names. Every test that may run a change takes the whole graph, so it ranks only those near it. */

import type { Graph } from "../../graph/graph.ts";
import { isCompound } from "../../graph/mentions.ts";
import { nameFile } from "../../support/paths.ts";
import { Warnings } from "../../support/reporter.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { askGraph } from "../ask-graph.ts";
import type { Diff } from "../diff.ts";
import type { Judgement } from "../index.ts";
import { type Change, listDiffChanges } from "./changes.ts";
import { readHistory } from "./history.ts";
import { listTests, type TestChoice } from "./index.ts";
import { OFTEN_TOGETHER } from "./rank.ts";
import type { Selected } from "./select.ts";
import { keepTests, openSuite, type Suite } from "./suite.ts";

/** A name that more tests than this have says little about any of them. */
const MAX_NAMERS = 30;

interface TestCall {
  readonly file: string;
  readonly anchor: string;
  readonly depth: number;
  /** The changed unit. */
  readonly name: string;
}

export async function findLikelyTests(
  workspace: Workspace,
  diff: Diff,
  judged: Judgement,
  limit: number,
): Promise<Pick<TestChoice, "files" | "commands">> {
  const { before, after } = diff.range;
  const changes = listDiffChanges(diff);
  if (changes.length === 0) return { files: [], commands: [] };
  const paths = changes.map(({ path }) => path);
  const fixes = judged.priors.flatMap(({ kind, commit }) => (kind === "fix" ? commit.id : []));
  const [suite, history] = await Promise.all([openSuite(after, paths), readHistory(workspace, before, changes, fixes)]);
  const calls = judged.changes.flatMap(({ subject, tests }) =>
    tests.map(({ file, anchor, depth }) => ({ file, anchor, depth, name: subject.anchor.replace(/@\d+$/, "") })),
  );
  const question = {
    calls,
    changes: changes.map(({ path, units }) => [path, units.map(({ nameLine }) => nameLine)]),
    base: before.commit,
  };
  // What the search skipped cannot make these tests less likely, so it is not reported.
  const quiet = { ...workspace, report: new Warnings() };
  const near = await askGraph(quiet, after, question, (graph) => selectNear(graph, suite, changes, calls));

  const selected = new Map(near.map((test) => [test.file, test]));
  const [stems, languages] = [new Set(paths.map(nameFile)), new Set(paths.map(suite.rulesOf))];
  const isNamesake = (file: string): boolean =>
    languages.has(suite.rulesOf(file)) && stems.has(nameFile(file).replace(/^test_|(?:_test|_spec|Tests?)$/, ""));
  for (const file of suite.candidates) {
    if (isNamesake(file) || history.fixes.has(file) || (history.together.get(file)?.share ?? 0) >= OFTEN_TOGETHER)
      selected.getOrInsert(file, { file, reason: "is named after a changed file", cases: [] });
  }
  const tests = (await keepTests(suite, selected.keys())).flatMap((file) => selected.get(file) ?? []);
  const { files, commands } = await listTests(suite, tests, changes, history, (all) =>
    all.filter(({ likely }) => likely).slice(0, limit),
  );
  return { files, commands };
}

/** The candidates that changed, call a changed unit, or have its name. */
async function selectNear(
  graph: Graph,
  suite: Suite,
  changes: readonly Change[],
  calls: readonly TestCall[],
): Promise<Selected[]> {
  const selected = new Map<string, Selected>();
  const add = (file: string, reason: string): Selected => selected.getOrInsert(file, { file, reason, cases: [] });
  const addCase = (test: Selected, anchor: string): void => {
    const unit = graph.fileUnits(test.file).find((each) => each.anchor === anchor);
    if (unit && suite.rulesOf(test.file)?.isCase(unit) && !test.cases.includes(unit.name)) test.cases.push(unit.name);
  };
  const text = await graph.searchText();
  for (const { path, units, isWhole } of changes) {
    const rules = suite.rulesOf(path);
    const present = suite.candidates.has(path) ? units.flatMap((unit) => graph.unit(path, unit) ?? []) : [];
    for (const unit of suite.candidates.has(path) && isWhole ? [undefined, ...present] : present) {
      if (rules?.isTestCode?.(path, unit) === false) continue;
      add(path, "changed").isChanged = true;
      if (unit) addCase(add(path, "changed"), unit.anchor);
    }
    for (const { name } of units.filter(({ name }) => isCompound(bareName(name)))) {
      const namers = text.filesNaming(name).filter((file) => file !== path && suite.candidates.has(file));
      for (const file of namers.length > MAX_NAMERS ? [] : namers) add(file, `names ${name}`);
    }
  }
  for (const { file, anchor, depth, name } of calls.filter(({ file }) => suite.candidates.has(file))) {
    const test = add(file, `calls ${name}`);
    if (depth < (test.call?.depth ?? Infinity)) test.call = { depth, name };
    addCase(test, anchor);
  }
  return [...selected.values()];
}
