import { contentId } from "../../support/json.ts";
import { dependencyId } from "../corrections.ts";
import type { NotesDraft } from "../draft.ts";
import { type Note, OPERATIONS, type Provenance, REGION_ID_LENGTH, type Region, type Successor } from "../format.ts";

/**
 * A note and its carried copy link to each other by `carried_to` and `derived_from`, and are kept in sync. So a
 * teammate who has not seen the rewrite may write to either.
 */

/** The new path for each path of a note that a rewrite has moved. */
export type Moves = Readonly<Record<string, string>>;

export function movePath(path: string, moves: Moves | null | undefined): string {
  return (moves && Object.hasOwn(moves, path) ? moves[path] : undefined) ?? path;
}

/** The copy of `note` for a rewritten commit. */
export function copyNote(
  note: Note,
  { commit, regions: only, moves }: Successor,
  operation: Provenance["operation"],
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
  const copy = {
    ...content,
    commit,
    regions: note.regions.filter(({ id }) => !only || only.includes(id)).map(carried) as Region[],
    provenance: { ...note.provenance, operation, derived_from: [note.commit] },
  };
  return moves ? moveNote(copy, moves) : copy;
}

/** A region never changes, so one with new paths is a new region that replaces the old. */
function moveNote(note: Note, moves: Moves): Note {
  const move = <T extends { file: string }>(place: T): T => ({ ...place, file: movePath(place.file, moves) });
  const regions = note.regions.map((region): Region => {
    const dependencies = region.semantic_dependencies ?? undefined;
    const claims = new Map(dependencies?.map((each) => [dependencyId(each), dependencyId(move(each))]));
    return {
      ...move(region),
      id: movedId(region.id, moves),
      semantic_dependencies: dependencies?.map(move),
      corrections: region.corrections?.map((correction) => {
        const target_value = claims.get(correction.target_value ?? "");
        return target_value ? { ...correction, target_value } : correction;
      }),
    };
  });
  return {
    ...note,
    regions,
    removed: [...note.regions.map(({ id }) => id), ...(note.removed ?? []).flatMap((id) => [id, movedId(id, moves)])],
    cross_cutting: note.cross_cutting?.map((concern) => ({ ...concern, regions: concern.regions.map(move) })),
  };
}

function movedId(id: string, moves: Moves): string {
  return contentId([id, moves], REGION_ID_LENGTH);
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
  const forward = (note.carried_to ?? []).map(async (successor) => {
    const copy = (await draft.read(successor.commit))?.note;
    return copy && copy.commit !== note.commit ? [copyNote(note, successor, copy.provenance.operation)] : [];
  });
  const corrections = new Map(note.regions.flatMap((r) => (r.corrections?.length ? [[r.id, r.corrections]] : [])));
  const backward = (corrections.size > 0 ? (note.provenance.derived_from ?? []) : []).map(async (commit) => {
    const source = (await draft.read(commit))?.note;
    if (!source) return [];
    return [{ ...source, regions: source.regions.map((r) => ({ ...r, corrections: corrections.get(r.id) })) }];
  });
  return (await Promise.all([...forward, ...backward])).flat();
}
