import type { Commit } from "../../git/commits.ts";
import type { LineBlame, RankedCommit } from "../../lineage/lines/blame.ts";
import { isDefined } from "../../support/collections.ts";
import type { LineRange } from "../../syntax/unit.ts";

export interface Share {
  readonly commit: Commit;
  /** How many of the lines it touched last. */
  readonly lines: number;
  /** If that is none: how many it wrote, before another commit moved, reformatted or renamed them. */
  readonly wrote?: number;
}

/** The commits that last touched some lines, and those that they hide, newest first. */
export function commitsBehind(lines: LineBlame, ranges: readonly LineRange[]): Share[] {
  const blamed = ranges.flatMap(({ start, end }) => lines.slice(start - 1, end)).filter(isDefined);
  const count = (commits: readonly RankedCommit[]): Share[] => {
    const groups = Map.groupBy(
      commits.toSorted((a, b) => b.rank - a.rank),
      ({ id }) => id,
    );
    return [...groups.values()].map((group) => ({ commit: group[0] as Commit, lines: group.length }));
  };
  const ids = new Set(blamed.map(({ id }) => id));
  const hidden = blamed.flatMap(({ hides }) => (hides && !ids.has(hides.id) ? hides : []));
  const writers = count(hidden).map(({ commit, lines: wrote }) => ({ commit, lines: 0, wrote }));
  return [...count(blamed), ...writers].sort((a, b) => b.commit.committedAt - a.commit.committedAt);
}
