import { posix } from "node:path";
import type { Mention, Role } from "../notes/catalog.ts";
import type { Note, Region } from "../notes/format.ts";
import { mergeRegions } from "../notes/merge.ts";
import { unique } from "../support/collections.ts";
import { locate, type Place, type Reference } from "./locate.ts";
import type { Query } from "./query.ts";
import { isWithin, type Scope } from "./scope.ts";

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

/** The paths under which notes may speak of a scope: its own, earlier ones, and the directories above. */
export async function pathsOf(
  query: Query,
  role: Role,
  { kind, path }: Pick<Scope, "kind" | "path">,
): Promise<string[]> {
  if (query.notebook.isEmpty) return [];
  if (kind !== "directory") return unique([...(await query.names.namesOf(path)), ...directoriesAbove(path)]);
  const candidates = (await query.notebook.files(role)).map(async (file) =>
    // A file that is no longer there may have moved here.
    isWithin(file, path) || !(await query.snapshot.kindOf(file)) ? [file] : [],
  );
  return unique([...(await Promise.all(candidates)).flat(), ...directoriesAbove(path)]);
}

/** The notes that mention any of these paths, found through the index and read in one batch. */
export async function fetchNotes(query: Query, role: Role, paths: readonly string[]): Promise<Note[]> {
  const mentions: Mention[] = (await Promise.all(paths.map((path) => query.notebook.mentions(role, path)))).flat();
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

export function placeAll(query: Query, regions: readonly Fetched[]): Promise<Placed[]> {
  return Promise.all(
    regions.map(async (fetched) => ({ ...fetched, place: await locate(query, referenceOf(fetched)) })),
  );
}

export function referenceOf({ commit, region }: Pick<Fetched, "commit" | "region">): Reference {
  const { file, ast_anchor, fingerprint, lines } = region;
  return { commit, file, anchor: ast_anchor?.name ?? "", signature: ast_anchor?.signature, fingerprint, lines };
}

function directoriesAbove(path: string): string[] {
  return path === "." ? [] : [posix.dirname(path), ...directoriesAbove(posix.dirname(path))];
}
