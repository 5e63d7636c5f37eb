/** Decides whether one change takes another back. */

import { isAncestor } from "../../lineage/commits/ancestry.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { memoize } from "../../support/lazy.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import {
  changesOnlySuppressions,
  countNewWords,
  type Delta,
  type Edit,
  measureEdits,
  measureReversal,
  sizeOf,
  tokenize,
} from "../delta.ts";
import type { Diff } from "../diff.ts";
import { type Hunk, sliceLines } from "../hunks.ts";
import { isProductCode, mayHavePriors } from "./files.ts";
import { type EarlierChange, readWholeChange, toEdit } from "./patches.ts";

export type Extent = "wholly" | "mostly";

/** The share of a commit's change to one file that must be reversed. */
const MOSTLY = 0.6;
const WHOLLY = 0.95;
/** The share of each other that two commits must reverse for the later one to count as a revert. */
const SAME_CHANGE = 0.8;
/** The share of a commit's change to all source files. Below this, the file had only a small part in it. */
const OF_WHOLE_COMMIT = 0.4;
/**
 * The share of the diff's hunks there that must be this reversal. Below this, the code is rewritten or deleted. Half as
 * much is enough if the old code comes back whole, which seldom happens by chance.
 */
const OF_HUNKS = 0.5;
/** A partial reversal that brings in more new words than this share of it is a rewrite. */
const NEW_WORDS = 0.01;

const deltas = new WeakMap<EarlierChange, Delta>();

function deltaOf(change: EarlierChange): Delta {
  return deltas.getOrInsertComputed(change, () => measureEdits(change.hunks.map(toEdit)));
}

/** `hunks` are those of the diff that are near the lines of the earlier change. */
export async function judgeUndoing(
  workspace: Workspace,
  diff: Diff,
  change: EarlierChange,
  file: FileDiff,
  hunks: readonly Hunk[],
): Promise<Extent | undefined> {
  const earlier = deltaOf(change);
  const edit = diff.editOf(file, hunks);
  const size = sizeOf(earlier);
  if (size === 0 || measureReversal(earlier, measureEdits([edit])) < MOSTLY * size) return undefined;
  // Any other change, such as to a type or to a dependency's version, may be why the checker now says something else.
  const reversals = rankReversals(diff, change, file, hunks).map((hunk) => diff.editOf(file, [hunk]));
  const isCleanup = [reversals, change.hunks.map(toEdit)].some((edits) => edits.every(changesOnlySuppressions));
  if (isCleanup && diff.files.some((each) => diff.changesCodeOf(each))) return undefined;

  const whole = await readWholeChange(workspace, change.commit.id);
  const essential = measureEdits([...whole].flatMap(([path, patch]) => (isProductCode(path) ? patch.map(toEdit) : [])));
  const later = measureEdits([edit, ...findMovedLines(diff, file, hunks, whole.keys())]);
  const reversed = measureReversal(earlier, later);
  const everywhere = diff.files.filter(({ path }) => isProductCode(path)).map((each) => diff.editOf(each));
  const reversedInAll = Math.max(reversed, measureReversal(essential, measureEdits(everywhere)));
  const restoresCode = reversed >= WHOLLY * size && earlier.values().some((weight) => weight <= -1);
  if (reversed < MOSTLY * size || reversed < (restoresCode ? OF_HUNKS / 2 : OF_HUNKS) * sizeOf(later)) return undefined;
  if (reversedInAll < OF_WHOLE_COMMIT * sizeOf(essential)) return undefined;
  if (reversed >= WHOLLY * size) return reversedInAll >= WHOLLY * sizeOf(essential) ? "wholly" : "mostly";
  // A commit that is a revert by its code alone may be a version number going round.
  return change.kind !== "change" && countNewWords(earlier, later) <= NEW_WORDS * reversed ? "mostly" : undefined;
}

/** The hunks that reverse some of a change, the one that reverses the most first. */
export function rankReversals(diff: Diff, change: EarlierChange, file: FileDiff, hunks: readonly Hunk[]): Hunk[] {
  const reversed = memoize((hunk: Hunk) => measureReversal(deltaOf(change), measureEdits([diff.editOf(file, [hunk])])));
  return hunks.filter((hunk) => reversed(hunk) > 0).sort((a, b) => reversed(b) - reversed(a));
}

/**
 * The lines that these hunks remove and the diff adds in another place, which are moved and not undone. The other
 * files of the earlier commit are left out, since moving lines back to them does undo it.
 */
function findMovedLines(diff: Diff, file: FileDiff, hunks: readonly Hunk[], earlierPaths: Iterable<string>): Edit[] {
  const toCode = (line: string): string => tokenize(line).join(" ");
  const skipped = new Set(earlierPaths);
  const others = diff.files.filter((other) => other === file || (mayHavePriors(other) && !skipped.has(other.path)));
  const added = new Set(
    others.flatMap((other) =>
      diff
        .hunksOf(other)
        .filter((hunk) => !hunks.includes(hunk))
        .flatMap(({ after }) => sliceLines(diff.linesOf(other).after, after).map(toCode)),
    ),
  );
  return hunks
    .flatMap(({ before }) => sliceLines(diff.linesOf(file).before, before))
    .filter((line) => added.has(toCode(line)))
    .map((line) => ({ before: [], after: [line] }));
}

/** Whether a commit is a revert by its code. The same change on two branches is none, as neither follows the other. */
export async function reversesEarlier(
  workspace: Workspace,
  change: EarlierChange,
  earlier: readonly EarlierChange[],
): Promise<boolean> {
  const delta = deltaOf(change);
  const size = sizeOf(delta);
  for (const other of earlier.filter(({ kind }) => kind === "change")) {
    const larger = Math.max(size, sizeOf(deltaOf(other)));
    const isOpposite = size > 0 && measureReversal(deltaOf(other), delta) >= SAME_CHANGE * larger;
    if (isOpposite && (await isAncestor(workspace, other.commit.id, change.commit.id))) return true;
  }
  return false;
}
