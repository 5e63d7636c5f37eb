import { type Commit, readCommits } from "../../git/commits.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { compareText, isDefined } from "../../support/collections.ts";
import type { LineRange } from "../../syntax/unit.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { loadAncestry } from "../commits/ancestry.ts";
import { findLastWriters } from "./last-writers.ts";
import { lineOrigins } from "./line-map.ts";

/** For each line of a file, from 0, the commit that wrote it last. Undefined for an uncommitted line. */
export type LineBlame = readonly (RankedCommit | undefined)[];

/** Of two commits, the later has the higher rank. */
export interface RankedCommit extends Commit {
  readonly rank: number;
}

/**
 * Blames the `committed` version of a file at `tip`, and maps the result onto the file's present lines. Only the lines
 * in `ranges` are sure to be known.
 */
export async function blameLines(
  workspace: Workspace,
  tip: string,
  { committed, file }: { readonly committed: SourceFile; readonly file: SourceFile },
  ranges: readonly LineRange[],
): Promise<LineBlame> {
  const origins = lineOrigins(committed.text, file.text);
  const wanted = ranges
    .flatMap(({ start, end }) => origins.slice(start - 1, end))
    .filter((line) => line > 0 && line <= committed.lineCount);
  const writers = await unlessUnreadable(findLastWriters(workspace, tip, committed.path, wanted), undefined);
  if (!writers) {
    workspace.report.warn("some files' history is not in this clone, so the commits behind their lines are missing");
    return [];
  }
  const ids = wanted.map((line) => writers[line]).filter(isDefined);
  const commits = await rankCommits(workspace, tip, [...(await readCommits(workspace.repo, ids)).values()]);
  return origins.map((line) => commits.get(writers[line] ?? ""));
}

/** By commit time. A rebase or a script makes several commits in one second, and then their ancestry decides. */
async function rankCommits(
  workspace: Workspace,
  tip: string,
  commits: readonly Commit[],
): Promise<Map<string, RankedCommit>> {
  const hasTies = new Set(commits.map(({ committedAt }) => committedAt)).size < commits.length;
  const ancestry = hasTies ? await loadAncestry(workspace, tip) : undefined;
  const generationOf = ({ id }: Commit): number => ancestry?.generationOf(id) ?? 0;
  const oldestFirst = commits.toSorted(
    (a, b) => a.committedAt - b.committedAt || generationOf(a) - generationOf(b) || compareText(a.id, b.id),
  );
  return new Map(oldestFirst.map((commit, rank) => [commit.id, { ...commit, rank }]));
}
