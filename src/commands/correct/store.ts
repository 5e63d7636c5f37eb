import { PENDING } from "../../notes/catalog.ts";
import { correctRegion } from "../../notes/corrections.ts";
import { storable } from "../../notes/draft.ts";
import type { Correction, Note, Region } from "../../notes/format.ts";
import { mergeNotes } from "../../notes/merge.ts";
import { dropPending, listPending, savePending } from "../../notes/pending.ts";
import { addNotes } from "../../notes/store.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { failure } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";

interface Addition {
  readonly scored: ScoredNote;
  readonly correction: Correction;
}

/** A note that came from a commit's trailers is stored whole, since a message has no room for a correction. */
export async function storeCorrections(workspace: Workspace, additions: readonly Addition[]): Promise<void> {
  const { repo, report } = workspace;
  const corrected = (note: Note, region: Region, { correction }: Addition): Note =>
    mergeNotes(note, { ...note, regions: [{ ...region, corrections: [correction] }] });

  const stored = additions.filter(({ scored }) => scored.commit !== PENDING);
  const notes = stored.map((addition) => corrected(addition.scored.note, addition.scored.region, addition));
  if (notes.length > 0) await addNotes(workspace, notes, { message: "Correct a note" });

  for (const addition of additions.filter(({ scored }) => scored.commit === PENDING)) {
    const pending = listPending(repo, report).find(({ note }) => note.regions[0]?.id === addition.scored.region.id);
    if (!pending) throw failure("notes_busy", "the pending note has just been attached", "Run the command again.");
    const note = corrected(pending.note, pending.note.regions[0] as Region, addition);
    storable(note);
    // A retired pending note is deleted: no other clone has it, and its code may never be committed.
    if (note.regions.every((region) => correctRegion(region).retired)) dropPending(repo, pending);
    else savePending(repo, { ...pending, note });
  }
}
