/** Describes a text by what it shares with another. The result is small, but not the smallest. */

import type { OffsetRange } from "../../syntax/lines.ts";

/**
 * A string stands for itself, and two numbers for that stretch of the other text, its *base*. Each piece is whole lines,
 * and no stretch is used twice.
 */
export type Delta = readonly (string | readonly [start: number, end: number])[];

/** After a difference, the texts are taken to agree again where a line, and at least this many characters, are equal. */
const PROBE_LENGTH = 40;
const LONGEST_STRIDE = 4096;

export function applyDelta(base: string, delta: Delta): string {
  let text = "";
  for (const piece of delta) text += typeof piece === "string" ? piece : base.slice(piece[0], piece[1]);
  return text;
}

/** Whether a delta brings in a part of a line. If not, the text has that part at most as often as the base. */
export function inserts(delta: Delta, part: string): boolean {
  return delta.some((piece) => typeof piece === "string" && piece.includes(part));
}

/** How far a range of the base moves, if it is kept together with something on each side. */
export function findShift(delta: Delta, { start, end }: OffsetRange): number | undefined {
  let at = 0;
  for (const piece of delta) {
    if (typeof piece !== "string" && piece[0] < start && end < piece[1]) return at - piece[0];
    at += typeof piece === "string" ? piece.length : piece[1] - piece[0];
  }
  return undefined;
}

/** The lines of each text that a delta between them does not keep. */
export function splitDifference(base: string, text: string): { removed: string[]; added: string[] } {
  let [removed, added, from] = ["", "", 0];
  for (const piece of makeDelta(base, text)) {
    if (typeof piece === "string") added += piece;
    else [removed, from] = [removed + base.slice(from, piece[0]), piece[1]];
  }
  return { removed: (removed + base.slice(from)).split("\n"), added: added.split("\n") };
}

export function makeDelta(base: string, text: string): Delta {
  const delta: Delta[number][] = [];
  for (let [at, from] = [0, 0]; at < text.length; ) {
    const shared = countShared(text, at, base, from);
    if (shared > 0) delta.push([from, from + shared]);
    const start = at + shared;
    [at, from] = findAgreement(text, start, base, from + shared);
    if (at > start) delta.push(text.slice(start, at));
  }
  return delta;
}

/** The length of the whole lines that are the same from these offsets on. */
function countShared(text: string, at: number, base: string, from: number): number {
  const most = Math.min(text.length - at, base.length - from);
  let count = 0;
  for (let stride = LONGEST_STRIDE; stride > 0; stride >>= 2) {
    while (count + stride <= most && text.startsWith(base.slice(from + count, from + count + stride), at + count)) {
      count += stride;
    }
  }
  if (at + count === text.length && from + count === base.length) return count;
  return text.slice(at, at + count).lastIndexOf("\n") + 1;
}

/** Reads a line of each in turn, so that the cost is that of the difference. */
function findAgreement(text: string, start: number, base: string, baseStart: number): [at: number, from: number] {
  const [seen, seenInBase] = [new Map<string, number>(), new Map<string, number>()];
  for (let [at, from] = [start, baseStart]; start < text.length && (at < text.length || from < base.length); ) {
    const [end, baseEnd] = [text.indexOf("\n", at) + 1 || text.length, base.indexOf("\n", from) + 1 || base.length];
    const ours = text.slice(at, Math.max(end, at + PROBE_LENGTH));
    const theirs = base.slice(from, Math.max(baseEnd, from + PROBE_LENGTH));
    if (ours) seen.getOrInsert(ours, at);
    if (theirs) seenInBase.getOrInsert(theirs, from);
    const [found, foundInBase] = [seen.get(theirs), seenInBase.get(ours)];
    if (foundInBase !== undefined) return [at, foundInBase];
    if (found !== undefined) return [found, from];
    [at, from] = [end, baseEnd];
  }
  return [text.length, base.length];
}
