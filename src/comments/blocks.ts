/** Groups a file's comments into blocks, and finds the code that each block is about. It does no I/O. */

import { CLOSING_LINE, CONTINUING_LINE } from "../languages/patterns.ts";
import { lineIndex, type OffsetRange } from "../syntax/lines.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";

/** Plain data, so that it can be cached. */
export interface Block {
  readonly lines: LineRange;
  /** Without comment markers, and with one line for each of `lines`. */
  readonly text: string;
  /** `beside` follows code on its line. `doc` documents a unit, and `header` the whole file. */
  readonly position: "above" | "beside" | "doc" | "header";
  /** The code that it is about. Undefined if it stands alone, as at the end of a function. */
  readonly subject: LineRange | undefined;
}

const OPENER = /^\s*(?:\/\*+!?|\/\/+!?|#+:?|<!--|--+|=begin|[a-zA-Z]{0,2}(?:"""|'''))/;
const CLOSER = /(?:\*+\/|-->|^=end|"""|''')\s*$/;
const LINE_MARKER = /^(?:\/\/[/!]?|#|--)/;
/** Each of these is a block of its own, since it marks an exact line. */
const RANGE_MARK = /LINT\.(?:IfChange|ThenChange)/;

export function stripMarkers(comment: string): string {
  const lines = comment.replace(CLOSER, "").replace(OPENER, "").split("\n");
  const hasStars = comment.trimStart().startsWith("/*");
  return lines.map((line) => (hasStars ? line.replace(/^\s*\*+(?!\w)/, "") : line).trim()).join("\n");
}

/** `ranges` are the comments and docstrings of `text`, in order. */
export function groupComments(text: string, ranges: readonly OffsetRange[], units: readonly Unit[]): Block[] {
  const lineAt = lineIndex(text);
  const groups: { start: number; end: number; text: string; isBeside: boolean; style: string }[] = [];
  for (const range of ranges) {
    const comment = text.slice(range.start, range.end).trimEnd();
    const before = text.slice(text.lastIndexOf("\n", range.start - 1) + 1, range.start);
    const marker = LINE_MARKER.exec(comment)?.[0];
    const group = {
      start: lineAt(range.start),
      end: lineAt(range.start + comment.length - 1),
      text: stripMarkers(comment),
      isBeside: !/^\s*\{?$/.test(before),
      style: marker ? `${marker} ${before.length}` : "",
    };
    const last = groups.at(-1);
    const continues = last?.style && last.style === group.style && last.end + 1 === group.start && !group.isBeside;
    if (last && continues && !RANGE_MARK.test(comment) && !/LINT\.IfChange|LINT\.ThenChange\([^)]*\)/.test(last.text)) {
      last.end = group.end;
      last.text += `\n${group.text}`;
    } else groups.push(group);
  }

  const code: (string | undefined)[] = ["", ...text.split("\n")];
  for (const { start, end, isBeside } of groups) code.fill(undefined, isBeside ? start + 1 : start, end + 1);
  const firstCode = code.findIndex((line) => line?.trim());
  const documented = new Map(units.flatMap((unit) => (unit.docLines ? [[unit.docLines.end, unit] as const] : [])));
  return groups.map(({ start, end, text, isBeside }): Block => {
    const block = { lines: { start, end }, text };
    if (isBeside) return { ...block, position: "beside", subject: { start, end: findStatementEnd(code, start) } };
    const unit = documented.get(end);
    if (unit) return { ...block, position: "doc", subject: unit.lines };
    const subject = findParagraph(code, end + 1);
    const isHeader =
      end < firstCode && (code[end + 1] === "" || /^\s*(?:import|package|use|from)\b/.test(code[end + 1] ?? ""));
    if (isHeader) return { ...block, position: "header", subject: { start: 1, end: code.length - 1 } };
    return { ...block, position: "above", subject };
  });
}

/** A file's lines by number. A line that holds only a comment is undefined. */
export type CodeLines = readonly (string | undefined)[];

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The last line of the statement that starts at `start`, with its body, judged by indentation. */
export function findStatementEnd(code: CodeLines, start: number): number {
  const indent = indentOf(code[start] ?? "");
  let end = start;
  for (let at = start + 1; at < code.length; at++) {
    const line = code[at];
    if (!line?.trim() || (indent > 0 && /^(?:#|\w+:$)/.test(line))) continue;
    const continues = CONTINUING_LINE.test(line.trim()) || CLOSING_LINE.test(line.trim());
    if (indentOf(line) < indent || (indentOf(line) === indent && !continues)) break;
    end = at;
  }
  return end;
}

/** The statements below a comment, up to the next blank line or comment at their own depth. */
function findParagraph(code: CodeLines, below: number): LineRange | undefined {
  let start = below;
  while (start < code.length && code[start] === undefined) start++;
  // One blank line may part a comment from its code.
  if (code[start]?.trim() === "") start++;
  const first = code[start];
  if (!first?.trim() || CLOSING_LINE.test(first.trim())) return undefined;
  let end = findStatementEnd(code, start);
  while (code[end + 1]?.trim() && indentOf(code[end + 1] ?? "") === indentOf(first))
    end = findStatementEnd(code, end + 1);
  return { start, end };
}
