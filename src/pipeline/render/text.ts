/** The `text` format, for language models: plain lines with no padding, wrapping, colour or empty field. */

import { shortCommit } from "../../support/words.ts";
import { type Block, flattenSpans, type Inline } from "./document.ts";
import { escapeControls } from "./escape.ts";

const INDENT = "  ";
/** `FILE:LINE`, `FILE:A-B` or `FILE::ANCHOR`. */
const PLACE = /^(.+?)(?::(\d+(?:-\d+)?)|::(.+))$/s;

/**
 * What the view left out is gathered in the last line. `subject` is the file that was asked about: once it has been
 * named, a place in it is given by its anchor or line alone.
 */
export function renderText(document: readonly Block[], subject?: string): string {
  const omissions: string[] = [];
  let isSubjectNamed = false;

  const shorten = (text: string): string => {
    const [, file, line, anchor] = PLACE.exec(text) ?? [];
    if (isSubjectNamed && file === subject) return anchor ?? `line ${line}`;
    isSubjectNamed ||= subject !== undefined && text.includes(subject);
    return text;
  };
  const write = (...cells: Inline[]): string =>
    cells
      .map((cell) => toPlainSpans(cell).map(shorten).join("").trim())
      .filter(Boolean)
      .join(INDENT);

  const renderBlock = (block: Block): string[] => {
    switch (block.kind) {
      case "heading":
        return hang(write(block.text, block.aside));
      case "paragraph":
        return hang(write(block.text));
      case "item":
        return [...hang(write(block.title, block.aside)), ...block.body.flatMap(renderBlock).map(indent)];
      case "field": {
        const [label, text] = [write(block.label).replace(/:$/, ""), write(block.text)];
        // A field with no label continues the one above it.
        return label && text ? hang(`${label}: ${text}`) : hang(text).map(indent);
      }
      case "rows":
        return groupByFile(block.rows).flatMap(([file, rows]) => [
          ...(file === undefined || (isSubjectNamed && file === subject) ? [] : [write(file)]),
          ...rows.flatMap((row) => hang(write(...row))).map((line) => (file === undefined ? line : indent(line))),
        ]);
      case "verbatim":
        return escapeControls(block.text)
          .split("\n")
          .map(block.syntax === "diff" ? String : indent);
      case "omission":
        omissions.push(write(block.text).replace(/\s+/g, " ").replace(/\.$/, ""));
        return [];
    }
  };
  const lines = document.flatMap(renderBlock);
  if (omissions.length > 0) lines.push(`Incomplete: ${omissions.join(". ")}.`);
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

type Row = readonly Inline[];

/** Rows that start with `FILE:LINE` are gathered under their file, if it has several. The others stay as they are. */
function groupByFile(rows: readonly Row[]): [file: string | undefined, rows: Row[]][] {
  const placed = rows.map((row) => {
    const [, file, line] = PLACE.exec(toPlainSpans(row[0]).join("")) ?? [];
    return { row, line, file: line === undefined ? undefined : file };
  });
  return [...Map.groupBy(placed, ({ file }, index) => file ?? index).values()].map((group) =>
    group.length === 1
      ? [undefined, group.map(({ row }) => row)]
      : [group[0]?.file, group.map(({ row, line }) => [line, ...row.slice(1)])],
  );
}

function toPlainSpans(inline: Inline): string[] {
  return flattenSpans(inline).map((span) => {
    if (typeof span === "string") return escapeControls(span);
    return escapeControls(span.style === "commit" ? shortCommit(span.text) : span.text);
  });
}

/** Later lines are indented, so that no quoted text can pass for a line of ours. */
function hang(text: string): string[] {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line, index) => (index === 0 ? line : indent(line.trim())));
}

function indent(line: string): string {
  return INDENT + line;
}
