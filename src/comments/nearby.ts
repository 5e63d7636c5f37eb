/** Which comments explain a range of lines, judged by where they stand. It does no I/O. */

import { CLOSING_LINE } from "../languages/patterns.ts";
import { overlap } from "../source/scope.ts";
import type { LineRange } from "../syntax/unit.ts";
import { type Block, type CodeLines, indentOf } from "./blocks.ts";

/** From this closeness on, a comment explains the lines whatever its wording. */
export const ADJACENT = 0.5;
/** A comment that heads a run of statements explains this many lines of it. */
const PARAGRAPH_REACH = 6;
const ENCLOSING_HEADS = 2;

/** Rates each block from 0, which is unrelated, to 1, which is on the lines themselves. */
export function rateCloseness(text: string, blocks: readonly Block[], lines: LineRange): (block: Block) => number {
  const code: (string | undefined)[] = ["", ...text.split("\n")];
  for (const { lines, position } of blocks)
    code.fill(undefined, lines.start + (position === "beside" ? 1 : 0), lines.end + 1);
  const heads = findEnclosingHeads(code, lines.start);
  const opens = (head: number, block: Block): boolean => isFirstInside(code, text, head, block);

  return (block) => {
    const { subject, position } = block;
    if (overlap(block.lines, lines)) return 1;
    if (position === "header") return 0;
    if (subject?.start === lines.start) return 0.9;
    if (position !== "doc" && opens(lines.end, block)) return 0.8;
    if (!subject && block.lines.start === lines.end + 1) return 0.7;
    if (!subject || !overlap(subject, lines)) {
      return position === "above" && heads[0] !== undefined && block.lines.end < lines.start && opens(heads[0], block)
        ? 0.3
        : 0;
    }
    if (position === "doc") return 0.1;
    const depth = heads.indexOf(subject.start);
    const isNear = lines.start - subject.start <= PARAGRAPH_REACH;
    if (isNear) return depth > 0 ? 0.5 : 0.6;
    return depth === 0 ? 0.5 : depth > 0 && depth < ENCLOSING_HEADS ? 0.4 : 0.2;
  };
}

/** The first lines of the blocks around a line, innermost first. */
export function findEnclosingHeads(code: CodeLines, line: number): number[] {
  const heads: number[] = [];
  let indent = indentOf(code[line] ?? "");
  for (let at = line - 1; at > 0 && indent > 0; at--) {
    const text = code[at];
    // A head that spans several lines ends in a line such as `) {`, and starts further up.
    if (!text?.trim() || indentOf(text) >= indent || /^(?:#|\s*[)\]{])/.test(text)) continue;
    heads.push(at);
    indent = indentOf(text);
  }
  return heads;
}

/** Whether the comment is the first thing in the block that the statement at `head` opens. */
function isFirstInside(code: CodeLines, text: string, head: number, { lines, position }: Block): boolean {
  if (position === "beside" || lines.start <= head || lines.start > head + PARAGRAPH_REACH) return false;
  const between = code.slice(head, lines.start);
  const opener = between.findIndex((line) => line === undefined || /(?:[{:;]|\bthen|\bdo)\s*$/.test(line));
  if (between.length > 1 && opener !== between.length - 1) return false;
  const first = code[head] ?? "";
  if (/;\s*$/.test(between.at(-1) ?? "") || (CLOSING_LINE.test(first.trim()) && !/[{:]\s*$/.test(first))) return false;
  return /^\s*#\s*(?:if|el)/.test(first) || indentOf(text.split("\n", lines.start).at(-1) ?? "") > indentOf(first);
}
