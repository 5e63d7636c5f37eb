import { diffArrays } from "diff";
import { countWhile } from "../../syntax/lines.ts";

/** Indexes into the newer and the older sequence, each from `start` up to but not including `end`. */
export interface Gap {
  readonly newer: { readonly start: number; readonly end: number };
  readonly older: { readonly start: number; readonly end: number };
}

/** A diff costs the square of its edits, so longer sequences are first cut at the items that both have exactly once. */
const MAX_EDITS = 200;

/** For each item of `newer`, its index in `older`, or -1 if it is new. The indexes rise. */
export function align(newer: readonly string[], older: readonly string[]): number[] {
  const origins = newer.map(() => -1);
  const pending: [number, number, number, number][] = [[0, newer.length, 0, older.length]];
  for (let part = pending.pop(); part; part = pending.pop()) {
    let [start, end, oldStart, oldEnd] = part;
    while (start < end && oldStart < oldEnd && newer[start] === older[oldStart]) origins[start++] = oldStart++;
    while (start < end && oldStart < oldEnd && newer[end - 1] === older[oldEnd - 1]) origins[--end] = --oldEnd;
    if (start === end || oldStart === oldEnd) continue;

    const [ours, theirs] = [newer.slice(start, end), older.slice(oldStart, oldEnd)];
    const anchors = ours.length + theirs.length > MAX_EDITS ? findAnchors(ours, theirs) : [];
    let [at, oldAt] = [start, oldStart];
    for (const [index, oldIndex] of anchors) {
      pending.push([at, start + index, oldAt, oldStart + oldIndex]);
      origins[start + index] = oldStart + oldIndex;
      [at, oldAt] = [start + index + 1, oldStart + oldIndex + 1];
    }
    if (anchors.length > 0) {
      pending.push([at, end, oldAt, oldEnd]);
      continue;
    }
    for (const { added, removed, count } of diffArrays(theirs, ours, { maxEditLength: MAX_EDITS }) ?? []) {
      for (let step = 0; step < count && !added && !removed; step++) origins[at + step] = oldAt + step;
      if (!removed) at += count;
      if (!added) oldAt += count;
    }
  }
  return origins;
}

/** The places where the two sequences differ. */
export function findGaps(origins: readonly number[], olderLength: number): Gap[] {
  const gaps: Gap[] = [];
  let [start, oldStart] = [0, 0];
  for (let index = 0; index <= origins.length; index++) {
    const origin = origins[index] ?? olderLength;
    if (origin < 0) continue;
    if (index > start || origin > oldStart) {
      gaps.push({ newer: { start, end: index }, older: { start: oldStart, end: origin } });
    }
    start = index + 1;
    oldStart = origin + 1;
  }
  return gaps;
}

/** The longest run, in the same order on both sides, of the items that each side has once. */
function findAnchors(newer: readonly string[], older: readonly string[]): [number, number][] {
  const indexUnique = (items: readonly string[]): Map<string, number> => {
    const indexes = new Map<string, number>();
    for (const [index, item] of items.entries()) indexes.set(item, indexes.has(item) ? -1 : index);
    return indexes;
  };
  interface Link {
    readonly pair: [number, number];
    readonly previous: Link | undefined;
  }
  const theirs = indexUnique(older);
  const ends: Link[] = [];
  for (const [item, index] of indexUnique(newer)) {
    const oldIndex = theirs.get(item) ?? -1;
    if (index < 0 || oldIndex < 0) continue;
    const length = countWhile(ends, ({ pair }) => pair[1] < oldIndex);
    ends[length] = { pair: [index, oldIndex], previous: ends[length - 1] };
  }
  const anchors: [number, number][] = [];
  for (let link = ends.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.reverse();
}
