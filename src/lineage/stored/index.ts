/**
 * The history index, which `index build` writes. It holds only what git would print, so it changes no answer, and git is
 * asked for whatever it lacks: it may be missing, damaged, or older than the commit in question.
 *
 * - First parents make the commits a tree. A commit's **number** is its place in a depth-first walk of that tree, so a
 *   commit and all that descend from it along first parents have consecutive numbers, its **span**.
 * - A **mark** is a commit in which a path differs from the first parent. A path's marks tell what it is in any commit.
 * - A **delta** makes the text of one version of a file from that of a newer one.
 * - The **holders** of a line are the source files that have had it in any version.
 */

import { FileLog, type FileRevision } from "../../git/file-log.ts";
import { diffFirstParents, listParentage, type Parentage } from "../../git/first-parents.ts";
import type { PathChange } from "../../git/tree-diff.ts";
import { isWithin } from "../../support/paths.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { placeLine } from "./holders.ts";
import { type Mark, type NewerCommit, PathMarks, toState } from "./marks.ts";
import { type HistoryStore, openStore } from "./store.ts";

/** With more commits than this since the index was built, it saves little. */
const MAX_NEWER = 2000;

const NEWER = defineFact<[indexed: string, start: string], Parentage[]>("commits past the history index");

/** The history of a path, from the index if that can tell. */
export function openFileLog(workspace: Workspace, start: string, file: string): FileLog {
  return new FileLog(workspace.repo, start, file, findRevisions(workspace, start, file));
}

/** How a commit differs from a parent, if the index knows, which it does only where no file can have been renamed. */
export function findStoredChanges(workspace: Workspace, parent: string, commit: string): PathChange[] | undefined {
  const stored = openStore(workspace)?.readCommit(commit);
  return stored?.parent === parent ? stored.changes : undefined;
}

/**
 * The other files that may have had a line of `file` in one of the commits or before it, if the index can tell.
 * The line is trimmed, and `file` has it in the first of the commits.
 */
export function findOtherHolders(
  workspace: Workspace,
  commits: readonly string[],
  file: string,
  line: string,
): string[] | undefined {
  const store = openStore(workspace);
  if (!store || !commits.every((commit) => store.readCommit(commit))) return undefined;
  const { group, hash } = placeLine(line);
  const holders = store.readHolders(group);
  const numbers = holders?.[hash];
  if (!numbers) return holders && numbers === undefined ? [] : undefined;
  const paths = store.readPaths();
  return paths && numbers.flatMap((number) => paths[number] ?? []).filter((path) => path !== file);
}

async function findRevisions(workspace: Workspace, start: string, file: string): Promise<FileRevision[] | undefined> {
  const store = openStore(workspace);
  const marks = store && readMarks(store, file);
  if (!store || !marks) return undefined;
  const number = store.readCommit(start)?.number;
  if (number !== undefined) return new PathMarks(marks).listRevisions(number);
  const newer = await readNewer(workspace, store, start, file);
  return newer && new PathMarks(marks, newer).listRevisions(start);
}

/** A path that the index has never seen has no marks. For a directory, git lists the commits of all that is in it. */
function readMarks(store: HistoryStore, file: string): readonly Mark[] | undefined {
  const isUnseen = (): boolean => store.readPaths()?.every((path) => !isWithin(path, file)) ?? false;
  return store.readMarks(file) ?? (isUnseen() ? [] : undefined);
}

/** The commits that `start` has and the index lacks. */
async function readNewer(
  { repo, cache }: Workspace,
  store: HistoryStore,
  start: string,
  file: string,
): Promise<Map<string, NewerCommit> | undefined> {
  const commits = await cache.remember(NEWER(store.tip, start), async () =>
    (await repo.objects.idOf(store.tip)) ? listParentage(repo, [`-${MAX_NEWER}`, start, `^${store.tip}`]) : [],
  );
  if (commits.length === 0 || commits.length === MAX_NEWER) return undefined;
  const states = new Map<string, string>();
  for await (const { commit, changes } of diffFirstParents(repo, commits, [file])) {
    for (const change of changes) {
      if ((change.after ?? change.before)?.path !== file) return undefined;
      states.set(commit, toState(change));
    }
  }
  const ids = new Set(commits.map(([commit]) => commit));
  const newer = new Map<string, NewerCommit>();
  for (const [commit, ...named] of commits) {
    const parents = named.flatMap((id) => (ids.has(id) ? id : (store.readCommit(id)?.number ?? [])));
    if (parents.length < named.length) return undefined;
    newer.set(commit, { commit, parents, state: states.get(commit) });
  }
  return newer;
}
