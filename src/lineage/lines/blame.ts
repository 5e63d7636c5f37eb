/**
 * Follows lines. A line's **writer** is the last commit that changed it, and its **origin** is its number in an earlier
 * version of the file.
 */

import { blameFile, type WrittenRun } from "../../git/blame.ts";
import { type Commit, readCommits } from "../../git/commits.ts";
import type { Repository } from "../../git/repository.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { compareText, isDefined } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { lineOrigins } from "./line-map.ts";

/** For each line of a file, from 0, the commit that wrote it last. Undefined for an uncommitted line. */
export type LineBlame = readonly (RankedCommit | undefined)[];

/** Of two commits, the later has the higher rank. */
export interface RankedCommit extends Commit {
  readonly rank: number;
  /** The commit that really wrote the line, if this one only moved, reformatted or renamed it. */
  readonly hides?: RankedCommit;
}

export type BlamedFile = Pick<SourceFile, "path" | "text" | "lineCount">;

/** Indexed by line number. Lines that were never asked for are holes. */
type Writers = (string | undefined)[];

type StoredRun = [commit: string, start: number, count: number];

/** Blame of a commit never changes, so it is cached by commit id. */
const BLAME = defineFact<[tip: string, path: string], StoredRun[]>("blame");
const LAST_BLAMED = defineFact<[path: string], string>("last blamed commit");

/**
 * Blames the `committed` version of a file at `tip`, and maps the result onto the file's present lines. Only the lines
 * in `ranges` are sure to be known. If the committed version's blame is `known`, git is not asked.
 */
export async function blameLines(
  workspace: Workspace,
  tip: string,
  { committed, file }: { readonly committed: BlamedFile; readonly file: BlamedFile },
  ranges: readonly LineRange[],
  known?: readonly WrittenRun[],
): Promise<LineBlame> {
  const origins = lineOrigins(committed.text, file.text);
  const wanted = ranges
    .flatMap(({ start, end }) => origins.slice(start - 1, end))
    .filter((line) => line > 0 && line <= committed.lineCount);
  const writers = known
    ? fill([], known)
    : await unlessUnreadable(findLastWriters(workspace, tip, committed.path, wanted), undefined);
  if (!writers) {
    workspace.report.warn("some files' history is not in this clone, so the commits behind their lines are missing");
    return [];
  }
  const ids = wanted.map((line) => writers[line]).filter(isDefined);
  const commits = await rankCommits(workspace.repo, [...(await readCommits(workspace.repo, ids)).values()]);
  return origins.map((line) => commits.get(writers[line] ?? ""));
}

/** By commit time. A rebase or a script makes several commits in one second, and then their ancestry decides. */
export async function rankCommits(repo: Repository, commits: readonly Commit[]): Promise<Map<string, RankedCommit>> {
  const depths = new Map<string, Promise<number>>();
  /** The length of the longest chain of its ancestors from the same second. */
  const measureDepth = ({ id, parents, committedAt }: Commit): Promise<number> =>
    depths.getOrInsertComputed(id, async () => {
      const tied = (await readCommits(repo, parents)).values().filter((parent) => parent.committedAt === committedAt);
      return 1 + Math.max(-1, ...(await Promise.all(tied.map(measureDepth))));
    });
  const bySecond = Map.groupBy(commits, ({ committedAt }) => committedAt);
  const measured = commits.map(async (commit) => ({
    commit,
    depth: bySecond.get(commit.committedAt)?.length === 1 ? 0 : await measureDepth(commit),
  }));
  const oldestFirst = (await Promise.all(measured)).sort(
    (a, b) => a.commit.committedAt - b.commit.committedAt || a.depth - b.depth || compareText(a.commit.id, b.commit.id),
  );
  return new Map(oldestFirst.map(({ commit }, rank) => [commit.id, { ...commit, rank }]));
}

/**
 * Blames at least the `wanted` lines. What is known at an earlier tip carries over through a blame of the commits
 * since, which gives exactly what a whole blame would.
 */
async function findLastWriters(
  workspace: Workspace,
  tip: string,
  path: string,
  wanted: readonly number[],
): Promise<Writers> {
  const known = load(workspace, tip, path);
  const writers = known ?? (wanted.length > 0 ? await carryOver(workspace, tip, path) : []);
  const missing = wanted.filter((line) => !writers[line]).sort((a, b) => a - b);
  const [first, last] = [missing[0], missing.at(-1)];
  if (first && last) fill(writers, await blameFile(workspace.repo, tip, path, { first, last }));
  if (wanted.length > 0 && (!known || first)) store(workspace, tip, path, writers);
  return writers;
}

async function carryOver(workspace: Workspace, tip: string, path: string): Promise<Writers> {
  const earlier = workspace.cache.get(LAST_BLAMED(path));
  const runs =
    earlier && (await workspace.repo.objects.idOf(earlier))
      ? await blameFile(workspace.repo, `${earlier}..${tip}`, path)
      : [];
  const knownAt = memoize((commit: string) => memoize((file: string) => load(workspace, commit, file)));
  const writers: Writers = [];
  for (const { commit, start, count, beyond } of runs) {
    const older = beyond && knownAt(commit)(beyond.path);
    for (let step = 0; step < count; step++) writers[start + step] = beyond ? older?.[beyond.start + step] : commit;
  }
  return writers;
}

function load({ cache }: Workspace, tip: string, path: string): Writers | undefined {
  const runs = cache.get(BLAME(tip, path));
  return (
    runs &&
    fill(
      [],
      runs.map(([commit, start, count]) => ({ commit, start, count })),
    )
  );
}

function store({ cache }: Workspace, tip: string, path: string, writers: Writers): void {
  const runs: StoredRun[] = [];
  for (const [line, commit] of writers.entries()) {
    const last = runs.at(-1);
    if (last && last[0] === commit && last[1] + last[2] === line) last[2]++;
    else if (commit) runs.push([commit, line, 1]);
  }
  cache.set(BLAME(tip, path), runs);
  cache.set(LAST_BLAMED(path), tip);
}

function fill(writers: Writers, runs: readonly WrittenRun[]): Writers {
  for (const { commit, start, count } of runs) {
    for (let line = start; line < start + count; line++) writers[line] = commit;
  }
  return writers;
}
