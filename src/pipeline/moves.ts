import type { FileDiff } from "../check/files.ts";
import { changedPaths } from "../git/path-diff.ts";
import { languageOf } from "../languages/index.ts";
import { diffUnits, type UnitSide } from "../lineage/units/diff.ts";
import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { commitSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A unit on both sides of a change. */
export interface Move {
  readonly before: UnitSide;
  readonly after: UnitSide;
}

/** The units that left one file for another since the last commit, as `check` sees them. */
export class UncommittedMoves {
  readonly #workspace: Workspace;
  readonly #snapshot: Snapshot;
  #found: Promise<Move[]> | undefined;

  constructor(workspace: Workspace, snapshot: Snapshot) {
    this.#workspace = workspace;
    this.#snapshot = snapshot;
  }

  /** If so, an answer depends on every file of the working tree. */
  get wereAsked(): boolean {
    return this.#found !== undefined;
  }

  async all(): Promise<Move[]> {
    const { commit, isWorkingTree } = this.#snapshot;
    if (!commit || !isWorkingTree) return [];
    this.#found ??= filesChangedSince(this.#workspace, commit, this.#snapshot).then((files) =>
      pairsIn(files).filter(({ before, after }) => before.file.path !== after.file.path),
    );
    return this.#found;
  }
}

/** The files with units in which the working tree differs from a commit. None if more than `atMost` paths do. */
export async function filesChangedSince(
  workspace: Workspace,
  commit: string,
  working: Snapshot,
  atMost = Infinity,
): Promise<FileDiff[]> {
  const base = commitSnapshot(workspace.repo, commit);
  const load = async (snapshot: Snapshot, path: string | undefined): Promise<SourceFile | undefined> =>
    path && languageOf(path) ? loadSourceFile(workspace, snapshot, path) : undefined;
  const files: FileDiff[] = [];
  const changed = await changedPaths(workspace.repo, commit, "worktree");
  for (const paths of changed.length > atMost ? [] : changed) {
    const [before, after] = await Promise.all([load(base, paths.before), load(working, paths.after)]);
    const path = (after ?? before)?.path;
    if (path !== undefined) files.push({ path, before, after, own: undefined });
  }
  return files;
}

export function pairsIn(files: readonly FileDiff[]): Move[] {
  return diffUnits(files).flatMap(({ before, after }) => (before && after ? [{ before, after }] : []));
}
