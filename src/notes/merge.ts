import { compareText, isRecord, unique, uniqueBy } from "../support/collections.ts";
import { canonicalJson } from "../support/json.ts";
import { compareTimes, type Note, OPERATIONS, type Provenance, type Region } from "./format.ts";

/** Merges lose nothing, and give the same result in any order and when repeated. */

type Fields = Record<string, unknown>;

/** Keeps every value of a field that cannot be merged. */
const ALTERNATIVES = "merged_values";
const TEXT_SEPARATOR = "\n\n---\n\n";

/** Both notes must belong to the same commit. */
export function mergeNotes(a: Note, b: Note): Note {
  const removed = union(a.removed, b.removed);
  const dropped = new Set(removed);
  return mergeFields(a, b, {
    timestamp: [a.timestamp, b.timestamp].sort((x, y) => compareTimes(x, y) || compareText(x, y))[0],
    summary: joinTexts(a.summary, b.summary) ?? "",
    task: joinTexts(a.task, b.task),
    context_level: a.context_level === "enhanced" ? a.context_level : b.context_level,
    regions: mergeCopies([...a.regions, ...b.regions].filter(({ id }) => !dropped.has(id))),
    removed,
    cross_cutting: union(a.cross_cutting, b.cross_cutting),
    provenance: mergeProvenance(a.provenance, b.provenance),
    carried_to: union(a.carried_to, b.carried_to),
    patch_ids: union(a.patch_ids, b.patch_ids),
    forked_from: union(a.forked_from, b.forked_from),
  });
}

/** Merges at least one note. It works in halves, since each merge sorts all the regions of its result. */
export function mergeAll(notes: readonly Note[]): Note {
  const half = notes.length >> 1;
  return half === 0 ? (notes[0] as Note) : mergeNotes(mergeAll(notes.slice(0, half)), mergeAll(notes.slice(half)));
}

/** Whether merging `addition` would change nothing. Compared in merged form, since a merge also sorts. */
export function includesNote(note: Note, addition: Note): boolean {
  return canonicalJson(mergeNotes(note, addition)) === canonicalJson(mergeNotes(note, note));
}

/** What `--replace` stores: `replacement`, with the old regions listed so that no merge brings them back. */
export function replaceNote(old: Note | undefined, replacement: Note): Note {
  const kept = new Set(replacement.regions.map(({ id }) => id));
  const dropped = [...(old?.removed ?? []), ...(old?.regions.map(({ id }) => id) ?? [])].filter((id) => !kept.has(id));
  return { ...replacement, removed: union(replacement.removed, dropped), carried_to: old?.carried_to };
}

/** Merges two copies of one region, which can differ in corrections and provenance. */
export function mergeRegions(a: Region, b: Region): Region {
  return mergeFields(a, b, {
    provenance: mergeProvenance(a.provenance, b.provenance),
    corrections: union(a.corrections, b.corrections)?.sort((x, y) => compareTimes(x.timestamp, y.timestamp)),
  });
}

/** A single region is merged with itself, so that a later merge does not change its form. */
function mergeCopies(regions: readonly Region[]): Region[] {
  return [...Map.groupBy(regions, ({ id }) => id).values()]
    .map((copies) => copies.reduce(mergeRegions, copies[0] as Region))
    .sort((a, b) => compareTimes(a.timestamp, b.timestamp) || compareText(a.id, b.id));
}

function mergeProvenance(a: Provenance, b: Provenance): Provenance {
  const further = OPERATIONS.indexOf(a.operation) > OPERATIONS.indexOf(b.operation) ? a : b;
  return mergeFields(a, b, { operation: further.operation, derived_from: union(a.derived_from, b.derived_from) });
}

/** Uses the `merged` fields as given. If another field differs, one value wins and both are recorded. */
function mergeFields<T extends Fields>(a: T, b: T, merged: Partial<T>): T {
  const recorded = (side: Fields, key: string): unknown[] => {
    const all = side[ALTERNATIVES];
    return isRecord(all) && Object.hasOwn(all, key) ? [all[key]].flat() : [];
  };
  const fields: [string, unknown][] = [];
  const alternatives: [string, unknown[]][] = [];
  for (const key of unique([...Object.keys(a), ...Object.keys(b), ...Object.keys(merged)])) {
    if (key === ALTERNATIVES) continue;
    if (Object.hasOwn(merged, key)) {
      if (merged[key] !== undefined) fields.push([key, merged[key]]);
      continue;
    }
    const present = [a, b].flatMap((side) => (Object.hasOwn(side, key) && side[key] !== undefined ? [side[key]] : []));
    if (present.length === 0) continue;
    const values = union(
      [...recorded(a, key), ...recorded(b, key)],
      present.filter((value) => value !== null),
    ) ?? [null];
    fields.push([key, values.at(-1)]);
    if (values.length > 1) alternatives.push([key, values]);
  }
  if (alternatives.length > 0) fields.push([ALTERNATIVES, Object.fromEntries(alternatives)]);
  return Object.fromEntries(fields) as T;
}

/** Sorted, without repeats, and undefined rather than empty. */
function union<T>(a: readonly T[] | null | undefined, b: readonly T[] | null | undefined): T[] | undefined {
  const keyed = [...(a ?? []), ...(b ?? [])].map((item) => ({ item, key: canonicalJson(item) }));
  const sorted = uniqueBy(keyed, ({ key }) => key).sort((x, y) => compareText(x.key, y.key));
  return sorted.length > 0 ? sorted.map(({ item }) => item) : undefined;
}

function joinTexts(a: string | null | undefined, b: string | null | undefined): string | undefined {
  const parts = (text: string | null | undefined): string[] => (text ?? "").split(TEXT_SEPARATOR).filter(Boolean);
  return union(parts(a), parts(b))?.join(TEXT_SEPARATOR);
}
