/**
 * Parsing is the main cost of following a unit, so we parse an excerpt: the paragraphs around one declaration, inside
 * the opening and closing lines of whatever encloses it. The cut goes by indentation alone and may be wrong, so whoever
 * parses an excerpt checks the result and falls back to the whole file.
 */

import { CLOSING_LINE, CONTINUING_LINE, UNNESTED_LINE } from "../../languages/patterns.ts";

interface Excerpt {
  readonly text: string;
  /** The declaration's line in `text`, counted from 1. */
  readonly line: number;
}

interface Line {
  readonly start: number;
  readonly end: number;
  readonly indent: number;
  /** Without the indentation. */
  readonly text: string;
}

const TAB_WIDTH = 4;
const MAX_HEAD_LINES = 12;

export function offsetsOfLine(text: string, line: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(line); at >= 0 && line !== ""; at = text.indexOf(line, at + line.length)) {
    if ((text[at - 1] ?? "\n") === "\n" && (text[at + line.length] ?? "\n") === "\n") offsets.push(at);
  }
  return offsets;
}

/** The lines that hold `word` and are indented like `model`: where units of that name would be declared. */
export function linesNaming(text: string, word: string, model: string): string[] {
  const { indent } = lineAt(model, 0);
  const lines: string[] = [];
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + word.length)) {
    if (/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) continue;
    const line = lineAt(text, text.lastIndexOf("\n", at) + 1);
    if (line.indent === indent && !UNNESTED_LINE.test(line.text)) lines.push(text.slice(line.start, line.end));
    at = line.end - word.length;
  }
  return lines;
}

export function excerptAround(text: string, offset: number): Excerpt {
  const declaration = lineAt(text, offset);
  const heads = headsAbove(text, declaration);
  const start = paragraphStart(text, declaration, heads.at(-1)?.end ?? -1);
  const end = paragraphEnd(text, declaration);
  const above = [...heads.map((head) => text.slice(head.start, head.end)), text.slice(start, offset)].join("\n");
  const closers = closersBelow(text, end, declaration.indent);
  return {
    text: [above + text.slice(offset, end), ...closers, ""].join("\n"),
    line: above.split("\n").length,
  };
}

/** The opening lines of each enclosing block, outermost first. */
function headsAbove(text: string, declaration: Line): { start: number; end: number }[] {
  const heads: { start: number; end: number }[] = [];
  let inner = declaration;
  for (let line = lineAbove(text, inner); line && inner.indent > 0; line = lineAbove(text, line)) {
    if (line.indent >= inner.indent || UNNESTED_LINE.test(line.text) || CONTINUING_LINE.test(line.text)) continue;
    heads.unshift({ start: line.start, end: headEnd(text, line, inner) });
    inner = line;
  }
  return heads;
}

/** A block's opening may wrap, or have its brace on the next line. Without `{` or `:`, it is one line. */
function headEnd(text: string, first: Line, inner: Line): number {
  let line: Line | undefined = first;
  for (let count = 0; line && line.start < inner.start && count < MAX_HEAD_LINES; count++) {
    if (/[{:]\s*(?:(?:\/[/*]|#).*)?$/.test(line.text) && !UNNESTED_LINE.test(line.text)) return line.end;
    line = lineBelow(text, line);
  }
  return first.end;
}

function paragraphStart(text: string, declaration: Line, headEnd: number): number {
  let top = declaration;
  let inComment = false;
  for (let line = lineAbove(text, top); line && line.start > headEnd; line = lineAbove(text, line)) {
    if (!inComment && line.end + 1 < top.start && top.indent <= declaration.indent) break;
    if (line.text.includes("/*")) inComment = false;
    else if (line.text.trimEnd().endsWith("*/")) inComment = true;
    top = line;
  }
  return top.start;
}

function paragraphEnd(text: string, declaration: Line): number {
  let last = declaration;
  let lastCode = declaration;
  for (let line = lineBelow(text, last); line; line = lineBelow(text, line)) {
    const isCode = !UNNESTED_LINE.test(line.text);
    if (isCode && line.indent < declaration.indent && CLOSING_LINE.test(line.text)) break;
    const startsAnother = isCode && line.indent <= declaration.indent && !CONTINUING_LINE.test(line.text);
    if (startsAnother && text.slice(lastCode.end, line.start).search(/\n[ \t]*\n/) >= 0) break;
    if (isCode) lastCode = line;
    last = line;
  }
  return lastCode.end;
}

function closersBelow(text: string, offset: number, innerIndent: number): string[] {
  const closers: string[] = [];
  let indent = innerIndent;
  for (let line = lineBelow(text, { end: offset }); line && indent > 0; line = lineBelow(text, line)) {
    if (line.indent >= indent || UNNESTED_LINE.test(line.text)) continue;
    if (!CLOSING_LINE.test(line.text)) break;
    closers.push(text.slice(line.start, line.end));
    indent = line.indent;
  }
  return closers;
}

function lineAt(text: string, start: number): Line {
  let indent = 0;
  let at = start;
  for (; text[at] === " " || text[at] === "\t"; at++) indent += text[at] === " " ? 1 : TAB_WIDTH;
  const newline = text.indexOf("\n", at);
  const end = newline < 0 ? text.length : newline;
  return { start, end, indent, text: text.slice(at, end) };
}

/** Skips blank lines, as does {@link lineBelow}. */
function lineAbove(text: string, from: Line): Line | undefined {
  for (let start = from.start; start > 1; ) {
    const line = lineAt(text, text.lastIndexOf("\n", start - 2) + 1);
    if (line.text !== "") return line;
    start = line.start;
  }
  return undefined;
}

function lineBelow(text: string, from: Pick<Line, "end">): Line | undefined {
  for (let end = from.end; end + 1 < text.length; ) {
    const line = lineAt(text, end + 1);
    if (line.text !== "") return line;
    end = line.end;
  }
  return undefined;
}
