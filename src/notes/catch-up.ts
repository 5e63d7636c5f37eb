import { asUltragitError } from "../support/errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { drainJournal } from "./rewrite/journal.ts";
import { followedRemotes } from "./sync/remotes.ts";
import { NOTES_REF } from "./tree.ts";

/**
 * Does what no hook was there to do: it merges the notes that a plain `git fetch` brought, and carries notes through
 * rewrites that are still written down. It reaches no remote, and starts no process when nothing is left to do.
 */
export async function catchUp(workspace: Workspace): Promise<void> {
  const { repo, config, cache, report } = workspace;
  const refs = [NOTES_REF, ...followedRemotes(config).map(({ trackingRef }) => trackingRef)];
  try {
    // First, so that a note which arrives for an old commit finds its way to the new one.
    await drainJournal(workspace);
    const [ours, ...fetched] = await Promise.all(refs.map((ref) => repo.objects.idOf(`${ref}^{commit}`)));
    for (const theirs of fetched) {
      const key = `notes ${ours} include ${theirs}`;
      if (!theirs || theirs === ours || cache.get(key)) continue;
      if (ours && (await repo.git.line(["merge-base", "--is-ancestor", theirs, ours])) !== undefined)
        cache.set(key, true);
      else await (await import("./sync/take-in.ts")).takeIn(workspace, theirs, true);
    }
  } catch (error) {
    const { code, message } = asUltragitError(error);
    if (code === "internal") throw error;
    report.warn(`the notes could not be brought up to date: ${message}`);
  }
}
