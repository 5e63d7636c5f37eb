import { readCommit } from "../git/commits.ts";
import { isPartialClone } from "../git/config.ts";
import { FileNames } from "../lineage/files/paths.ts";
import { Lineage } from "../lineage/units/history.ts";
import { type LinearScan, type Notebook, openNotebook } from "../notes/source/index.ts";
import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { lazy, memoize } from "../support/lazy.ts";
import { timed } from "../support/log.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { UncommittedMoves } from "./moves.ts";

/** The code and its history, which is all that the stages before `fetch` need. */
export interface Code {
  readonly workspace: Workspace;
  readonly snapshot: Snapshot;
  readonly names: FileNames;
}

export function codeAt(workspace: Workspace, snapshot: Snapshot): Code {
  return { workspace, snapshot, names: new FileNames(workspace, snapshot) };
}

/** What the stages of one query read from. Each part is loaded at most once, and only if a stage asks. */
export interface Query extends Code {
  readonly notebook: Notebook;
  /** Undefined before the first commit. */
  readonly lineage: Lineage | undefined;
  readonly moves: UncommittedMoves;
  /** A file of the snapshot. */
  file(path: string): Promise<SourceFile | undefined>;
  /** The time of the queried commit, in milliseconds. Ages count up to it, so that an answer does not drift. */
  time(): Promise<number>;
}

export async function openQuery(workspace: Workspace, snapshot: Snapshot, linear?: LinearScan): Promise<Query> {
  const { repo, config, report } = workspace;
  if (repo.shallow) {
    report.warn(
      "this clone is shallow, so its history and notes are cut short; `git fetch --unshallow` brings the rest",
    );
  } else if (isPartialClone(config)) {
    report.warn("this clone is partial, so history that needs old file contents is cut short; they are never fetched");
  }
  return queryWith(await timed("open notes", () => openNotebook(workspace, snapshot, linear)), workspace, snapshot);
}

/** Places the notes that count for one snapshot in the code of any, such as the old side of a diff. */
export function queryWith(notebook: Notebook, workspace: Workspace, snapshot: Snapshot): Query {
  return {
    ...codeAt(workspace, snapshot),
    notebook,
    lineage: snapshot.commit ? new Lineage(workspace, snapshot.commit) : undefined,
    moves: new UncommittedMoves(workspace, snapshot),
    file: memoize((path: string) => loadSourceFile(workspace, snapshot, path)),
    time: lazy(async () => {
      const commit = snapshot.commit ? await readCommit(workspace.repo, snapshot.commit) : undefined;
      return (commit?.committedAt ?? 0) * 1000;
    }),
  };
}
