import type { Commit } from "../../git/commits.ts";
import type { LineBlame, RankedCommit } from "../../lineage/lines/blame.ts";
import { isDefined } from "../../support/collections.ts";
import type { LineRange } from "../../syntax/unit.ts";

/**
 * The commits that last touched some lines, and those that they hide, newest first. Each has the number of lines that it
 * touched last, or if there are none, the number that it wrote.
 */
export function commitsBehind(lines: LineBlame, ranges: readonly LineRange[]): { commit: Commit; lines: number }[] {
  const blamed = ranges.flatMap(({ start, end }) => lines.slice(start - 1, end)).filter(isDefined);
  const count = (commits: readonly RankedCommit[]): { commit: Commit; lines: number }[] => {
    const groups = Map.groupBy(
      commits.toSorted((a, b) => b.rank - a.rank),
      ({ id }) => id,
    );
    return [...groups.values()].map((group) => ({ commit: group[0] as Commit, lines: group.length }));
  };
  const ids = new Set(blamed.map(({ id }) => id));
  const hidden = blamed.flatMap(({ hides }) => (hides && !ids.has(hides.id) ? hides : []));
  return [...count(blamed), ...count(hidden)].sort((a, b) => b.commit.committedAt - a.commit.committedAt);
}
