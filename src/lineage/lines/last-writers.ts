import { blameFile } from "../../git/blame.ts";
import { memoize } from "../../support/lazy.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** By line, counted from 1, the commit that wrote it last. Lines that nobody has asked about are holes. */
export type Writers = (string | undefined)[];

/** `[commit, first line, count]`. */
type StoredRun = [string, number, number];

/** Blame of a commit never changes, so it is cached by commit id. */
const BLAME = defineFact<[tip: string, path: string], StoredRun[]>("blame");
const LAST_BLAMED = defineFact<[path: string], string>("last blamed commit");

/**
 * Blames at least the `wanted` lines. What is known at an earlier tip carries over through a blame of the commits
 * since, which gives exactly what a whole blame would.
 */
export async function findLastWriters(
  workspace: Workspace,
  tip: string,
  path: string,
  wanted: readonly number[],
): Promise<Writers> {
  const known = load(workspace, tip, path);
  const writers = known ?? (wanted.length > 0 ? await carryOver(workspace, tip, path) : []);
  const missing = wanted.filter((line) => !writers[line]).sort((a, b) => a - b);
  const [first, last] = [missing[0], missing.at(-1)];
  if (first && last) {
    const runs = await blameFile(workspace.repo, tip, path, { first, last });
    for (const { commit, start, count } of runs) fill(writers, [commit, start, count]);
  }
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
  const writers: Writers = [];
  for (const run of runs ?? []) fill(writers, run);
  return runs && writers;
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

function fill(writers: Writers, [commit, start, count]: StoredRun): void {
  for (let line = start; line < start + count; line++) writers[line] = commit;
}
