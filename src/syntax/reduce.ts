/** Cuts a text down to the paragraphs that are wanted, so that a parse costs only as much as they do. */

import { countWhile, lineIndex, type OffsetRange } from "./lines.ts";
import { isComplete, splitParagraphs } from "./paragraphs.ts";
import type { LineRange } from "./unit.ts";

const CONDITIONAL_SECTION = /^#if.*((?:\n(?!#\s*(?:if|endif)).*)*)\n#endif/gm;
const LABEL = /^\w+:\n/;
const WORTH_REDUCING = 4000;
/** The unindented head of a type, up to the indentation of its first member. */
const TYPE_HEAD = /^(?:[a-z()]+ )*(?:class|impl|interface|trait|enum|object)\b[\s\S]*?[{:][ \t]*\n+([ \t]+)\S/m;

/** The paragraphs that are wanted, or without which the others might parse differently. */
export function keepParagraphs(text: string, isWanted: (lines: LineRange) => boolean): OffsetRange[] {
  if (text.length < WORTH_REDUCING) return [{ start: 0, end: text.length }];
  const lineOf = lineIndex(text);
  const kept: OffsetRange[] = [];
  let end = 0;
  const isNeeded = (piece: string): boolean =>
    end === 0 || isWanted({ start: lineOf(end), end: lineOf(end + piece.length) }) || !standsAlone(piece);
  for (const group of groupByLabels(splitParagraphs(text))) {
    const canGo = group.length > 1 && !isNeeded(group.join(""));
    for (const paragraph of group) {
      const stays = !canGo && isNeeded(paragraph);
      for (const [index, member] of (stays ? splitMembers(paragraph) : [paragraph]).entries()) {
        if (stays && (index === 0 || isNeeded(member))) kept.push({ start: end, end: end + member.length });
        end += member.length;
      }
    }
  }
  return kept;
}

/** An unindented label starts a paragraph in the middle of a function, whose parts stand alone only together. */
function groupByLabels(paragraphs: readonly string[]): string[][] {
  const groups: string[][] = [];
  for (const paragraph of paragraphs) {
    const last = groups.at(-1);
    if (last && LABEL.test(paragraph)) last.push(paragraph);
    else groups.push([paragraph]);
  }
  return groups;
}

/** A conditional section that opens and closes within a paragraph affects no other. */
function standsAlone(paragraph: string): boolean {
  return isComplete(paragraph.includes("#endif") ? paragraph.replace(CONDITIONAL_SECTION, "$1") : paragraph);
}

/** A large type is split before each member that follows a blank line. Joining the pieces gives the text back. */
function splitMembers(paragraph: string): string[] {
  const indent = paragraph.length > WORTH_REDUCING ? TYPE_HEAD.exec(paragraph)?.[1] : undefined;
  if (!indent) return [paragraph];
  const breaks = paragraph.matchAll(new RegExp(String.raw`\n[ \t]*\n(?=${indent}[^\s})\]])`, "g"));
  const starts = [0, ...breaks.map((match) => match.index + match[0].length)];
  return starts.map((start, index) => paragraph.slice(start, starts[index + 1]));
}

/** Turns an offset in the joined ranges into one in the text that they were taken from. */
export function mapOffsets(ranges: readonly OffsetRange[]): (offset: number) => number {
  let length = 0;
  const pieces = ranges.map(({ start, end }) => {
    length += end - start;
    return { start: length - (end - start), shift: end - length };
  });
  return (offset) => offset + (pieces[countWhile(pieces, ({ start }) => start <= offset) - 1]?.shift ?? 0);
}
