import type { FileDiff } from "../lineage/files/diff.ts";
import type { LineRange } from "../syntax/unit.ts";
import type { Edit } from "./delta.ts";

/** Adjacent changed lines. A side with no lines ends one before it starts, at the place where the others would be. */
export type Hunk = Readonly<Record<"before" | "after", LineRange>>;

/** The unchanged lines that are kept on each side of a change, as in git's patches. */
export const CONTEXT_LINES = 3;

/** `lineOrigins` has the old number of each new line, or 0. */
export function findHunks({ before, after }: FileDiff, lineOrigins: readonly number[]): Hunk[] {
  const origins = lineOrigins.slice(0, after?.lineCount ?? 0);
  const oldCount = before?.lineCount ?? 0;
  const hunks: Hunk[] = [];
  let [oldLine, newLine] = [1, 1];
  for (const [index, origin] of [...origins.map((line) => (line > oldCount ? 0 : line)), oldCount + 1].entries()) {
    if (origin === 0) continue;
    if (origin > oldLine || index >= newLine) {
      hunks.push({ before: { start: oldLine, end: origin - 1 }, after: { start: newLine, end: index } });
    }
    [oldLine, newLine] = [origin + 1, index + 2];
  }
  return hunks;
}

/** The old lines from the first of the hunks to the last, with their context, and what just these hunks make of them. */
export function applyHunks(lines: Readonly<Record<keyof Hunk, readonly string[]>>, hunks: readonly Hunk[]): Edit {
  const start = (hunks[0]?.before.start ?? 1) - CONTEXT_LINES;
  const end = (hunks.at(-1)?.before.end ?? 0) + CONTEXT_LINES;
  const keptAfter = (index: number): string[] =>
    sliceLines(lines.before, {
      start: (hunks[index]?.before.end ?? start - 1) + 1,
      end: (hunks[index + 1]?.before.start ?? end + 1) - 1,
    });
  const rest = hunks.flatMap(({ after }, index) => [...sliceLines(lines.after, after), ...keptAfter(index)]);
  return { before: sliceLines(lines.before, { start, end }), after: [...keptAfter(-1), ...rest] };
}

export function isEmpty({ start, end }: LineRange): boolean {
  return end < start;
}

/** Whether at most `distance` lines lead from one range to the other. An empty range is near the lines on both sides. */
export function isNear(a: LineRange, b: LineRange, distance: number): boolean {
  const slack = distance + Number(isEmpty(a) || isEmpty(b));
  return a.start <= b.end + slack && b.start <= a.end + slack;
}

/** Whether changed lines are among `lines`, or, if there are none, were put between two of them. */
export function isInside(changed: LineRange, lines: LineRange): boolean {
  return changed.start <= lines.end && changed.end >= lines.start;
}

export function sliceLines(lines: readonly string[], { start, end }: LineRange): string[] {
  return lines.slice(Math.max(0, start - 1), Math.max(0, end));
}
