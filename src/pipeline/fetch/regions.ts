import { locate, type Place, type Reach, type Reference } from "../../lineage/locate.ts";
import type { Note, Region } from "../../notes/format.ts";
import { mergeRegions } from "../../notes/merge.ts";
import { unique } from "../../support/collections.ts";
import type { Sources } from "../blame/names.ts";
import type { Query } from "../query.ts";

/** A region of a note that counts. */
export interface Fetched {
  readonly commit: string;
  readonly generation: number;
  readonly note: Note;
  readonly region: Region;
}

export interface Placed extends Fetched {
  readonly place: Place;
}

/** The notes that the index pointed to, read in one batch. */
export async function fetchNotes(query: Query, { mentions }: Pick<Sources, "mentions">): Promise<Note[]> {
  const notes = await Promise.all(
    unique(mentions.map(({ commit }) => commit))
      .sort()
      .map(query.notebook.read),
  );
  return notes.filter((note) => note !== undefined);
}

/** A region that a cherry-pick copied is in two notes. It counts once, on the later commit, with all its corrections. */
export async function regionsOf(
  query: Query,
  notes: readonly Note[],
  wanted: (region: Region) => boolean,
): Promise<Fetched[]> {
  const removed = new Set(notes.flatMap((note) => note.removed ?? []));
  const byId = new Map<string, Fetched>();
  for (const note of notes) {
    const generation = (await query.notebook.generationOf(note.commit)) ?? 0;
    for (const region of note.regions) {
      if (removed.has(region.id) || !wanted(region)) continue;
      const fetched = { commit: note.commit, generation, note, region };
      const copy = byId.get(region.id);
      const later = copy && copy.generation > generation ? copy : fetched;
      byId.set(region.id, copy ? { ...later, region: mergeRegions(copy.region, region) } : fetched);
    }
  }
  return [...byId.values()];
}

export function placeAll(query: Query, regions: readonly Fetched[], sources?: Sources): Promise<Placed[]> {
  const placed = regions.map(async (fetched) => {
    const reference = referenceOf(fetched);
    return { ...fetched, place: await locate(query, reference, reachFor(reference, sources)) };
  });
  return Promise.all(placed);
}

/** Of all the names in a scope's sources, only those known to lead into it are worth following from any age. */
export function reachFor({ file, anchor }: Pick<Reference, "file" | "anchor">, sources: Sources | undefined): Reach {
  return !sources || sources.wasNamed(file, anchor) ? "all" : "recent";
}

function referenceOf({ commit, region }: Pick<Fetched, "commit" | "region">): Reference {
  const { file, ast_anchor, fingerprint, lines } = region;
  return { commit, file, anchor: ast_anchor?.name ?? "", signature: ast_anchor?.signature, fingerprint, lines };
}
