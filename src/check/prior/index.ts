/**
 * The earlier fixes and reverts of the lines that a diff changes, and whether the diff takes one of them back.
 *
 * `patches.ts` reads what earlier commits did to the changed files, `position.ts` finds where those lines are now, and
 * `undoing.ts` decides whether the diff reverses them.
 */

import type { Commit } from "../../git/commits.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import type { UnitName } from "../../lineage/units/identity.ts";
import { takeFirst, uniqueBy } from "../../support/collections.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Diff } from "../diff.ts";
import { CONTEXT_LINES, type Hunk, isInside, isNear } from "../hunks.ts";
import { locateHunk } from "../places.ts";
import { mayHavePriors } from "./files.ts";
import { readEarlierChanges } from "./patches.ts";
import { indexPositions } from "./position.ts";
import { type Extent, judgeUndoing, rankReversals, reversesEarlier } from "./undoing.ts";

export const PRIOR_KINDS = ["revert", "fix"] as const;

/** An earlier commit that reverted or fixed lines that the diff changes. */
export interface Prior {
  readonly kind: (typeof PRIOR_KINDS)[number];
  readonly commit: Commit;
  readonly file: FileDiff;
  /** The hunks of the diff that are at its lines. The one that reverses the most of it comes first. */
  readonly hunks: readonly Hunk[];
  /** How much of it the diff takes back, if that is most of it. */
  readonly undone: Extent | undefined;
}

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
      const undone = await judgeUndoing(workspace, diff, change, file, near);
      const at = undone
        ? rankReversals(diff, change, file, near)
        : near.filter(({ before }) => places.some((place) => isNear(place, before, 0)));
      if (at.length > 0) priors.push({ kind, commit, file, hunks: at, undone });
    }
  }
  return priors;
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
