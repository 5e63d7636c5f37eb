/**
 * Which tests to run for a change. Nothing here runs one.
 *
 * - A **candidate** is a file that a runner looks at. It is a **test** if it holds any, and otherwise a helper.
 * - A **setup file** is one that a runner loads for the tests of a folder, such as `conftest.py`.
 * - `select.ts` finds every test that may run a change, and `rank.ts` orders them. The best are **likely**.
 */

import type { TestCommand } from "../../languages/tests.ts";
import { takeFirst } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import { Warnings } from "../../support/reporter.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { askGraph } from "../ask-graph.ts";
import type { Diff } from "../diff.ts";
import type { Range } from "../range.ts";
import { type Change, listDiffChanges } from "./changes.ts";
import { readHistory } from "./history.ts";
import { rankTests, type TestFile } from "./rank.ts";
import { selectTests } from "./select.ts";
import { listCommands, openSuite } from "./suite.ts";
import { matchWords } from "./words.ts";

export interface TestChoice {
  /** The most likely first. */
  readonly files: TestFile[];
  readonly commands: TestCommand[];
  /** How many tests may run the change, of which `files` may be only the first. */
  readonly total: number;
  /** The changed files whose reach cannot be known. If there are any, every test may run the change. */
  readonly unknown: string[];
  /** Those of `files` for which no runner is known. */
  readonly unrun: string[];
}

/** More than this many tests are no quick first check. */
const MAX_LIKELY = 5;

/** The few tests that most likely run what a diff changes, and the commands that run them. */
export function findLikelyTests(workspace: Workspace, diff: Diff): Promise<TestChoice> {
  const keep = (files: TestFile[]): TestFile[] =>
    takeFirst(
      files.filter(({ likely }) => likely),
      MAX_LIKELY,
    );
  // What the search skipped cannot make these tests less likely, so it is not reported.
  return chooseTests({ ...workspace, report: new Warnings() }, diff.range, listDiffChanges(diff), keep);
}

/** `keep` is given all the tests that may run the changes, in order, and returns those to list. */
export async function chooseTests(
  workspace: Workspace,
  { before, after }: Pick<Range, "before" | "after">,
  changes: readonly Change[],
  keep: (files: TestFile[]) => TestFile[],
): Promise<TestChoice> {
  if (changes.length === 0) return { files: [], commands: [], total: 0, unknown: [], unrun: [] };
  const suite = await openSuite(
    after,
    changes.map(({ path }) => path),
  );
  const tests = changes.map(({ path, units, isWhole }) => [
    path,
    isWhole,
    units.map(({ name, nameLine }) => [name, nameLine]),
  ]);
  const [{ selected, unknown }, history] = await Promise.all([
    timed("select tests", () => askGraph(workspace, after, { tests }, (graph) => selectTests(graph, suite, changes))),
    timed("history of tests", () => readHistory(workspace, before, changes)),
  ]);
  const texts = await Promise.all(selected.map(async ({ file }) => [file, await suite.read(file)] as const));
  const files = keep(rankTests(selected, changes, matchWords(changes, new Map(texts)), history));
  return {
    files,
    total: selected.length,
    unknown,
    ...(await listCommands(
      suite,
      files.map(({ file }) => file),
    )),
  };
}
