import type { Repository } from "./repository.ts";

/**
 * Writes git's commit-graph with a filter of the paths that each commit changed, which makes log and blame of one file
 * several times faster. Filters that exist are reused. Git does nothing in a shallow clone, or if `core.commitGraph` is
 * off. False if it failed, as in a clone that lacks trees.
 */
export async function writeCommitGraph({ git }: Repository): Promise<boolean> {
  const { status } = await git.attempt(["commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"]);
  return status === 0;
}
