import { logChangedFiles } from "../../git/path-log.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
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

/** Git walks the history once for all the paths. */
async function walk(workspace: Workspace, tip: string, paths: readonly string[]): Promise<PathCommit[][]> {
  const found = new Map(paths.map((path): [string, PathCommit[]] => [path, []]));
  const additions = new Map<string, string>();
  for await (const { commit, files, added } of logChangedFiles(workspace.repo, tip, paths, [])) {
    for (const path of files) found.get(path)?.push({ commit, path });
    for (const path of added) if (found.has(path) && !additions.has(path)) additions.set(path, commit);
  }
  const byCommit = Map.groupBy(additions.keys(), (path) => additions.get(path) ?? "");
  await Array.fromAsync(
    mapConcurrently([...byCommit], COMMITS_AT_ONCE, async ([commit, added]) => {
      const { parent, renames } = await findRenamesIn(workspace, commit);
      const moved = renames.filter(({ to }) => added.includes(to));
      const sources = moved.map(({ from }) => from);
      const earlier = parent ? await listPathCommits(workspace, parent, sources) : undefined;
      for (const { from, to } of moved) found.set(to, [...(found.get(to) ?? []), ...(earlier?.get(from) ?? [])]);
    }),
  );
  return paths.map((path) => found.get(path) ?? []);
}
