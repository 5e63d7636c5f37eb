/** Finds comments by their markers alone, for text that no grammar parses. It does no I/O. */

import { COMMENT_LINES } from "../languages/patterns.ts";
import type { OffsetRange } from "../syntax/lines.ts";

const C_BLOCKS = /\.(?:css|less|scss|jsonc|json5|proto|swift|scala|dart|gradle|sql|tf)$/;
const MARKUP = /\.(?:html?|xml|xaml|csproj|props|targets)$/;
const C_BLOCK = /(?<=^|\s)\/\*[\s\S]*?\*\//g;
const MARKUP_BLOCK = /<!--[\s\S]*?-->/g;

export function hasCommentMarkers(path: string): boolean {
  return C_BLOCKS.test(path) || MARKUP.test(path) || COMMENT_LINES.some(([paths]) => paths.test(path));
}

/** The comments of a file in a format without a grammar, such as YAML. */
export function findMarkedComments(path: string, text: string): OffsetRange[] {
  const marker = COMMENT_LINES.find(([paths]) => paths.test(path))?.[1];
  return withoutNested([
    ...(marker ? findLineComments(text, marker) : []),
    ...(C_BLOCKS.test(path) ? findAll(text, C_BLOCK) : []),
    ...(MARKUP.test(path) ? findAll(text, MARKUP_BLOCK) : []),
  ]);
}

/** The comments in the parts of `text` that were blanked out before parsing, such as `#else` branches and templates. */
export function findHiddenComments(text: string, parsed: string): OffsetRange[] {
  if (text === parsed) return [];
  const found = [...findLineComments(text, /^\/\//), ...findAll(text, C_BLOCK), ...findAll(text, MARKUP_BLOCK)];
  return found.filter(({ start, end }) => parsed.slice(start, end).trim() === "");
}

/** In order, without the ranges that start within an earlier one. */
export function withoutNested(ranges: readonly OffsetRange[]): OffsetRange[] {
  const kept: OffsetRange[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (range.start >= (kept.at(-1)?.end ?? 0)) kept.push(range);
  }
  return kept;
}

function findAll(text: string, pattern: RegExp): OffsetRange[] {
  return [...text.matchAll(pattern)].map(({ 0: match, index }) => ({ start: index, end: index + match.length }));
}

/** A marker counts at the start of a word that is outside quotes. */
function findLineComments(text: string, marker: RegExp): OffsetRange[] {
  const ranges: OffsetRange[] = [];
  for (const { 0: line, index } of text.matchAll(/[^\n]+/g)) {
    for (const token of line.matchAll(/"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|(?<!\S)(?:#|\/\/|--).?/g)) {
      if (!marker.test(token[0])) continue;
      ranges.push({ start: index + token.index, end: index + line.length });
      break;
    }
  }
  return ranges;
}
