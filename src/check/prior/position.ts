/** Finds where the lines of an old hunk are in a later version of the file, from their text alone. */

import type { LineRange } from "../../syntax/unit.ts";
import { CONTEXT_LINES } from "../hunks.ts";
import type { PatchHunk } from "./patches.ts";

/** A line that occurs more often than this says nothing about a position. */
const MAX_OCCURRENCES = 8;
/** What the lines that agree on a position must weigh. A unique line just outside the change weighs 0.5. */
const MIN_EVIDENCE = 0.2;

/**
 * Returns a function that gives the present place of each run of changed lines in a hunk, leaving out those that are
 * gone. Each line in or near a run votes for the offsets at which the text has it, the rarer and nearer the more.
 */
export function indexPositions(text: readonly string[]): (hunk: PatchHunk) => LineRange[] {
  const occurrences = Map.groupBy(text.keys(), (index) => squeeze(text[index] ?? ""));
  return (lines) => {
    const written = lines.filter((line) => line[0] !== "-").map((line) => squeeze(line.slice(1)));
    const found = written.map((line) => (/\w/.test(line) ? (occurrences.get(line) ?? []) : []));
    // The commit deleted or emptied the file.
    if (written.length === 0) return [{ start: 1, end: text.length }];
    return listRuns(lines).flatMap(({ first, last }) => {
      const votes = new Map<number, number>();
      for (let at = Math.max(0, first - CONTEXT_LINES); at <= last + CONTEXT_LINES; at++) {
        const places = found[at] ?? [];
        const weight = 1 / places.length / (1 + Math.max(0, first - at, at - last));
        if (places.length > MAX_OCCURRENCES) continue;
        for (const place of places) votes.set(place - at, (votes.get(place - at) ?? 0) + weight);
      }
      const best = votes.values().reduce((most, weight) => Math.max(most, weight), MIN_EVIDENCE);
      // Lines that were inserted or removed since then split the votes between offsets.
      const offsets = [...votes].filter(([, weight]) => weight >= Math.max(MIN_EVIDENCE, best * 0.75));
      return offsets.map(([offset]) => ({ start: first + offset + 1, end: last + offset + 1 }));
    });
  };
}

/** Counted from 0 on the new side of the hunk. A run that only removes lines ends one before it starts. */
function listRuns(lines: readonly string[]): { first: number; last: number }[] {
  const signs = lines.map((line) => line[0]).join("");
  let removed = 0;
  return [...signs.matchAll(/(?=[-+])(-*)(\+*)/g)].map(({ index, 1: minus = "", 2: plus = "" }) => {
    const first = index - removed;
    removed += minus.length;
    return { first, last: first + plus.length - 1 };
  });
}

function squeeze(line: string): string {
  return line.replace(/[\s,;]+/g, "").replaceAll("'", '"');
}
