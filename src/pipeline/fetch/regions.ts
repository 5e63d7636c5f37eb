import type { Lineage } from "../../lineage/index.ts";
import type { Place, SearchDepth } from "../../lineage/place.ts";
import { PENDING } from "../../notes/catalog.ts";
import type { Note, Region } from "../../notes/format.ts";
import { mergeRegions } from "../../notes/merge.ts";
import type { NoteSource } from "../../notes/source/index.ts";

export interface FetchPorts {
  readonly notes: NoteSource;
  readonly lineage: Lineage;
}

/** One region of a stored note: what the note says about one piece of code. Users call this a note. */
export interface NoteRegion {
  readonly commit: string;
  /** Higher for a later commit, and 0 for one that is not reachable. */
  readonly generation: number;
  readonly note: Note;
  readonly region: Region;
}

export interface FetchedNote extends NoteRegion {
  readonly place: Place;
  readonly isReverted: boolean;
}

/** A region that a cherry-pick copied is in two notes. It counts once, on the later commit, with all its corrections. */
export async function selectRegions(
  notes: readonly Note[],
  isWanted: (region: Region) => boolean,
  ports: FetchPorts,
): Promise<NoteRegion[]> {
  const removed = new Set(notes.flatMap((note) => note.removed ?? []));
  const byId = new Map<string, NoteRegion>();
  for (const note of notes) {
    const generation = (await ports.notes.generationOf(note.commit)) ?? 0;
    for (const region of note.regions) {
      if (removed.has(region.id) || !isWanted(region)) continue;
      const found = { commit: note.commit, generation, note, region };
      const copy = byId.get(region.id);
      const later = copy && copy.generation > generation ? copy : found;
      byId.set(region.id, copy ? { ...later, region: mergeRegions(copy.region, region) } : found);
    }
  }
  return [...byId.values()];
}

/** Asks where each region's code is today, and whether its change was undone. */
export function fetchFacts(
  regions: readonly NoteRegion[],
  { notes, lineage }: FetchPorts,
  depthFor?: (file: string, anchor: string) => SearchDepth,
): Promise<FetchedNote[]> {
  const fetched = regions.map(async (each) => {
    const { file, ast_anchor, fingerprint, lines } = each.region;
    const anchor = ast_anchor?.name ?? "";
    const reference = {
      commit: committed(each.commit),
      file,
      anchor,
      signature: ast_anchor?.signature,
      fingerprint,
      lines,
    };
    const place = await lineage.locate(reference, depthFor?.(file, anchor));
    return { ...each, place, isReverted: await notes.isUndone(each.commit, each.region, place) };
  });
  return Promise.all(fetched);
}

/** Locates code that a note on `commit` points to. Unlike the code that it describes, that may be newer than the commit. */
export function locateLink(
  commit: string,
  { file, anchor }: { readonly file: string; readonly anchor: string },
  { lineage }: FetchPorts,
  depth?: SearchDepth,
): Promise<Place> {
  return lineage.locate({ commit: committed(commit), file, anchor, mayPostdateCommit: true }, depth);
}

function committed(commit: string): string | undefined {
  return commit === PENDING ? undefined : commit;
}
