/**
 * Answers "where was this code before, and where is it now?" `files/` follows paths through renames, `units/`
 * follows functions and classes through renames and moves, `statements/` follows the code within them and ranks
 * its reasons, `lines/` blames lines, `commits/` knows ancestry and reads messages, and `stored/` is the history index.
 *
 * - The **tip** is the commit whose history is followed: the snapshot's own, or HEAD for the work tree and the index.
 * - A **reference** names code as it was in some commit, as a note does.
 * - A **place** is where that code is in the snapshot.
 */

import type { WrittenRun } from "../git/blame.ts";
import { type Commit, readCommits } from "../git/commits.ts";
import { unlessUnreadable } from "../git/unreadable.ts";
import { type FileScope, rangesOf, type Scope } from "../source/scope.ts";
import type { SourceFile } from "../source/source-file.ts";
import type { LineRange } from "../syntax/unit.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Change, findChanges } from "./changes.ts";
import { openLineageContext } from "./context.ts";
import { findFormerNames, findSourcesOfMoves } from "./former-names.ts";
import { blameLines, type LineBlame } from "./lines/blame.ts";
import { locate } from "./locate.ts";
import type { Place, Reference, SearchDepth } from "./place.ts";
import { statementAt } from "./statements/follow.ts";
import { type Explanation, explain } from "./statements/index.ts";
import { findLineWriters } from "./statements/lines.ts";
import type { UnitName } from "./units/identity.ts";

/** Read-only access to the history of one snapshot. No answer depends on what was asked before. */
export interface Lineage {
  /** The path of a file, and its possible earlier paths. */
  formerPaths(path: string): Promise<string[]>;
  /** Those of the paths that the snapshot has no file at, or that a file was renamed from. */
  unsettledAmong(paths: readonly string[], directory: string): Promise<string[]>;
  /** The names that the units in a scope have had. */
  formerNames(scope: Scope): Promise<UnitName[]>;
  /** The paths from which code has lately moved to files in a directory. */
  sourcesOfMoves(directory: string): Promise<string[]>;
  locate(reference: Reference, depth?: SearchDepth): Promise<Place>;
  blame(file: SourceFile, ranges: readonly LineRange[]): Promise<LineBlame>;
  /** Reads a directory's history in one pass, and returns a `blame` that is quick for its files. */
  blameDirectory(directory: string): Promise<Lineage["blame"]>;
  /** Blames a scope. For a unit or a few lines, it also finds the commit that a mechanical one hides. */
  writers(scope: FileScope): Promise<LineBlame>;
  /** The commits that changed a scope, oldest first. At least the `newest` ones are returned, or all if that is 0. */
  changes(scope: Scope, newest: number): Promise<Change[]>;
  /** The lines of the statement at a line, such as the whole loop that starts there. */
  statementAt(file: SourceFile, line: number): Promise<LineRange>;
  /** Where the statements or units of a scope came from, and the best `limit` reasons for them, or all if that is 0. */
  explain(scope: FileScope, limit: number): Promise<Explanation>;
  /** What each of the `newest` of those commits did to the scope, as a unified diff. */
  patches(scope: Scope, changes: readonly Change[], newest: number): Promise<Map<string, string>>;
  /** Reads commits by id, which may be abbreviated. Those that this clone lacks are left out. */
  commits(ids: readonly string[]): Promise<Map<string, Commit>>;
}

export function openLineage(workspace: Workspace, snapshot: Snapshot): Lineage {
  const context = openLineageContext(workspace, snapshot);
  const { paths } = context;
  const createBlame =
    (known?: ReadonlyMap<string, WrittenRun[]>): Lineage["blame"] =>
    async (file, ranges) => {
      const committed = await paths.committedVersion(file);
      if (!snapshot.commit || !committed?.lineCount) return [];
      return blameLines(workspace, snapshot.commit, { committed, file }, ranges, known?.get(committed.path));
    };
  return {
    formerPaths: (path) => paths.formerPaths(path),
    unsettledAmong: (candidates, directory) => paths.unsettledAmong(candidates, directory),
    formerNames: (scope) => findFormerNames(context, scope),
    sourcesOfMoves: (directory) => findSourcesOfMoves(context, directory),
    locate: (reference, depth) => locate(context, reference, depth),
    blame: createBlame(),
    async blameDirectory(directory) {
      const { blameDirectory } = await import("./lines/directory.ts");
      const { commit } = snapshot;
      return createBlame(
        commit ? await unlessUnreadable(blameDirectory(workspace, commit, directory), undefined) : undefined,
      );
    },
    async writers(scope) {
      const [blamed, writers] = await Promise.all([
        this.blame(scope.file, rangesOf(scope)),
        findLineWriters(context, scope),
      ]);
      return blamed.map((commit, index) => {
        const hides = writers?.[index];
        return commit && hides && hides.id !== commit.id ? { ...commit, hides } : commit;
      });
    },
    changes: (scope, newest) => findChanges(context, scope, newest),
    statementAt,
    explain: (scope, limit) => explain(context, scope, limit),
    patches: async (...request) => (await import("./patch.ts")).findPatches(context, ...request),
    commits: (ids) => readCommits(workspace.repo, ids),
  };
}
