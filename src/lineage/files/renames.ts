/**
 * Follows files. The **rename map** lists the paths that differ between a commit and a snapshot, with renamed files
 * paired by git. A **revision** is a commit that changed one path.
 */

import { join, resolve } from "node:path";
import { hashObject, type Repository } from "../../git/repository.ts";
import { withScratchIndex } from "../../git/scratch-index.ts";
import { type PathChange, rawDiff } from "../../git/tree-diff.ts";
import { memoize } from "../../support/lazy.ts";
import { defineFact } from "../../workspace/cache.ts";
import { type Snapshot, treeName } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findStoredChanges } from "../stored/index.ts";

/** The limit is spelled out so that no personal setting changes an answer. */
export const FIND_RENAMES: readonly string[] = ["--find-renames", "-l2000"];

const COMMIT_CHANGES = defineFact<[from: string, to: string], PathChange[]>("path changes");
const comparisons = new WeakMap<Snapshot, (commit: string | undefined) => Promise<PathChange[]>>();

/**
 * The rename map. Nothing else decides whether a file was renamed. For the work tree it includes the untracked files,
 * and may include files that were only touched.
 */
export function comparePaths(workspace: Workspace, commit: string | undefined, to: Snapshot): Promise<PathChange[]> {
  const { repo, cache } = workspace;
  const compare = (base: string | undefined): Promise<PathChange[]> => {
    const from = treeName(repo, base);
    if (to.kind === "worktree") return compareWithWorkTree(repo, from);
    if (to.kind === "index") return rawDiff(repo, ["diff-index", ...FIND_RENAMES, "--cached", from]);
    const tree = treeName(repo, to.commit);
    const stored = findStoredChanges(workspace, from, tree);
    if (stored) return Promise.resolve(stored);
    return cache.remember(COMMIT_CHANGES(from, tree), () =>
      rawDiff(repo, ["diff-tree", "-r", ...FIND_RENAMES, from, tree]),
    );
  };
  return comparisons.getOrInsertComputed(to, () => memoize(compare))(commit);
}

export interface Rename {
  readonly from: string;
  readonly to: string;
}

export function renamesAmong(changes: readonly PathChange[]): Rename[] {
  return changes.flatMap(({ before, after }) =>
    before && after && before.path !== after.path ? [{ from: before.path, to: after.path }] : [],
  );
}

async function compareWithWorkTree(repo: Repository, from: string): Promise<PathChange[]> {
  const diff = ["diff-index", ...FIND_RENAMES, from];
  const [tracked, others] = await Promise.all([
    rawDiff(repo, diff),
    repo.git.list(["ls-files", "-z", "--others", "--exclude-standard"], "\0"),
  ]);
  // Git lists a nested repository as a path that ends in a slash.
  const untracked = new Set(others.filter((path) => !path.endsWith("/")));
  const hasDeletion = untracked.size > 0 && tracked.some(({ after }) => !after);
  // After `git mv a b` a new file at `a` is another file, which git would take for the old one if it were added.
  const staged = hasDeletion ? renamesAmong(await rawDiff(repo, [...diff, "--cached"])) : [];
  const candidates = hasDeletion ? [...untracked.difference(new Set(staged.map((rename) => rename.from)))] : [];
  const changes = candidates.length > 0 ? await diffAsIfAdded(repo, diff, candidates) : tracked;
  const added = [...untracked.difference(new Set(candidates))];
  return [...changes, ...added.map((path) => ({ before: undefined, after: { path, blob: "", isFile: true } }))];
}

/** Git pairs only files that its index lists, so it gets a scratch index that lists these too. No object is written. */
function diffAsIfAdded(repo: Repository, diff: string[], paths: readonly string[]): Promise<PathChange[]> {
  const copyOf = resolve(repo.git.cwd, repo.git.env.GIT_INDEX_FILE ?? join(repo.gitDir, "index"));
  const blob = hashObject(repo, "blob", new Uint8Array());
  const added = paths.map((path) => ({ path, blob }));
  return withScratchIndex(repo, { copyOf, added }, (options) => rawDiff(repo, diff, options));
}
