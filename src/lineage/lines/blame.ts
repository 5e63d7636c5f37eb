import { type Commit, readCommits } from "../../git/commits.ts";
import type { Code } from "../../pipeline/query.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import { compareText, isDefined } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ancestryOf } from "../commits/ancestry.ts";
import { lastWriters } from "./last-writers.ts";
import { lineOrigins } from "./line-map.ts";

/** For each line of a file, from 0, the commit that wrote it last. Undefined for an uncommitted line. */
export type Blame = readonly (RankedCommit | undefined)[];

/** Of two commits, the later has the higher rank. */
export interface RankedCommit extends Commit {
  readonly rank: number;
}

/** The file as the snapshot's commit has it. Undefined if it is new. */
export async function committedVersion(code: Code, file: SourceFile): Promise<SourceFile | undefined> {
  const { workspace, snapshot, names } = code;
  const path = snapshot.isWorkingTree ? await names.committedName(file.path) : file.path;
  if (!snapshot.commit || path === undefined) return undefined;
  if ((await names.committedBlob(path)) === file.blob) return { ...file, path };
  return loadSourceFile(workspace, commitSnapshot(workspace.repo, snapshot.commit), path);
}

/** It is of the commit, so it can be cached; edits are laid over it. Only the lines in `ranges` are sure to be known. */
export async function blame(code: Code, file: SourceFile, ranges: readonly LineRange[]): Promise<Blame> {
  const { workspace } = code;
  const tip = code.snapshot.commit;
  const committed = await committedVersion(code, file);
  if (!tip || !committed || committed.lineCount === 0) return [];
  const origins = lineOrigins(committed.text, file.text);
  const wanted = ranges
    .flatMap(({ start, end }) => origins.slice(start - 1, end))
    .filter((line) => line > 0 && line <= committed.lineCount);
  const writers = await timed("blame", () => lastWriters(workspace, tip, committed.path, wanted));
  if (!writers) {
    workspace.report.warn("some files' history is not in this clone, so the commits behind their lines are missing");
    return [];
  }
  const ids = wanted.map((line) => writers[line]).filter(isDefined);
  const commits = await ranked(workspace, tip, [...(await readCommits(workspace.repo, ids)).values()]);
  return origins.map((line) => commits.get(writers[line] ?? ""));
}

/** The commits behind some lines, newest first, each with its share of them. */
export function commitsBehind(lines: Blame, ranges: readonly LineRange[]): { commit: Commit; lines: number }[] {
  const shares = new Map<RankedCommit, number>();
  for (const commit of ranges.flatMap(({ start, end }) => lines.slice(start - 1, end))) {
    if (commit) shares.set(commit, (shares.get(commit) ?? 0) + 1);
  }
  return [...shares].sort(([a], [b]) => b.rank - a.rank).map(([commit, count]) => ({ commit, lines: count }));
}

/** By commit time. A rebase or a script makes several commits in one second, and then their ancestry decides. */
async function ranked(
  workspace: Workspace,
  tip: string,
  commits: readonly Commit[],
): Promise<Map<string, RankedCommit>> {
  const hasTies = new Set(commits.map(({ committedAt }) => committedAt)).size < commits.length;
  const ancestry = hasTies ? await ancestryOf(workspace, tip) : undefined;
  const generationOf = ({ id }: Commit): number => ancestry?.generationOf(id) ?? 0;
  const oldestFirst = commits.toSorted(
    (a, b) => a.committedAt - b.committedAt || generationOf(a) - generationOf(b) || compareText(a.id, b.id),
  );
  return new Map(oldestFirst.map((commit, rank) => [commit.id, { ...commit, rank }]));
}
