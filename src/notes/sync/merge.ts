import { type Repository, resolveCommit } from "../../git/repository.ts";
import { readTree } from "../../git/trees.ts";
import { inputError } from "../../support/errors.ts";
import { mapConcurrently } from "../../support/streams.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type NotesDraft, SET_ASIDE } from "../draft.ts";
import { carryReported } from "../rewrite/carry.ts";
import { propagate } from "../rewrite/copies.ts";
import { unclaimedFrom } from "../rewrite/unclaimed.ts";
import { updateNotes } from "../store.ts";
import { NOTES_REF, type NoteEntry, NoteTree, readNoteBlob, unreadableNote } from "../tree.ts";
import { findLosses, restoreLosses } from "./losses.ts";

const MERGES_AT_ONCE = 64;

/**
 * Merges another notes commit into ours, and returns the commits whose note changed. As in git, a change on only one
 * side wins, so a manual fix is kept, but what it lost is restored. Other notes merge by union.
 */
export function mergeTip(workspace: Workspace, tip: string, skipIndex = false): Promise<string[]> {
  const { repo } = workspace;
  const theirs = new NoteTree(repo, tip);
  return updateNotes(workspace, { message: "Merge notes", skipIndex }, async (draft) => {
    const ours = draft.tree;
    const base = new NoteTree(repo, ours.tip && (await repo.git.line(["merge-base", ours.tip, tip])));
    if (base.tip === tip) return [];
    const changes = await theirs.changesSince(base);
    const arrived = changes.map(({ commit }) => commit);
    const late = unclaimedFrom(repo, arrived);
    const losses = await findLosses(workspace, base, theirs, changes);
    draft.merged = { tip, ahead: base.tip === ours.tip && late.length + losses.length === 0 };
    if (draft.merged.ahead) return arrived;

    const conflicts = mapConcurrently(changes, MERGES_AT_ONCE, async ({ commit, before, after }) => {
      const own = (await ours.find(commit))?.blob;
      if (own === after || (own !== before && !after)) return [];
      if (own === before || !own) draft.put(commit, after ? { blob: after } : null);
      else if (after) await mergeBlob(workspace, draft, { commit, blob: after });
      return own && own !== before ? [commit] : [];
    });
    const merged = (await Array.fromAsync(conflicts)).flat();
    await restoreLosses(workspace, draft, losses);
    await propagate(draft, merged);
    await carryReported(workspace, draft, late);
    const known = new Set((await listSetAside(repo, base.tip)).map(({ name }) => name));
    for (const { name, id } of await listSetAside(repo, tip)) if (!known.has(name)) draft.setAside(name, id);
    return draft.changed;
  });
}

async function mergeBlob({ repo, report }: Workspace, draft: NotesDraft, entry: NoteEntry): Promise<void> {
  const { note, problem } = await readNoteBlob(repo, entry);
  if (note && !problem && (await draft.add(note)) !== "refused") return;
  const reason = problem ?? (await draft.read(entry.commit))?.problem ?? "together they are larger than 1 MiB";
  const path = await draft.keepBoth(entry.commit, entry.blob);
  const kept = path ? `one is set aside, where \`git show ${NOTES_REF}:${path}\` prints it` : "the note holds both";
  report.warn(`two versions of the note on ${entry.commit} cannot be merged (${reason}); ${kept}`);
}

export async function listSetAside(repo: Repository, tip: string | undefined): Promise<{ name: string; id: string }[]> {
  const entries = tip ? await readTree(repo, `${tip}:${SET_ASIDE}`) : undefined;
  return entries?.filter(({ name }) => /^[0-9a-f]+-[0-9a-f]+$/.test(name)) ?? [];
}

/**
 * Merges the notes of some commits only, as from an untrusted fork. Their links to other commits are dropped, since
 * regions and corrections would propagate along them.
 */
export function mergeRange(workspace: Workspace, tip: string, commits: readonly string[]): Promise<string[]> {
  const theirs = new NoteTree(workspace.repo, tip);
  return updateNotes(workspace, { message: "Merge the notes of a range" }, async (draft) => {
    for (const commit of commits) {
      const { note, problem } = (await theirs.read(commit)) ?? {};
      if (problem) workspace.report.warn(unreadableNote(commit, problem));
      if (!note) continue;
      const unlinked = { ...note, carried_to: undefined, provenance: { operation: note.provenance.operation } };
      if ((await draft.add(unlinked)) === "refused") workspace.report.warn(`the note on ${commit} cannot be extended`);
    }
    return draft.changed;
  });
}

export async function commitsInRange(repo: Repository, range: string): Promise<string[]> {
  const [, from, to] = /^(.*?[^.])\.\.([^.].*)?$/.exec(range) ?? [];
  if (!from) throw inputError("usage", `"${range}" is not a range`, "Write it as A..B, such as main..FETCH_HEAD.");
  const ends = await Promise.all([from, to ?? "HEAD"].map((end) => resolveCommit(repo, end)));
  return repo.git.list(["rev-list", ends.join(".."), "--"], "\n");
}
