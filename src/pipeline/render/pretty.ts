import { type Block, flattenSpans, type Inline, type Style } from "./document.ts";
import { escapeControls } from "./escape.ts";

export interface Screen {
  readonly width: number;
  readonly color: boolean;
}

const INDENT = "  ";
const GAP = "  ";
const NARROWEST = 20;

const SGR: Record<Style, readonly [on: number, off: number]> = {
  strong: [1, 22],
  dim: [2, 22],
  code: [36, 39],
  commit: [33, 39],
  good: [32, 39],
  warn: [33, 39],
  bad: [31, 39],
};

export function renderPretty(document: readonly Block[], screen: Screen): string {
  return layOut(document, screen, true)
    .map((line) => `${line.trimEnd()}\n`)
    .join("");
}

function layOut(document: readonly Block[], screen: Screen, topLevel: boolean): string[] {
  const labels = document.flatMap((block) => (block.kind === "field" ? [paint(block.label, screen)] : []));
  const labelWidth = labels.reduce((widest, label) => Math.max(widest, Bun.stringWidth(label)), 0);
  return document.flatMap((block, index) => {
    const previous = document[index - 1];
    const gap = topLevel && previous && needsBlankLine(previous, block) ? [""] : [];
    return [...gap, ...renderBlock(block, screen, labelWidth)];
  });
}

function needsBlankLine(previous: Block, block: Block): boolean {
  if (block.kind === "heading") return true;
  if (previous.kind === "heading") return false;
  if (previous.kind === "item" && block.kind === "item") return previous.body.length + block.body.length > 0;
  return previous.kind !== "field" || block.kind !== "field";
}

function renderBlock(block: Block, screen: Screen, labelWidth: number): string[] {
  switch (block.kind) {
    case "heading":
      return titleLines(paint(block.text, screen, "strong"), paint(block.aside, screen, "dim"), screen.width);
    case "paragraph":
      return wrap(paint(block.text, screen), screen.width);
    case "omission":
      return wrap(paint(block.text, screen, "dim"), screen.width);
    case "item": {
      const body = layOut(block.body, { ...screen, width: screen.width - INDENT.length }, false);
      const title = titleLines(paint(block.title, screen), paint(block.aside, screen, "dim"), screen.width);
      return [...title, ...body.map((line) => INDENT + line)];
    }
    case "field":
      return hang(pad(paint(block.label, screen, "dim"), labelWidth) + GAP, paint(block.text, screen), screen.width);
    case "rows":
      return columnLines(block.rows, screen);
    case "verbatim":
      return escapeControls(block.text)
        .split("\n")
        .map((line) => (block.syntax === "diff" ? paint(line, screen, findDiffStyle(line)) : line));
  }
}

function findDiffStyle(line: string): Style | undefined {
  if (/^(?:diff |index |--- (?:"?a\/|\/dev)|\+\+\+ (?:"?b\/|\/dev))/.test(line)) return "dim";
  return ({ "@": "code", "+": "good", "-": "bad" } as const)[line.charAt(0)];
}

function titleLines(title: string, aside: string, width: number): string[] {
  const lines = wrap(title, width);
  if (aside === "") return lines;
  const last = lines.at(-1) ?? "";
  const room = width - Bun.stringWidth(aside);
  if (Bun.stringWidth(last + GAP) <= room) return [...lines.slice(0, -1), pad(last, room) + aside];
  return [...lines, ...hang(INDENT, aside, width)];
}

function columnLines(rows: readonly (readonly Inline[])[], screen: Screen): string[] {
  const painted = rows.map((row) => row.map((cell) => paint(cell, screen)));
  const widths: number[] = [];
  for (const row of painted) {
    row.slice(0, -1).forEach((cell, column) => {
      // One very long cell should not push every other row aside.
      const width = Bun.stringWidth(cell);
      widths[column] = Math.max(widths[column] ?? 0, width > screen.width / 2 ? 0 : width);
    });
  }
  const margin = widths.reduce((sum, width) => sum + width + GAP.length, 0);
  return painted.flatMap((row) => {
    const cells = row.slice(0, -1).map((cell, column) => pad(cell, widths[column] ?? 0) + GAP);
    const lead = INDENT + cells.join("");
    const last = row.at(-1) ?? "";
    const fits = Bun.stringWidth(lead + last) <= screen.width;
    const aligned = Bun.stringWidth(lead) <= INDENT.length + margin;
    // A name that is cut in two can be neither read nor copied.
    const spare = screen.width - INDENT.length - Math.max(...last.split(/\s/).map((word) => Bun.stringWidth(word)));
    const wrapsInPlace = aligned && margin <= spare && margin + NARROWEST < screen.width;
    if (fits || wrapsInPlace) return hang(lead, last, screen.width);
    const usual = Math.min(margin, screen.width / 2);
    const below = INDENT + (usual <= spare ? " ".repeat(usual) : INDENT);
    return [...hang(INDENT, cells.join("").trimEnd(), screen.width), ...(last ? hang(below, last, screen.width) : [])];
  });
}

/** Wraps `text` in the space to the right of `lead`. */
function hang(lead: string, text: string, width: number): string[] {
  const margin = Bun.stringWidth(lead);
  return wrap(text, width - margin).map((line, index) => (index === 0 ? lead : " ".repeat(margin)) + line);
}

function wrap(text: string, width: number): string[] {
  const room = Math.max(width, NARROWEST);
  // A line that fits keeps its own indentation.
  return text
    .split("\n")
    .flatMap((line) => (Bun.stringWidth(line) <= room ? [line] : Bun.wrapAnsi(line, room, { hard: true }).split("\n")));
}

function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
}

function paint(inline: Inline, { color }: Screen, plainStyle?: Style): string {
  const painted = flattenSpans(inline).map((span) => {
    const { text, style } = typeof span === "string" ? { text: span, style: plainStyle } : span;
    const safe = escapeControls(text).replaceAll("\t", "    ");
    return color && style ? safe.replace(/.+/g, (line) => `\x1b[${SGR[style][0]}m${line}\x1b[${SGR[style][1]}m`) : safe;
  });
  return painted.join("");
}
