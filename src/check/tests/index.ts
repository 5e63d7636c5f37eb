/**
 * Which tests to run for a change. Nothing here runs one.
 *
 * - A **candidate** is a file that a runner looks at. It is a **test** if it holds any, and otherwise a helper.
 * - A **setup file** is one that a runner loads for the tests of a folder, such as `conftest.py`.
 * - `select.ts` finds every test that may run a change, and `rank.ts` orders them. The best are **likely**.
 */

import type { TestCommand } from "../../languages/tests.ts";
import { timed } from "../../support/log.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { askGraph } from "../ask-graph.ts";
import type { Range } from "../range.ts";
import type { Change } from "./changes.ts";
import { type History, readHistory } from "./history.ts";
import { rankTests, type TestFile } from "./rank.ts";
import { type Selected, selectTests } from "./select.ts";
import { listCommands, openSuite, type Suite } from "./suite.ts";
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
  return { total: selected.length, unknown, ...(await listTests(suite, selected, changes, history, keep)) };
}

/** Ranks the tests, and finds the commands for those that are kept. */
export async function listTests(
  suite: Suite,
  selected: readonly Selected[],
  changes: readonly Change[],
  history: History,
  keep: (files: TestFile[]) => TestFile[],
): Promise<Pick<TestChoice, "files" | "commands" | "unrun">> {
  const texts = await Promise.all(selected.map(async ({ file }) => [file, await suite.read(file)] as const));
  const files = keep(rankTests(selected, changes, matchWords(changes, new Map(texts)), history));
  const paths = files.map(({ file }) => file);
  return { files, ...(await listCommands(suite, paths)) };
}
