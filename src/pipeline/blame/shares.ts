import type { Commit } from "../../git/commits.ts";
import type { LineBlame, RankedCommit } from "../../lineage/lines/blame.ts";
import type { LineRange } from "../../syntax/unit.ts";

/** The commits that last wrote some lines, newest first, each with the number of those lines. */
export function commitsBehind(lines: LineBlame, ranges: readonly LineRange[]): { commit: Commit; lines: number }[] {
  const shares = new Map<RankedCommit, number>();
  for (const commit of ranges.flatMap(({ start, end }) => lines.slice(start - 1, end))) {
    if (commit) shares.set(commit, (shares.get(commit) ?? 0) + 1);
  }
  return [...shares].sort(([a], [b]) => b.rank - a.rank).map(([commit, count]) => ({ commit, lines: count }));
}
