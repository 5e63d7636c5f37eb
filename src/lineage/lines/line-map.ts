import { diffArrays } from "diff";
import type { LineRange } from "../../syntax/unit.ts";

/** Past this many changed lines a diff gets slow, and the two texts have little left in common. */
const MAX_EDITS = 4000;

/** For each line of `after`, from 0, its number in `before`; 0 for a line that is new. */
export function lineOrigins(before: string, after: string): number[] {
  const lines = after.split("\n");
  if (before === after) return lines.map((_, index) => index + 1);
  const parts = diffArrays(before.split("\n"), lines, { maxEditLength: MAX_EDITS });
  if (!parts) return lines.map(() => 0);
  const origins: number[] = [];
  let line = 1;
  for (const { added, removed, count } of parts) {
    for (let step = 0; step < count && !removed; step++) origins.push(added ? 0 : line + step);
    if (!added) line += count;
  }
  return origins;
}

/** Where a range of `before` is in `after`, with whatever replaced its lines. Undefined if it was deleted. */
export function followLines(before: string, after: string, range: LineRange): LineRange | undefined {
  return followOrigins(lineOrigins(before, after), range);
}

/** The same, from the {@link lineOrigins} of the two texts. */
export function followOrigins(origins: readonly number[], { start, end }: LineRange): LineRange | undefined {
  const within = (origin: number): boolean => origin >= start && origin <= end;
  let first = origins.findIndex(within);
  let last = origins.findLastIndex(within);
  if (first < 0 || origins[first] !== start)
    first = origins.findLastIndex((origin) => origin > 0 && origin < start) + 1;
  if (last < 0 || origins[last] !== end) {
    const next = origins.findIndex((origin) => origin > end);
    last = (next < 0 ? origins.length : next) - 1;
  }
  return first <= last ? { start: first + 1, end: last + 1 } : undefined;
}
