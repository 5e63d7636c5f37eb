/** What history says about which tests belong to a change. */

import { logChangedFiles } from "../../git/path-log.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { classifyMessage } from "../../lineage/commits/kind.ts";
import { MAX_RELATED_FILES, readRecentChanges } from "../../lineage/files/companions.ts";
import { openLineage } from "../../lineage/index.ts";
import { isDefined, uniqueBy } from "../../support/collections.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Change } from "./changes.ts";

export interface History {
  /** For each file, the changed file with which it changed most regularly, and in what share of its recent commits. */
  readonly together: ReadonlyMap<string, { readonly path: string; readonly share: number }>;
  /** For each file, a fix that changed it and wrote some of the changed lines. */
  readonly fixes: ReadonlyMap<string, string>;
}

/** Blame is slow, so it is only asked about the first files, and the newest fixes are enough. */
const MAX_BLAMED = 10;
const MAX_FIXES = 10;

type FilesOfCommit = [commit: string, files: string[]];

const FILES = defineFact<[commits: readonly string[]], FilesOfCommit[]>("changed files");

/** `base` is the version to which the changes are made. Unless the fixes of their lines are known, blame finds them. */
export async function readHistory(
  workspace: Workspace,
  base: Snapshot,
  changes: readonly Change[],
  knownFixes?: readonly string[],
): Promise<History> {
  const together = new Map<string, { path: string; share: number }>();
  const fixes = new Map<string, string>();
  if (!base.commit) return { together, fixes };
  const paths = changes.map(({ path, earlier }) => earlier?.file.path ?? path);
  const [recent, commits] = await Promise.all([
    readRecentChanges(workspace, base.commit, paths),
    knownFixes?.slice(0, MAX_FIXES) ?? findFixes(workspace, base, changes),
  ]);
  for (const [path, lists] of recent) {
    for (const [file, { length }] of Map.groupBy(lists.flat(), (each) => each)) {
      // Two more commits without the file are assumed, so that a short history proves little.
      const share = length / (lists.length + 2);
      if (share > (together.get(file)?.share ?? 0)) together.set(file, { path, share });
    }
  }
  for (const [commit, files] of await listFiles(workspace, commits)) {
    if (files.length <= MAX_RELATED_FILES) for (const file of files) fixes.getOrInsert(file, commit);
  }
  return { together, fixes };
}

/** Newest first. */
async function findFixes(workspace: Workspace, base: Snapshot, changes: readonly Change[]): Promise<string[]> {
  const lineage = openLineage(workspace, base);
  const blamed = changes.flatMap(({ earlier }) => (earlier?.file.language ? earlier : [])).slice(0, MAX_BLAMED);
  const writers = await Promise.all(
    blamed.map(async ({ file, lines }) => {
      const blame = await lineage.blame(file, lines);
      return lines.flatMap(({ start, end }) => blame.slice(start - 1, end));
    }),
  );
  return uniqueBy(writers.flat().filter(isDefined), ({ id }) => id)
    .filter((commit) => classifyMessage(commit) === "fix")
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_FIXES)
    .map(({ id }) => id);
}

/** In the order of the commits. */
function listFiles({ repo, cache }: Workspace, commits: readonly string[]): Promise<FilesOfCommit[]> {
  const [first, ...others] = commits;
  const read = async (): Promise<FilesOfCommit[]> => {
    const log = first ? await Array.fromAsync(logChangedFiles(repo, first, [], ["--no-walk", ...others])) : [];
    return commits.map((id) => [id, log.find(({ commit }) => commit === id)?.files ?? []]);
  };
  return unlessUnreadable(cache.remember(FILES(commits), read), []);
}
