import { readCommit } from "../git/commits.ts";
import { mapConcurrently } from "../support/streams.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { commitsMatching } from "./ancestry.ts";
import { revisionsOf } from "./revisions.ts";

export interface Rename {
  readonly from: string;
  readonly to: string;
}

export interface CommittedRename extends Rename {
  readonly commit: string;
}

const RENAMES = ["-z", "--name-status", "--find-renames", "--diff-filter=R"];
const DELETING = ["--full-history", "--no-merges", "--no-renames", "--diff-filter=D"];

/** The paths from which files were renamed to this one before `tip`, the paths from which those came, and so on. */
export async function earlierPaths(workspace: Workspace, tip: string, path: string): Promise<string[]> {
  const key = `earlier paths ${tip} ${path}`;
  const cached = workspace.cache.get<string[]>(key);
  if (cached) return cached;
  const paths = new Set<string>();
  let isCutShort = false;
  for (const { commit } of (await revisionsOf(workspace, tip, path)).additions) {
    const renames = await renamesIn(workspace, commit);
    isCutShort ||= !renames;
    const from = renames?.find(({ to }) => to === path)?.from;
    if (from === undefined) continue;
    // From the parent, since the old path may have lived only on a branch, which git skips when it starts at the tip.
    const [parent = commit] = (await readCommit(workspace.repo, commit))?.parents ?? [];
    for (const earlier of [from, ...(await earlierPaths(workspace, parent, from))]) paths.add(earlier);
  }
  if (!isCutShort) workspace.cache.set(key, [...paths]);
  return [...paths];
}

/** The renames that took a file away from this path. */
export async function renamesFrom(workspace: Workspace, tip: string, path: string): Promise<CommittedRename[]> {
  const commits = await workspace.cache.remember(`deletions ${tip} ${path}`, async () => {
    const revisions = await revisionsOf(workspace, tip, path);
    // Only the slow, full history shows a path that came and went on a branch.
    if (!revisions.newest) return commitsMatching(workspace, tip, [...DELETING, "--", path]);
    return revisions.deletions.map(({ commit }) => commit);
  });
  return (await renamesInAll(workspace, commits)).filter(({ from }) => from === path);
}

/** Every rename before `tip`. One walk of all history costs less than one for each of many paths. */
export async function allRenames(workspace: Workspace, tip: string): Promise<CommittedRename[]> {
  return renamesInAll(workspace, await commitsMatching(workspace, tip, DELETING));
}

export async function uncommittedRenames(workspace: Workspace, head: string): Promise<Rename[]> {
  return (await renamesBy(workspace, ["diff-index", ...RENAMES, head, "--"])) ?? [];
}

async function renamesInAll(workspace: Workspace, commits: readonly string[]): Promise<CommittedRename[]> {
  const each = mapConcurrently(commits, 4, async (commit) =>
    ((await renamesIn(workspace, commit)) ?? []).map((rename) => ({ ...rename, commit })),
  );
  return (await Array.fromAsync(each)).flat();
}

/** A merge is compared with its first parent. */
function renamesIn(workspace: Workspace, commit: string): Promise<Rename[] | undefined> {
  const args = ["diff-tree", "-r", "--no-commit-id", "--diff-merges=first-parent", ...RENAMES, commit];
  return workspace.cache.remember(`renames ${commit}`, () => renamesBy(workspace, args));
}

/** Undefined if git cannot compare the files, as in a partial clone. */
async function renamesBy({ repo }: Workspace, args: readonly string[]): Promise<Rename[] | undefined> {
  const { status, stdout } = await repo.git.attempt(args);
  if (status !== 0) return undefined;
  return [...stdout.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, from = "", to = ""]) => ({ from, to }));
}
