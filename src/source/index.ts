/**
 * The code of a snapshot, ready to be asked about.
 *
 * - A **source file** is one version of a file, with its text and its units (functions, classes and so on).
 * - A **scope** is a piece of the code: a directory, a file, a range of lines, or the units that a name matches.
 * - A **target** is what a query is about: a scope, or the name of code that is gone.
 */

import type { Repository } from "../git/repository.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { findExcluded } from "./excluded.ts";
import { findMentions, type TextSearch } from "./mentions.ts";
import { loadSourceFile, type SourceFile } from "./source-file.ts";

/** Read-only access to the code of one snapshot. */
export interface CodeReader {
  readonly snapshot: Snapshot;
  /** The user's directory, which decides what a typed path means. */
  readonly location: Pick<Repository, "root" | "prefix">;
  readSource(path: string): Promise<SourceFile | undefined>;
  /** The matching lines of each source file. */
  findMentions(search: TextSearch): Promise<Map<string, string[]>>;
  /** Those of the files that are generated or vendored. */
  findExcluded(paths: readonly string[]): Promise<Set<string>>;
}

export function openCode(workspace: Workspace, snapshot: Snapshot): CodeReader {
  return {
    snapshot,
    location: workspace.repo,
    readSource: (path) => loadSourceFile(workspace, snapshot, path),
    findMentions: (search) => findMentions(workspace, snapshot, search),
    findExcluded: (paths) => findExcluded(workspace, snapshot, paths),
  };
}
