import type { NotesDraft } from "../draft.ts";
import { type Note, OPERATIONS, type Provenance, type Region } from "../format.ts";

/**
 * A note and its carried copy link to each other by `carried_to` and `derived_from`, and are kept in sync. So a
 * teammate who has not seen the rewrite may write to either.
 */

/** The copy of `note` for a rewritten commit. With `only`, it has just those regions. */
export function copyNote(
  note: Note,
  commit: string,
  operation: Provenance["operation"],
  only?: readonly string[] | null,
): Note {
  const { carried_to: _, patch_ids: __, forked_from: ___, ...content } = note;
  const carried = ({ provenance, ...region }: Region): Region => ({
    ...region,
    provenance: {
      ...provenance,
      operation:
        OPERATIONS.indexOf(provenance.operation) > OPERATIONS.indexOf(operation) ? provenance.operation : operation,
      derived_from: provenance.derived_from ?? [note.commit],
    },
  });
  return {
    ...content,
    commit,
    regions: note.regions.filter(({ id }) => !only || only.includes(id)).map(carried) as Region[],
    provenance: { ...note.provenance, operation, derived_from: [note.commit] },
  };
}

/**
 * Propagates these commits' notes. Later copies get everything. Earlier ones get only corrections, so that a retired
 * constraint does not return when an old commit is cherry-picked or merged.
 */
export async function propagate(draft: NotesDraft, commits: Iterable<string>): Promise<void> {
  const queue = new Set(commits);
  await Promise.all([...queue].map((commit) => draft.read(commit)));
  for (const commit of queue) {
    queue.delete(commit);
    const { note } = (await draft.read(commit)) ?? {};
    for (const addition of note ? await additionsFrom(draft, note) : []) {
      if ((await draft.add(addition)) === "added") queue.add(addition.commit);
    }
  }
}

/** A copy whose note was deleted stays deleted. */
async function additionsFrom(draft: NotesDraft, note: Note): Promise<Note[]> {
  const forward = (note.carried_to ?? []).map(async ({ commit, regions }) => {
    const copy = (await draft.read(commit))?.note;
    return copy && commit !== note.commit ? [copyNote(note, commit, copy.provenance.operation, regions)] : [];
  });
  const corrections = new Map(note.regions.flatMap((r) => (r.corrections?.length ? [[r.id, r.corrections]] : [])));
  const backward = (corrections.size > 0 ? (note.provenance.derived_from ?? []) : []).map(async (commit) => {
    const source = (await draft.read(commit))?.note;
    if (!source) return [];
    return [{ ...source, regions: source.regions.map((r) => ({ ...r, corrections: corrections.get(r.id) })) }];
  });
  return (await Promise.all([...forward, ...backward])).flat();
}
