/** Describes a text by what it shares with another. The result is small, but not the smallest. */

/** A string stands for itself, and two numbers for that stretch of the other text. */
export type Delta = readonly (string | readonly [start: number, end: number])[];

/** After a difference, the texts are taken to agree again where lines start with this many equal characters. */
const PROBE_LENGTH = 40;
const LONGEST_STRIDE = 4096;

export function applyDelta(base: string, delta: Delta): string {
  let text = "";
  for (const piece of delta) text += typeof piece === "string" ? piece : base.slice(piece[0], piece[1]);
  return text;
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

function countShared(text: string, at: number, base: string, from: number): number {
  const most = Math.min(text.length - at, base.length - from);
  let count = 0;
  for (let stride = LONGEST_STRIDE; stride > 0; stride >>= 2) {
    while (count + stride <= most && text.startsWith(base.slice(from + count, from + count + stride), at + count)) {
      count += stride;
    }
  }
  return count;
}

/** Reads a line of each in turn, so that the cost is that of the difference. */
function findAgreement(text: string, start: number, base: string, baseStart: number): [at: number, from: number] {
  const [seen, seenInBase] = [new Map<string, number>(), new Map<string, number>()];
  for (let [at, from] = [start, baseStart]; start < text.length && (at < text.length || from < base.length); ) {
    const [ours, theirs] = [text.slice(at, at + PROBE_LENGTH), base.slice(from, from + PROBE_LENGTH)];
    if (ours) seen.getOrInsert(ours, at);
    if (theirs) seenInBase.getOrInsert(theirs, from);
    const [found, foundInBase] = [seen.get(theirs), seenInBase.get(ours)];
    if (foundInBase !== undefined) return [at, foundInBase];
    if (found !== undefined) return [found, from];
    at = text.indexOf("\n", at) + 1 || text.length;
    from = base.indexOf("\n", from) + 1 || base.length;
  }
  return [text.length, base.length];
}
