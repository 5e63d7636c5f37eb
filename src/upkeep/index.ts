/**
 * Everything that writes notes without being asked to. Hooks run these steps, and so does every query, once, before its
 * read-only pipeline starts.
 *
 * - **Catching up** merges the notes that a plain `git fetch` brought, and carries notes through recorded rewrites.
 * - A **pending note** describes uncommitted code. **Settling** it attaches it to the commit that has that code.
 * - **Repair** finds the commit that replaced one with a note, as after a squash. An **orphan** is such a note.
 */

import { type IndexRebuild, refreshIndex } from "../notes/index-writer.ts";
import { NoteTree } from "../notes/tree.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { catchUp } from "./catch-up.ts";
import { settlePending } from "./pending/settle.ts";

/** Brings the notes and their index up to date. Reports if the index had to be built from scratch. */
export async function runUpkeep(workspace: Workspace): Promise<IndexRebuild | undefined> {
  await refreshNotes(workspace);
  return refreshIndex(workspace, await NoteTree.open(workspace.repo));
}

/** Catches up and settles. Returns the notes that are still pending. */
export async function refreshNotes(workspace: Workspace): ReturnType<typeof settlePending> {
  await catchUp(workspace);
  return settlePending(workspace);
}
