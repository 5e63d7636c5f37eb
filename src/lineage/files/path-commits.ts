import { logChangedFiles } from "../../git/path-log.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findRenamesIn } from "./rename-log.ts";

/** A commit that changed a file, and the path that the file had after it. */
export interface PathCommit {
  readonly commit: string;
  readonly path: string;
}

const PATH_COMMITS = defineFact<[tip: string, path: string], PathCommit[]>("path commits");

/**
 * For each path, the commits other than merges that changed its file, newest first and through renames. Git walks the
 * history once for all the paths. It follows every branch, so that the answer for one does not depend on the others.
 */
export async function listPathCommits(
  workspace: Workspace,
  tip: string,
  paths: readonly string[],
): Promise<Map<string, PathCommit[]>> {
  const { repo, cache } = workspace;
  const known = new Map(paths.map((path) => [path, cache.get(PATH_COMMITS(tip, path))]));
  const found = new Map(paths.filter((path) => !known.get(path)).map((path): [string, PathCommit[]] => [path, []]));
  const additions = new Map<string, string>();
  if (found.size > 0) {
    for await (const { commit, files, added } of logChangedFiles(repo, tip, [...found.keys()], ["--full-history"])) {
      for (const path of files) found.get(path)?.push({ commit, path });
      for (const path of added) if (found.has(path) && !additions.has(path)) additions.set(path, commit);
    }
  }
  for (const [commit, added] of Map.groupBy(additions.keys(), (path) => additions.get(path) ?? "")) {
    const { parent, renames } = await findRenamesIn(workspace, commit);
    const moved = renames.filter(({ to }) => added.includes(to));
    const sources = moved.map(({ from }) => from);
    const earlier = parent ? await listPathCommits(workspace, parent, sources) : undefined;
    for (const { from, to } of moved) found.set(to, [...(found.get(to) ?? []), ...(earlier?.get(from) ?? [])]);
  }
  for (const [path, commits] of found) cache.set(PATH_COMMITS(tip, path), commits);
  return new Map(paths.map((path) => [path, known.get(path) ?? found.get(path) ?? []]));
}
