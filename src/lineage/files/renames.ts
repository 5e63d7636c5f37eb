import { posix } from "node:path";
import { readCommit } from "../../git/commits.ts";
import { memoize } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { commitsMatching } from "../commits/ancestry.ts";
import { shareIn, tellingLines } from "../units/similarity.ts";
import { revisionsOf } from "./revisions.ts";

export interface Rename {
  readonly from: string;
  readonly to: string;
}

export interface CommittedRename extends Rename {
  readonly commit: string;
}

/** As in git. */
const RENAMED_SHARE = 0.5;
/** Past this many, a deleted file is only compared with those of its own name. */
const MAX_FILE_PAIRS = 1000;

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

/** Git sees only the renames that are staged. After a plain `mv`, a file is deleted and one much like it is untracked. */
export async function uncommittedRenames({ repo }: Workspace, head: string, working: Snapshot): Promise<Rename[]> {
  const args = ["diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=RD", head, "--"];
  const records = [...(await repo.git.attempt(args)).stdout.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0|D\0([^\0]+)\0/g)];
  const renames = records.flatMap(([, from, to]) => (from && to ? [{ from, to }] : []));
  const deleted = records.flatMap(([, , , path]) => path ?? []);
  if (deleted.length === 0) return renames;

  const untracked = new Set(await repo.git.list(["ls-files", "-z", "--others", "--exclude-standard"], "\0"));
  const byName = Map.groupBy(untracked, (path) => posix.basename(path));
  const isCrowded = deleted.length * untracked.size > MAX_FILE_PAIRS;
  const linesIn = async (snapshot: Snapshot, path: string): Promise<Set<string>> =>
    tellingLines(new TextDecoder().decode((await snapshot.read(path))?.bytes));
  const linesNow = memoize((path: string) => linesIn(working, path));
  const pairs: (Rename & { share: number })[] = [];
  for (const from of deleted) {
    const candidates = isCrowded ? (byName.get(posix.basename(from)) ?? []) : [...untracked];
    const before = candidates.length > 0 ? await linesIn(commitSnapshot(repo, head), from) : new Set<string>();
    for (const to of before.size > 0 ? candidates : []) {
      const after = await linesNow(to);
      const share = Math.min(shareIn(before, after), shareIn(after, before));
      if (share >= RENAMED_SHARE) pairs.push({ from, to, share });
    }
  }
  const unpaired = new Set(deleted);
  for (const { from, to } of pairs.sort((a, b) => b.share - a.share)) {
    if (untracked.has(to) && unpaired.delete(from) && untracked.delete(to)) renames.push({ from, to });
  }
  return renames;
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
