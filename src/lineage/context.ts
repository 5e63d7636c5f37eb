import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { lazy, memoize } from "../support/lazy.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { readChangedSources } from "./files/diff.ts";
import { PathHistory } from "./files/paths.ts";
import { pairUnits, type UnitMove } from "./units/diff.ts";
import { UnitHistory } from "./units/history.ts";

/** What the functions behind a `Lineage` share. Each part is loaded at most once, and only when it is needed. */
export interface LineageContext {
  readonly workspace: Workspace;
  readonly snapshot: Snapshot;
  readonly paths: PathHistory;
  /** Undefined before the first commit. */
  readonly units: UnitHistory | undefined;
  file(path: string): Promise<SourceFile | undefined>;
  /** The units that left one file for another since the snapshot's commit. */
  uncommittedMoves(): Promise<UnitMove[]>;
}

export function openLineageContext(workspace: Workspace, snapshot: Snapshot): LineageContext {
  const { kind, commit } = snapshot;
  return {
    workspace,
    snapshot,
    paths: new PathHistory(workspace, snapshot),
    units: commit ? new UnitHistory(workspace, commit) : undefined,
    file: memoize((path: string) => loadSourceFile(workspace, snapshot, path)),
    uncommittedMoves: lazy(async () => {
      const files = commit && kind !== "commit" ? await readChangedSources(workspace, commit, snapshot) : [];
      return pairUnits(files).filter(({ before, after }) => before.diff !== after.diff);
    }),
  };
}
