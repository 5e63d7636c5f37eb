import { readCommit } from "../../git/commits.ts";
import { logFileChanges } from "../../git/path-log.ts";
import { uniqueBy } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { classifyMessage } from "../commits/kind.ts";
import { findRenamesIn } from "./rename-log.ts";

/** A commit that changed a file, and the path that the file had after it. */
export interface PathCommit {
  readonly commit: string;
  readonly path: string;
}

const COMMITS_AT_ONCE = 4;
/** A path that is added again within this many seconds has the same file, as when a file is split in two commits. */
const RETURNS_WITHIN = 90 * 24 * 3600;

/** In the order of the paths. Git leaves out a branch that changed none of them in the end, so they are all in the key. */
const PATH_COMMITS = defineFact<[tip: string, paths: readonly string[]], PathCommit[][]>("path commits");

/** For each path, the commits other than merges that made its file, newest first and through renames. */
export async function listPathCommits(
  workspace: Workspace,
  tip: string,
  paths: readonly string[],
): Promise<Map<string, PathCommit[]>> {
  if (paths.length === 0) return new Map();
  const lists = await workspace.cache.remember(PATH_COMMITS(tip, paths), () => walk(workspace, tip, paths));
  return new Map(paths.map((path, index) => [path, lists[index] ?? []]));
}

/** Git walks the history once for all the paths, and only as far as the commits that added them. */
async function walk(workspace: Workspace, tip: string, paths: readonly string[]): Promise<PathCommit[][]> {
  const found = new Map(paths.map((path): [string, PathCommit[]] => [path, []]));
  const additions = new Map<string, { commit: string; time: number }>();
  let last = { commit: "", time: Number.POSITIVE_INFINITY };
  let isInOrder = true;
  for await (const { commit, time, path, isAdded } of logFileChanges(workspace.repo, tip, paths)) {
    // Git goes by the dates. Where those are equal, it may come to the addition before a later commit of another branch.
    if (commit !== last.commit) [isInOrder, last] = [time < last.time, { commit, time }];
    // The walk may go on for other paths. What is older than this one's addition is of an earlier file.
    if (time >= (additions.get(path)?.time ?? time)) found.get(path)?.push({ commit, path });
    if (isAdded && found.has(path)) additions.getOrInsert(path, last);
    if (additions.size === found.size && isInOrder) break;
  }
  const byCommit = Map.groupBy(additions.keys(), (path) => additions.get(path)?.commit ?? "");
  await Array.fromAsync(
    mapConcurrently([...byCommit], COMMITS_AT_ONCE, async ([commit, added]) => {
      const { parent, renames } = await findRenamesIn(workspace, commit);
      const sources = new Map(renames.flatMap(({ from, to }) => (added.includes(to) ? [[to, from]] : [])));
      const created = added.filter((path) => !sources.has(path));
      for (const path of parent ? await findReturning(workspace, commit, parent, created) : []) sources.set(path, path);
      const earlier = parent ? await listPathCommits(workspace, parent, [...sources.values()]) : undefined;
      for (const [to, from] of sources) found.set(to, [...(found.get(to) ?? []), ...(earlier?.get(from) ?? [])]);
    }),
  );
  return paths.map((path) => uniqueBy(found.get(path) ?? [], ({ commit }) => commit));
}

/** Those of the paths that a commit adds which may bring back a file that was deleted. */
async function findReturning(
  { repo }: Workspace,
  id: string,
  parent: string,
  paths: readonly string[],
): Promise<readonly string[]> {
  const commit = paths.length > 0 ? await readCommit(repo, id) : undefined;
  if (!commit) return [];
  if (classifyMessage(commit) === "revert") return paths;
  const since = `--max-age=${Math.max(0, commit.committedAt - RETURNS_WITHIN)}`;
  const changed = new Set(await Array.fromAsync(logFileChanges(repo, parent, paths, [since]), ({ path }) => path));
  return paths.filter((path) => changed.has(path));
}
