import type { Network } from "../../git/network.ts";
import { isAncestor } from "../../lineage/commits/ancestry.ts";
import { defaultRemote, followedRemotes, type Remote } from "../../notes/remotes.ts";
import { findHarm, readRefspecs, remotesLackingRefspec } from "../../notes/sync/refspecs.ts";
import { peekAtRef } from "../../notes/sync/transport.ts";
import { NOTES_REF, NoteTree } from "../../notes/tree.ts";
import { shellQuote } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { fixedBy, type Outcome, ok, problemsOrOk } from "./check.ts";

const TIMEOUT_SECONDS = 10;

export async function checkRefspecs(workspace: Workspace): Promise<Outcome[]> {
  if (!defaultRemote(workspace.config)) return [];
  const refspecs = await readRefspecs(workspace.repo);
  const harmful = refspecs.map((refspec) => {
    const { key, value } = refspec;
    const harm = findHarm(refspec);
    const fix = `git config --fixed-value --unset-all ${shellQuote(key)} ${shellQuote(value)}`;
    return harm === undefined ? undefined : fixedBy(fix, "failure", `${key} ${value} ${harm}`);
  });
  const lacking = remotesLackingRefspec(workspace, refspecs).map(({ name }) =>
    fixedBy("ultragit init", "warning", `a fetch from ${name} brings no notes`),
  );
  return problemsOrOk("no fetch or push can lose a note", ...harmful, ...lacking);
}

export async function checkRemotes(workspace: Workspace): Promise<Outcome[]> {
  const { config, settings } = workspace;
  const remotes = followedRemotes(config);
  if (remotes.length === 0) return [ok("no remote is followed, so notes stay in this clone")];
  const network = { interactive: false, timeoutSeconds: Math.min(settings.syncTimeout || Infinity, TIMEOUT_SECONDS) };
  return Promise.all(remotes.map((remote) => compareWith(workspace, remote, network)));
}

async function compareWith(workspace: Workspace, remote: Remote, network: Network): Promise<Outcome> {
  const { repo, config } = workspace;
  const { name } = remote;
  const [{ tip: ours }, theirs] = await Promise.all([NoteTree.open(repo), peekAtRef(repo, remote, network, NOTES_REF)]);
  // A fork's owner pushes to the default remote, and only reads the others.
  const isPushedTo = defaultRemote(config)?.address === remote.address;
  const sync = `ultragit sync ${shellQuote(name)}${isPushedTo ? "" : " --fetch-only"}`;
  if (theirs && !(ours && (await repo.objects.idOf(theirs)) && (await isAncestor(workspace, theirs, ours)))) {
    return fixedBy(sync, ours ? "warning" : "failure", `${name} has notes that this clone lacks`);
  }
  if (ours !== theirs && isPushedTo) return fixedBy(sync, "warning", `this clone has notes that ${name} lacks`);
  return ok(ours ? `up to date with ${name}` : `neither this clone nor ${name} has notes yet`);
}
