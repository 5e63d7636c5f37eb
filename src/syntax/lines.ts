/** How many of the sorted items pass a test that, once failed, fails for all later items. */
export function countWhile<T>(sorted: readonly T[], passes: (item: T) => boolean): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The line, counted from 1, of an offset in a text. */
export type LineOf = (offset: number) => number;

export function lineIndex(text: string): LineOf {
  const starts = [0];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
  return (offset) => countWhile(starts, (start) => start <= offset);
}

export interface OffsetRange {
  readonly start: number;
  readonly end: number;
}

/** Replaces the ranges with spaces, keeping every offset and line break. */
export function blankOut(text: string, ranges: readonly OffsetRange[]): string {
  let result = "";
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    if (start < result.length) continue;
    result += text.slice(result.length, start) + text.slice(start, end).replace(/[^\n]/g, " ");
  }
  return result + text.slice(result.length);
}

/** The distinct lines that are long enough to be evidence, without their indentation. */
export function significantLines(text: string, minLength = 10): Set<string> {
  const lines = text.split("\n").map((line) => line.trim());
  return new Set(lines.filter((line) => line.length >= minLength));
}
