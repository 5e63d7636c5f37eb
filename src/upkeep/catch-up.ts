import { overwriteRef } from "../git/refs.ts";
import { isAncestor } from "../lineage/commits/ancestry.ts";
import { followedRemotes } from "../notes/remotes.ts";
import { drainJournal } from "../notes/rewrite/journal.ts";
import { NOTES_REF } from "../notes/tree.ts";
import { asUltragitError } from "../support/errors.ts";
import type { Workspace } from "../workspace/workspace.ts";

/**
 * Does the work of hooks that did not run. It contacts no remote, and starts no process when there is nothing to do.
 */
export async function catchUp(workspace: Workspace): Promise<void> {
  const { repo, config, report } = workspace;
  try {
    // First, so that a note which arrives for an old commit finds its way to the new one.
    await drainJournal(workspace);
    for (const { trackingRef, fetchedRef } of followedRemotes(config)) {
      await mergeIfNew(workspace, trackingRef);
      const fetched = await mergeIfNew(workspace, fetchedRef);
      if (fetched) await overwriteRef(repo, trackingRef, fetched);
    }
  } catch (error) {
    const { code, message } = asUltragitError(error);
    if (code === "internal") throw error;
    report.warn(`the notes could not be brought up to date: ${message}`);
  }
}

/** Returns the ref's commit if it had notes that ours lacked. */
async function mergeIfNew(workspace: Workspace, ref: string): Promise<string | undefined> {
  const { repo } = workspace;
  const [ours, theirs] = await Promise.all([NOTES_REF, ref].map((name) => repo.objects.idOf(`${name}^{commit}`)));
  if (!theirs || theirs === ours) return undefined;
  if (ours && (await isAncestor(workspace, theirs, ours))) return undefined;
  await (await import("../notes/sync/merge.ts")).mergeTip(workspace, theirs, true);
  return theirs;
}
