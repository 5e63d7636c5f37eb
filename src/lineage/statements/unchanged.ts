/** Finds a range in another version of its text without a parse, if it and the lines around it plainly did not change. */

import type { OffsetRange } from "../../syntax/lines.ts";
import { type Delta, findShift, inserts } from "../stored/delta.ts";

/** What it takes to follow a range through deltas, without reading any version. */
export interface Landmark {
  /** How far the lines around the range reach beyond it. */
  readonly above: number;
  readonly below: number;
  /** One of these lines, which the text has only once. */
  readonly line: string;
}

const MAX_CONTEXT_STEPS = 4;
const MAX_LANDMARKS_TRIED = 4;

/** Where the range starts in the `other` text. */
export function findUnchanged(text: string, other: string, range: OffsetRange): number | undefined {
  let { start, end } = range;
  for (let step = 0; step < MAX_CONTEXT_STEPS; step++) {
    ({ start, end } = widen(text, { start, end }));
    const passage = text.slice(start, end);
    if (step === 0) {
      if (other.startsWith(text.slice(0, end)) && (end < text.length || other === text)) return range.start;
      if (start > 0 && other.endsWith(text.slice(start))) return range.start + other.length - text.length;
    }
    const found = other.indexOf(passage);
    if (found < 0 || (end === text.length && !other.endsWith(passage))) return undefined;
    const isUnique = text.indexOf(passage) === start && !text.includes(passage, start + 1);
    if (isUnique && !other.includes(passage, found + 1)) return found + range.start - start;
  }
  return undefined;
}

export function findLandmark(text: string, range: OffsetRange): Landmark | undefined {
  const { start, end } = widen(text, range);
  const lines = text.slice(start, end).split("\n");
  const line = lines
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_LANDMARKS_TRIED)
    .find((each) => each !== "" && !text.includes(each, text.indexOf(each) + 1));
  return line === undefined ? undefined : { above: range.start - start, below: end - range.end, line };
}

/** What {@link findUnchanged} would say of the text that a delta makes, where the landmark holds too. Undefined proves nothing. */
export function passDelta(delta: Delta, range: OffsetRange, { above, below, line }: Landmark): number | undefined {
  const shift = findShift(delta, { start: range.start - above, end: range.end + below });
  return shift === undefined || inserts(delta, line) ? undefined : range.start + shift;
}

/** Adds the nearest line that is not blank on each side. The line below shows that a block ends where it did. */
function widen(text: string, { start, end }: OffsetRange): OffsetRange {
  let above = text.lastIndexOf("\n", start);
  while (above > 0 && text.charCodeAt(above) <= 32) above--;
  const below = /[^\n]*\s*[^\n]*\n?/y;
  below.lastIndex = end;
  below.test(text);
  return { start: above <= 0 ? 0 : text.lastIndexOf("\n", above) + 1, end: below.lastIndex };
}
