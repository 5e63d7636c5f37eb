/**
 * The earlier fixes and reverts of the lines that a diff changes, and whether the diff takes one of them back.
 *
 * `patches.ts` reads what earlier commits did to the changed files, `position.ts` finds where those lines are now, and
 * `../delta.ts` measures how much of one change another reverses.
 */

import type { Commit } from "../../git/commits.ts";
import { languageOf } from "../../languages/index.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { isAncestor } from "../../lineage/commits/ancestry.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import type { UnitName } from "../../lineage/units/identity.ts";
import { takeFirst, uniqueBy } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { countNewWords, type Delta, type Edit, measureEdits, measureReversal, sizeOf, tokenize } from "../delta.ts";
import type { Diff } from "../diff.ts";
import { CONTEXT_LINES, type Hunk, isInside, isNear, sliceLines } from "../hunks.ts";
import { locateHunk } from "../positions.ts";
import { type EarlierChange, readEarlierChanges, readWholeChange, toEdit } from "./patches.ts";
import { indexPositions } from "./position.ts";

export const PRIOR_KINDS = ["revert", "fix"] as const;

/** An earlier commit that reverted or fixed lines that the diff changes. */
export interface Prior {
  readonly kind: (typeof PRIOR_KINDS)[number];
  readonly commit: Commit;
  readonly file: FileDiff;
  /** The hunks of the diff that are at its lines. The one that reverses the most of it comes first. */
  readonly hunks: readonly Hunk[];
  /** How much of it the diff takes back, if that is most of it. */
  readonly undone: "wholly" | "mostly" | undefined;
}

/** Prose, lists of versions, and code that only exercises the product. A fix changes them too, but is not in them. */
const BESIDE_THE_FIX =
  /\.(?:md|mdx|rst|txt|adoc|snap|lock|lockb|sum)$|[-.]lock\.\w+$|(?:^|\/)(?:CHANGE(?:S|LOG)|NEWS)$|(?:^|\/)(?:testdata|(?:__)?fixtures(?:__)?)\//;
const SAMPLE_CODE = /(?:^|\/)(?:docs?|examples?|playgrounds?|bench(?:es|marks?)?|e2e|t|testing)\//;

/** The share of a commit's change to one file that must be reversed. */
const MOSTLY = 0.6;
const WHOLLY = 0.95;
/** The share of each other that two commits must reverse for the later one to count as a revert. */
const SAME_CHANGE = 0.8;
/** The share of its change to all source files. Below this, the file had only a small part in it. */
const OF_WHOLE_COMMIT = 0.4;
/**
 * The share of the diff's hunks there that must be this reversal. Below this, the code is rewritten or deleted. Half as
 * much is enough if the old code comes back whole, which seldom happens by chance.
 */
const OF_HUNKS = 0.5;
/** A partial reversal that brings in more new words than this share of it is a rewrite. */
const NEW_WORDS = 0.03;

/** Newest first within each file. Only the lines of the first `maxUnits` changed units are looked at, unless that is 0. */
export async function findPriors(workspace: Workspace, diff: Diff, maxUnits: number): Promise<Prior[]> {
  const base = diff.range.before.commit;
  if (!base) return [];
  const traced = chooseHunks(workspace, diff, maxUnits);
  const oldPath = (file: FileDiff): string => file.before?.path ?? file.path;
  const histories = await readEarlierChanges(workspace, base, [...traced.keys()].map(oldPath));
  const priors: Prior[] = [];
  for (const [file, hunks] of traced) {
    const history = histories.get(oldPath(file)) ?? [];
    const locate = indexPositions(diff.linesOf(file).before);
    for (const [index, change] of history.entries()) {
      const places = change.hunks.flatMap(locate);
      const near = hunks.filter(({ before }) => places.some((place) => isNear(place, before, CONTEXT_LINES)));
      if (near.length === 0) continue;
      const { commit } = change;
      const isRevert = change.kind === "change" && (await reversesEarlier(workspace, change, history.slice(index + 1)));
      const kind = isRevert ? "revert" : change.kind;
      if (kind === "change") continue;
      const undone = await judgeUndoing(workspace, diff, change, { file, hunks: near });
      const reversed = memoize((hunk: Hunk) =>
        measureReversal(deltaOf(change), measureEdits([diff.editOf(file, [hunk])])),
      );
      const at = undone
        ? near.filter((hunk) => reversed(hunk) > 0).sort((a, b) => reversed(b) - reversed(a))
        : near.filter(({ before }) => places.some((place) => isNear(place, before, 0)));
      if (at.length > 0) priors.push({ kind, commit, file, hunks: at, undone });
    }
  }
  return priors;
}

function mayHavePriors({ path, before, after }: FileDiff): boolean {
  return !TEST_FILE.test(path) && !BESIDE_THE_FIX.test(path) && !before?.skipped && !after?.skipped;
}

/** The code of a file outside its units counts as one unit. */
function chooseHunks({ report }: Workspace, diff: Diff, maxUnits: number): Map<FileDiff, Hunk[]> {
  const files = diff.files.filter((file) => mayHavePriors(file) && !diff.excluded.has(file.path));
  const all = files.flatMap((file) => diff.codeHunksOf(file).map((hunk) => ({ file, hunk })));
  const byUnit = Map.groupBy(all, ({ file, hunk }) => `${file.path}::${locateHunk(file, hunk).anchor}`);
  const chosen = new Set(takeFirst([...byUnit.values()], maxUnits).flat());
  if (chosen.size < all.length) {
    const rest = counted(byUnit.size - maxUnits, "more unit");
    report.warn(`earlier reverts and fixes were not looked up for ${rest}; --max-traced 0 looks up all`);
  }
  const traced = new Map<FileDiff, Hunk[]>();
  for (const { file, hunk } of all.filter((each) => chosen.has(each))) traced.getOrInsert(file, []).push(hunk);
  return traced;
}

/** The priors of the lines of one changed unit. */
export function selectPriors(diff: Diff, priors: readonly Prior[], place: UnitName): Prior[] {
  const { before, after } = diff.unitAt("after", place) ?? diff.unitAt("before", place) ?? {};
  const own = priors.filter(({ file, hunks }) =>
    hunks.some(
      (hunk) =>
        (before?.diff === file && isInside(hunk.before, before.unit.lines)) ||
        (after?.diff === file && isInside(hunk.after, after.unit.lines)),
    ),
  );
  return uniqueBy(own, ({ commit }) => commit.id);
}

const deltas = new WeakMap<EarlierChange, Delta>();

function deltaOf(change: EarlierChange): Delta {
  return deltas.getOrInsertComputed(change, () => measureEdits(change.hunks.map(toEdit)));
}

async function judgeUndoing(
  workspace: Workspace,
  diff: Diff,
  change: EarlierChange,
  { file, hunks }: Pick<Prior, "file" | "hunks">,
): Promise<Prior["undone"]> {
  const earlier = deltaOf(change);
  const edit = diff.editOf(file, hunks);
  const size = sizeOf(earlier);
  if (size === 0 || measureReversal(earlier, measureEdits([edit])) < MOSTLY * size) return undefined;

  const whole = await readWholeChange(workspace, change.commit.id);
  const isEssential = (path: string): boolean =>
    languageOf(path) !== undefined && ![TEST_FILE, BESIDE_THE_FIX, SAMPLE_CODE].some((pattern) => pattern.test(path));
  const essential = measureEdits([...whole].flatMap(([path, patch]) => (isEssential(path) ? patch.map(toEdit) : [])));
  const later = measureEdits([edit, ...findMovedLines(diff, file, hunks, whole.keys())]);
  const reversed = measureReversal(earlier, later);
  const everywhere = diff.files.filter(({ path }) => isEssential(path)).map((each) => diff.editOf(each));
  const reversedInAll = Math.max(reversed, measureReversal(essential, measureEdits(everywhere)));
  const restoresCode = reversed >= WHOLLY * size && earlier.values().some((weight) => weight <= -1);
  if (reversed < MOSTLY * size || reversed < (restoresCode ? OF_HUNKS / 2 : OF_HUNKS) * sizeOf(later)) return undefined;
  if (reversedInAll < OF_WHOLE_COMMIT * sizeOf(essential)) return undefined;
  if (reversed >= WHOLLY * size) return reversedInAll >= WHOLLY * sizeOf(essential) ? "wholly" : "mostly";
  // A commit that is a revert by its code alone may be a version number going round.
  return change.kind !== "change" && countNewWords(earlier, later) <= NEW_WORDS * reversed ? "mostly" : undefined;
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
async function reversesEarlier(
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
