import { readCommits } from "../../git/commits.ts";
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
  const commits = await readCommits(workspace.repo, [...byCommit.keys()]);
  await Array.fromAsync(
    mapConcurrently([...byCommit], COMMITS_AT_ONCE, async ([commit, added]) => {
      const { parent, renames } = await findRenamesIn(workspace, commit);
      const message = commits.get(commit);
      // A revert may bring back a file that was deleted.
      const restored = message && classifyMessage(message) === "revert" ? added : [];
      const sources = new Map(restored.map((path) => [path, path]));
      for (const { from, to } of renames) if (added.includes(to)) sources.set(to, from);
      const earlier = parent ? await listPathCommits(workspace, parent, [...sources.values()]) : undefined;
      for (const [to, from] of sources) found.set(to, [...(found.get(to) ?? []), ...(earlier?.get(from) ?? [])]);
    }),
  );
  return paths.map((path) => uniqueBy(found.get(path) ?? [], ({ commit }) => commit));
}
