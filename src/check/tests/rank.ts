/** Puts the selected tests in order, by their calls, their words and their history. */

import { posix } from "node:path";
import { compareText } from "../../support/collections.ts";
import { shortCommit } from "../../support/words.ts";
import type { Change } from "./changes.ts";
import type { History } from "./history.ts";
import type { Selected } from "./select.ts";
import type { WordMatch } from "./words.ts";

export interface TestFile {
  readonly file: string;
  /** Those of its tests that changed, or call the changed code within a few certain steps. */
  readonly cases: string[];
  readonly likely: boolean;
  readonly reason: string;
}

const WEIGHT = { changed: 10, call: 2, text: 2, name: 1, fix: 1.5, together: 1, imports: 0.5, folder: 0.5 };
/** A test is likely if its score is at least this, and this share of the best among the unchanged tests. */
const LIKELY = { score: 1.5, share: 0.6 };
/** The share of a file's recent commits from which a test counts as changing with it. */
export const OFTEN_TOGETHER = 0.25;

export function rankTests(
  selected: readonly Selected[],
  changes: readonly Change[],
  words: ReadonlyMap<string, WordMatch>,
  history: History,
): TestFile[] {
  const folders = new Set(changes.map(({ path }) => posix.dirname(path)));
  const scored = selected.map((test) => {
    const { file, isChanged, call, imports } = test;
    const [match, fix, together] = [words.get(file), history.fixes.get(file), history.together.get(file)];
    const score =
      (isChanged ? WEIGHT.changed : 0) +
      (call ? WEIGHT.call / Math.sqrt(call.depth) : 0) +
      (match ? WEIGHT.text * match.text + WEIGHT.name * match.name : 0) +
      (fix ? WEIGHT.fix : 0) +
      WEIGHT.together * (together?.share ?? 0) +
      (imports === undefined ? 0 : WEIGHT.imports / Math.max(1, imports)) +
      (folders.has(posix.dirname(file)) ? WEIGHT.folder : 0);
    const reasons = [
      isChanged && "changed",
      call && `calls ${call.name}${call.depth > 1 ? " indirectly" : ""}`,
      !call && !isChanged && match?.named && `names ${match.named}`,
      fix && `changed with the fix ${shortCommit(fix)} of these lines`,
      together && together.share >= OFTEN_TOGETHER && together.path !== file && `often changes with ${together.path}`,
    ];
    return { ...test, score, reason: reasons.filter(Boolean).slice(0, 2).join("; ") || test.reason };
  });
  scored.sort((a, b) => b.score - a.score || compareText(a.file, b.file));
  const least = Math.max(LIKELY.score, LIKELY.share * (scored.find(({ isChanged }) => !isChanged)?.score ?? 0));
  return scored.map(({ file, cases, score, reason }) => ({ file, cases, likely: score >= least, reason }));
}
