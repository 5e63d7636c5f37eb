import type { DiffEntry, PathChange } from "../../git/tree-diff.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { mayBeSource } from "../../languages/index.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import { mapConcurrently } from "../../support/streams.ts";
import type { OwnFingerprints } from "../../syntax/own-code.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { comparePaths } from "./renames.ts";

/** A regular file whose content or path differs between two snapshots. */
export interface FileDiff {
  /** The new path, unless the file was deleted. */
  readonly path: string;
  readonly before: SourceFile | undefined;
  readonly after: SourceFile | undefined;
  /** The fingerprints of each unit without its members. */
  readonly own?: { readonly before: OwnFingerprints; readonly after: OwnFingerprints } | undefined;
}

const READ_AHEAD = 16;

/** `onMissing` hears of each side that cannot be read, which then counts as absent. */
export async function* readFileDiffs(
  workspace: Workspace,
  sides: { readonly before: Snapshot; readonly after: Snapshot },
  changes: readonly PathChange[],
  onMissing: (path: string) => void,
): AsyncGenerator<FileDiff> {
  const read = async (snapshot: Snapshot, entry: DiffEntry | undefined): Promise<SourceFile | undefined> => {
    const file = entry?.isFile ? await loadSourceFile(workspace, snapshot, entry.path) : undefined;
    if (!file && entry?.isFile && snapshot.kind !== "worktree") onMissing(entry.path);
    return file;
  };
  const pairs = mapConcurrently(changes, READ_AHEAD, ({ before, after }) =>
    Promise.all([read(sides.before, before), read(sides.after, after)]),
  );
  for await (const [before, after] of pairs) {
    const path = (after ?? before)?.path;
    if (path !== undefined && (before?.path !== after?.path || before?.blob !== after?.blob)) {
      yield { path, before, after };
    }
  }
}

/** The source files in which a snapshot differs from a commit. None if more than `atMost` paths differ. */
export async function readChangedSources(
  workspace: Workspace,
  commit: string,
  after: Snapshot,
  atMost = Infinity,
): Promise<FileDiff[]> {
  const changes = await unlessUnreadable(comparePaths(workspace, commit, after), []);
  if (changes.length > atMost) return [];
  const sources = changes.filter((change) => Object.values(change).some((entry) => entry && mayBeSource(entry.path)));
  const sides = { before: commitSnapshot(workspace.repo, commit), after };
  const warn = (path: string): void =>
    workspace.report.warn(`${path} cannot be read, so code that left it is not followed`);
  return Array.fromAsync(readFileDiffs(workspace, sides, sources, warn));
}
