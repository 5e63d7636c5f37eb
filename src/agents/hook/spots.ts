/** Finds the lines that a touch concerns, both in the file as it is and in its committed version. It does no I/O. */

import { lineOrigins } from "../../lineage/lines/line-map.ts";
import type { LineRange } from "../../syntax/unit.ts";
import type { Touch } from "./touches.ts";

/** Lines that were read, or one run of changed lines. */
export interface Spot {
  readonly present: LineRange;
  /** Empty, with its end before its start, if none of them is committed. */
  readonly committed: LineRange;
}

export interface Spots {
  readonly spots: readonly Spot[];
  /** For each present line, from 0, its committed number; 0 for a new line. */
  readonly origins: readonly number[];
}

/** Both texts end their lines with LF alone. */
export function findSpots({ kind, lines }: Touch, committed: string, present: string): Spots {
  const origins = lineOrigins(committed, present);
  const lineCount = present.replace(/\n$/, "").split("\n").length;
  if (kind === "edit") return { origins, spots: findChanges(origins, committed.split("\n").length, lineCount) };
  const read = lines ?? { start: 1, end: lineCount };
  const kept = origins.slice(read.start - 1, read.end).filter(Boolean);
  return { origins, spots: [{ present: read, committed: { start: kept[0] ?? 1, end: kept.at(-1) ?? 0 } }] };
}

/** A pure insertion or deletion concerns the lines on both sides of it. */
function findChanges(origins: readonly number[], committedCount: number, lineCount: number): Spot[] {
  const between = (before: number, after: number): LineRange =>
    after - before > 1 ? { start: before + 1, end: after - 1 } : { start: Math.max(1, before), end: after };
  const spots: Spot[] = [];
  let previous = { line: 0, origin: 0 };
  for (const [index, origin] of [...origins, committedCount + 1].entries()) {
    if (origin === 0) continue;
    const line = index + 1;
    if (line > previous.line + 1 || origin > previous.origin + 1) {
      const { start, end } = between(previous.line, line);
      const present = { start: Math.min(start, lineCount), end: Math.min(end, lineCount) };
      spots.push({ present, committed: between(previous.origin, origin) });
    }
    previous = { line, origin };
  }
  return spots;
}
