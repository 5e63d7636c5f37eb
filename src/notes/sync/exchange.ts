/**
 * Exchanges notes with remotes: fetch to a tracking ref, merge, and push without force. A followed remote is one whose
 * notes are merged automatically.
 */

import type { Network } from "../../git/network.ts";
import { failure } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { markAsked, type Remote } from "../remotes.ts";
import { recordEvidence } from "../rewrite/evidence.ts";
import { drainJournal } from "../rewrite/journal.ts";
import { updateNotes } from "../store.ts";
import { NOTES_REF, NoteTree } from "../tree.ts";
import { findLosses, restoreLosses } from "./losses.ts";
import { mergeTip } from "./merge.ts";
import { fetchNotes, pushNotes } from "./transport.ts";

/** The commits whose notes were received and sent. */
export interface Exchange {
  readonly received: readonly string[];
  readonly sent: readonly string[];
}

interface SendOptions {
  /** The tips of the branches that are being pushed; by default all. */
  readonly branches?: readonly string[];
  /** False to fail, rather than merge, when the remote is ahead. */
  readonly merge?: boolean;
  /** Whether the remote's notes have just been fetched. Otherwise it may have lost some since, as by a mirror push. */
  readonly isFetched?: boolean;
}

const PUSH_ATTEMPTS = 10;

export async function receiveNotes(workspace: Workspace, remote: Remote, network: Network): Promise<string[]> {
  const tip = await fetchNotes(workspace.repo, remote, network);
  markAsked(workspace, remote);
  await drainJournal(workspace);
  return tip ? mergeTip(workspace, tip) : [];
}

/** Pushes our notes. Whenever the remote is ahead, it merges the remote's notes and tries again. */
export async function sendNotes(
  workspace: Workspace,
  remote: Remote,
  network: Network,
  { branches, merge = true, isFetched = false }: SendOptions = {},
): Promise<Exchange> {
  const { repo } = workspace;
  await restoreOwnLosses(workspace, remote);
  await recordEvidence(workspace, remote, branches);
  const received = new Set<string>();
  for (let attempt = 1; attempt <= PUSH_ATTEMPTS; attempt++) {
    const [ours, theirs] = await Promise.all([NoteTree.open(repo), NoteTree.open(repo, remote.trackingRef)]);
    const isSent = ours.tip === theirs.tip;
    if (!ours.tip || (isSent && (isFetched || attempt > 1))) return { received: [...received], sent: [] };
    if (await pushNotes(repo, remote, network, ours.tip)) {
      return { received: [...received], sent: (await ours.changesSince(theirs)).map(({ commit }) => commit) };
    }
    if (!merge) {
      if (isSent) return { received: [], sent: [] };
      const hint = `If you trust them, \`ultragit sync ${remote.name}\` merges both sides.`;
      throw failure("remote_ahead", `the notes were not pushed, since ${remote.name} has others`, hint);
    }
    await Bun.sleep(Math.random() * 50 * (attempt - 1));
    for (const commit of await receiveNotes(workspace, remote, network)) received.add(commit);
  }
  const hint = `The notes are safe here. Try again; if it persists, look for a stale ${NOTES_REF}.lock on the server.`;
  throw failure("remote_busy", `the notes on ${remote.name} keep changing`, hint);
}

/** What was lost in this clone must not be lost on the remote too. */
async function restoreOwnLosses(workspace: Workspace, { trackingRef }: Remote): Promise<void> {
  const { repo } = workspace;
  const [ours, theirs] = await Promise.all([NoteTree.open(repo), NoteTree.open(repo, trackingRef)]);
  if (!ours.tip || ours.tip === theirs.tip) return;
  // The notes of a remote that is not followed are in its tracking ref, but were never ours.
  const base = new NoteTree(repo, theirs.tip && (await repo.git.line(["merge-base", ours.tip, theirs.tip])));
  const losses = await findLosses(workspace, base, ours, base.tip ? await ours.changesSince(base) : []);
  if (losses.length === 0) return;
  await updateNotes(workspace, { message: "Restore deleted notes" }, (draft) =>
    restoreLosses(workspace, draft, losses),
  );
}
