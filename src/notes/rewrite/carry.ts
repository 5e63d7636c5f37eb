/**
 * Keeps notes through rewrites. Hooks record each rewrite in the journal, and its note is then carried (copied).
 * Evidence is the hashes by which `repair` finds rewrites that no hook saw.
 */

import { shortCommit } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { NotesDraft } from "../draft.ts";
import type { Note } from "../format.ts";
import { type UpdateOptions, updateNotes } from "../store.ts";
import { copyNote, type Moves, propagate } from "./copies.ts";
import { readOwnPatches } from "./patches.ts";

/** The commit `to` replaced `from`, or copied its change. */
export interface Rewrite {
  readonly from: string;
  readonly to: string;
  readonly operation: "amend" | "squash";
  /** The ids of the regions to carry, if not all. */
  readonly regions?: readonly string[] | undefined;
  readonly moves?: Moves | undefined;
}

/** Turns a rewrite into those that say where each region of its note goes. */
type Divide = (note: Note, rewrite: Rewrite) => Promise<Rewrite[]>;

/** Copies each note to its new commit, and returns the rewrites that changed something. The old notes stay. */
export async function carryNotes(
  workspace: Workspace,
  rewrites: readonly Rewrite[],
  options: UpdateOptions,
): Promise<Rewrite[]> {
  if (rewrites.length === 0) return [];
  return updateNotes(workspace, options, (draft) => carryInDraft(workspace, draft, rewrites));
}

/** Carries notes through the rewrites that git reported, each region to the commit that brings its code. */
export async function carryReported(
  workspace: Workspace,
  draft: NotesDraft,
  rewrites: readonly Rewrite[],
): Promise<Rewrite[]> {
  if (rewrites.length === 0) return [];
  const [{ Versions }, { placeNote }] = await Promise.all([import("../match/versions.ts"), import("./place.ts")]);
  const notes = await Promise.all(rewrites.map(({ from }) => draft.read(from)));
  // One process makes the patches that placing asks for.
  await readOwnPatches(
    workspace,
    rewrites.flatMap(({ from, to }, index) => (notes[index] ? [from, to] : [])),
  );
  const versions = new Versions(workspace);
  return carryInDraft(workspace, draft, rewrites, (note, rewrite) => placeNote(versions, note, rewrite));
}

async function carryInDraft(
  workspace: Workspace,
  draft: NotesDraft,
  rewrites: readonly Rewrite[],
  divide: Divide = async (_, rewrite) => [rewrite],
): Promise<Rewrite[]> {
  await Promise.all(rewrites.flatMap(({ from, to }) => [draft.read(from), draft.read(to)]));
  const carried: Rewrite[] = [];
  // An unreadable note blocks further writes to its new commit, so it goes last.
  const unreadable: Rewrite[] = [];
  for (const rewrite of sortRewrites(rewrites)) {
    if (rewrite.operation === "squash") await storeTrailers(workspace, draft, rewrite.from);
    const { note, problem } = (await draft.read(rewrite.from)) ?? {};
    if (problem) unreadable.push(rewrite);
    for (const part of note && !problem ? await divide(note, rewrite) : []) {
      if (await carry(workspace, draft, part)) carried.push(part);
    }
  }
  await propagate(
    draft,
    carried.map(({ to }) => to),
  );
  for (const { from, to } of unreadable) {
    const entry = await draft.tree.find(from);
    if (entry) await draft.keepBoth(to, entry.blob);
  }
  return [...carried, ...unreadable.filter(({ to }) => draft.changed.includes(to))];
}

async function carry({ report }: Workspace, draft: NotesDraft, rewrite: Rewrite): Promise<boolean> {
  const { from, to, operation, regions, moves } = rewrite;
  const successor = { commit: to, ...(regions && { regions: [...regions] }), ...(moves && { moves }) };
  const { note } = (await draft.read(from)) ?? {};
  if (!note) return false;
  const outcome = await draft.add(copyNote(note, successor, operation));
  if (outcome === "refused") {
    const reason = (await draft.read(to))?.problem ? "cannot be read" : "would be larger than 1 MiB";
    report.warn(`the note on ${shortCommit(from)} stays there, since the note on ${shortCommit(to)} ${reason}`);
    return false;
  }
  await draft.add({ ...note, carried_to: [successor] });
  return outcome === "added";
}

/** A squash may drop a message, or apply its trailers to the other commits' units. */
async function storeTrailers(workspace: Workspace, draft: NotesDraft, commit: string): Promise<void> {
  const { readTrailerNote } = await import("../trailers.ts");
  const note = await readTrailerNote(workspace, commit, (await draft.read(commit))?.note);
  if (note) await draft.add(note);
}

/** Sorts so that a commit receives its notes before it passes them on. */
function sortRewrites(rewrites: readonly Rewrite[]): Rewrite[] {
  const into = Map.groupBy(rewrites, ({ to }) => to);
  const visited = new Set<Rewrite>();
  const visit = (rewrite: Rewrite): Rewrite[] => {
    if (visited.has(rewrite) || rewrite.from === rewrite.to) return [];
    visited.add(rewrite);
    return [...(into.get(rewrite.from) ?? []).flatMap(visit), rewrite];
  };
  return rewrites.flatMap(visit);
}
