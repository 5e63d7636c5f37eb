import { type LoggedCommit, logCommits } from "../../git/commit-log.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { unique } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findMatchingCommits } from "../commits/ancestry.ts";
import { comparePaths, type Rename, renamesAmong } from "./renames.ts";
import { loadRevisions } from "./revisions.ts";

export interface CommittedRename extends Rename {
  readonly commit: string;
}

const DELETING = ["--full-history", "--diff-merges=first-parent", "--no-patch", "--no-renames", "--diff-filter=D"];
const COMMITS_AT_ONCE = 4;

const EARLIER_PATHS = defineFact<[tip: string, path: string], string[]>("earlier paths");
const RENAMES_FROM = defineFact<[tip: string, path: string], CommittedRename[]>("renames from");
const ADDED_OR_DELETED = defineFact<[range: string, status: "A" | "D"], LoggedCommit[]>("added or deleted");

/** The paths from which files were renamed to this one, the paths from which those came, and so on. */
export function findEarlierPaths(workspace: Workspace, tip: string, path: string): Promise<string[]> {
  return workspace.cache.remember(EARLIER_PATHS(tip, path), async () => {
    const paths: string[] = [];
    for (const { commit } of (await loadRevisions(workspace, tip, path)).additions) {
      const { parent, renames } = await findRenamesIn(workspace, commit);
      const from = renames.find(({ to }) => to === path)?.from;
      // The search starts at the parent: the old path may have existed only on a branch, which git skips from the tip.
      if (parent && from) paths.push(from, ...(await findEarlierPaths(workspace, parent, from)));
    }
    return unique(paths);
  });
}

export function findRenamesFrom(workspace: Workspace, tip: string, path: string): Promise<CommittedRename[]> {
  return workspace.cache.remember(RENAMES_FROM(tip, path), async () => {
    const revisions = await loadRevisions(workspace, tip, path);
    // Only the slow, full history shows a path that came and went on a branch.
    const commits = revisions.newest
      ? revisions.deletions.map(({ commit }) => commit)
      : await findMatchingCommits(workspace, tip, [...DELETING, "--", path]);
    return (await findRenamesInAll(workspace, commits)).filter(({ from }) => from === path);
  });
}

/** The renames of a path in the commits that `since` does not reach. Its cost is that of these commits, for any paths. */
export async function findRenamesAfter(
  workspace: Workspace,
  tip: string,
  since: string,
  path: string,
): Promise<CommittedRename[]> {
  const commits = await findCommitsWith(workspace, `${since}..${tip}`, "D", path);
  return (await findRenamesInAll(workspace, commits)).filter(({ from }) => from === path);
}

/** The renames to a path that `since` has and the tip lacks, each turned round, as leaving `since` undoes them. */
export async function findUndoneRenames(
  workspace: Workspace,
  tip: string,
  since: string,
  path: string,
): Promise<CommittedRename[]> {
  const renames = await findRenamesInAll(workspace, await findCommitsWith(workspace, `${tip}..${since}`, "A", path));
  return renames.flatMap((rename) => (rename.to === path ? { ...rename, from: path, to: rename.from } : []));
}

/** The commits of a range that added or deleted a path. Git is asked once for all paths. */
async function findCommitsWith(
  { repo, cache }: Workspace,
  range: string,
  status: "A" | "D",
  path: string,
): Promise<string[]> {
  const commits = await cache.remember(ADDED_OR_DELETED(range, status), () =>
    logCommits(repo, ["--diff-merges=first-parent", `--diff-filter=${status}`, range, "--"]),
  );
  return commits.flatMap(({ commit, files }) => (files.includes(path) ? commit : []));
}

/** Every rename, those that a merge discarded included. */
export async function findAllRenames(workspace: Workspace, tip: string): Promise<CommittedRename[]> {
  return findRenamesInAll(workspace, await findMatchingCommits(workspace, tip, DELETING));
}

async function findRenamesInAll(workspace: Workspace, commits: readonly string[]): Promise<CommittedRename[]> {
  const each = mapConcurrently(commits, COMMITS_AT_ONCE, async (commit) =>
    (await findRenamesIn(workspace, commit)).renames.map((rename) => ({ ...rename, commit })),
  );
  return (await Array.fromAsync(each)).flat();
}

/** A merge is compared with its first parent. The oldest commit of a clone, shallow or not, renames nothing. */
export async function findRenamesIn(
  workspace: Workspace,
  commit: string,
): Promise<{ parent?: string; renames: Rename[] }> {
  const parent = await workspace.repo.objects.idOf(`${commit}^`);
  if (!parent) return { renames: [] };
  const changes = await unlessUnreadable(comparePaths(workspace, parent, commitSnapshot(workspace.repo, commit)), []);
  return { parent, renames: renamesAmong(changes) };
}
