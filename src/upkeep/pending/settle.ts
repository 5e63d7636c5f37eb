/** Pending notes: `hold.ts` makes one, `assess.ts` decides what has become of its code, and this file acts on that. */

import type { Note } from "../../notes/format.ts";
import { dropPending, listAllPending, type PendingNote, pendingRegion, savePending } from "../../notes/pending.ts";
import { UltragitError } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Assessment } from "./assess.ts";

/** Attaches each pending note whose change has been committed. Returns those that still wait in this worktree. */
export async function settlePending(workspace: Workspace): Promise<Assessment[]> {
  const { repo, report } = workspace;
  if (!repo.root || listAllPending(repo, report).length === 0) return [];
  const assessments = await (await import("./assess.ts")).assessPending(workspace);
  const attached = await attachAll(workspace, assessments);
  const waiting = assessments.filter((each) => !attached.has(each));
  const updates = new Map(
    waiting.flatMap(({ pending, update }) => (update ? [[pendingRegion(pending).id, update]] : [])),
  );
  if (updates.size > 0) {
    // Read again, since another process may have corrected or attached a note meanwhile.
    const updated = listAllPending(repo, report).flatMap(({ pending }) => {
      const update = updates.get(pendingRegion(pending).id);
      return update ? [{ ...pending, ...update }] : [];
    });
    savePending(repo, updated);
  }
  return waiting.filter(({ holder, update }) => holder === "this" || update);
}

/** Stored before they are dropped. If we are killed in between, storing them again changes nothing. */
export async function attachPending(
  workspace: Workspace,
  notes: readonly { pending: PendingNote; note: Note }[],
): Promise<void> {
  const { addNotes } = await import("../../notes/store.ts");
  await addNotes(
    workspace,
    notes.map(({ note }) => note),
    { message: "Attach pending notes", skipIndex: true },
  );
  dropPending(
    workspace.repo,
    notes.map(({ pending }) => pending),
  );
}

/** In one write. If a commit's note refuses them, in halves, so that the others do not wait with them. */
async function attachAll(workspace: Workspace, assessments: readonly Assessment[]): Promise<Set<Assessment>> {
  const ready = assessments.filter((each): each is Assessment & { note: Note } => each.note !== undefined);
  try {
    if (ready.length > 0) await attachPending(workspace, ready);
    return new Set(ready);
  } catch (error) {
    if (!(error instanceof UltragitError)) throw error;
    const half = error.kind === "input" ? ready.length >> 1 : 0;
    if (half > 0)
      return (await attachAll(workspace, ready.slice(0, half))).union(await attachAll(workspace, ready.slice(half)));
    workspace.report.advise(`a pending note could not be attached yet: ${error.message}`);
    return new Set();
  }
}
