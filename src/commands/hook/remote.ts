import { listRemotes } from "../../git/config.ts";
import { followedRemotes, type Remote, remoteAt } from "../../notes/remotes.ts";
import { carryNotes } from "../../notes/rewrite/carry.ts";
import { receiveNotes, sendNotes } from "../../notes/sync/exchange.ts";
import { fetchesNotes, readRefspecs } from "../../notes/sync/refspecs.ts";
import { fetchNotes, networkFor, peekAtRef } from "../../notes/sync/transport.ts";
import { counted } from "../../support/words.ts";
import { catchUp } from "../../upkeep/catch-up.ts";
import { planRecentRepair } from "../../upkeep/repair/repair.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The work that follows a pull, a merge or the start of a rebase. */
export async function receive(workspace: Workspace, head: string, before: string | undefined): Promise<void> {
  try {
    for (const remote of await remotesToAsk(workspace))
      await receiveNotes(workspace, remote, networkFor(workspace, false));
  } finally {
    await catchUp(workspace);
    const { placements } = await planRecentRepair(workspace, head, before);
    const carried = await carryNotes(workspace, placements, { message: "Reattach notes" });
    if (carried.length > 0)
      workspace.report.advise(`reattached ${counted(carried.length, "note")} to rewritten commits`);
  }
}

/** A plain pull has brought the notes already. One that names a branch fetches that branch alone. */
async function remotesToAsk({ repo, config }: Workspace): Promise<Remote[]> {
  const [action, ...args] = (repo.git.env.GIT_REFLOG_ACTION ?? "").split(" ");
  if (action !== "pull") return [];
  const words = args.filter((arg) => !arg.startsWith("-"));
  const named = words.find((word) => listRemotes(config).has(word));
  const refspecs = await readRefspecs(repo);
  return followedRemotes(config)
    .filter(({ address }) => named === undefined || address === named)
    .filter((remote) => words.length > 1 || !fetchesNotes(refspecs, remote));
}

/** Notes go where the code goes. They come back only from a remote that is followed. */
export async function send(workspace: Workspace, address: string, branches: readonly string[]): Promise<void> {
  const { config } = workspace;
  const merge = followedRemotes(config).some((remote) => remote.address === address);
  await sendNotes(workspace, remoteAt(config, address), networkFor(workspace, false), { branches, merge });
}

/** Where a dry run cannot be told from a push, the notes wait until the remote shows that it was one. */
export async function sendOncePushed(workspace: Workspace, address: string, ref: string, id: string): Promise<void> {
  const remote = remoteAt(workspace.config, address);
  for (const seconds of [1, 2, 4, 8, 16, 32]) {
    await Bun.sleep(seconds * 1000);
    if ((await peekAtRef(workspace.repo, remote, networkFor(workspace, false), ref)) !== id) continue;
    return send(workspace, address, ref.startsWith("refs/heads/") ? [id] : []);
  }
}

/** Fetches the notes that a push is about to overwrite. The next hook or query merges them, and the next push returns them. */
export async function rescue(workspace: Workspace, address: string): Promise<void> {
  const remote = followedRemotes(workspace.config).find((each) => each.address === address);
  if (remote) await fetchNotes(workspace.repo, remote, networkFor(workspace, false));
}
