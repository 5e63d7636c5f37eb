import { type Block, flattenSpans, type Inline } from "./document.ts";
import { escapeControls } from "./escape.ts";

/** It may hold balanced parentheses, and does not end with the punctuation of the sentence around it. */
const BARE_URL = /\b(https?:\/\/(?:[^\s<>"`\\()]|\([^\s<>"`\\()]*\))+(?<![.,;:!?'*\]…]))/;

export function renderMarkdown(document: readonly Block[]): string {
  const firstHeading = document.findIndex((block) => block.kind === "heading");
  const lines = document.flatMap((block, index) => {
    const previous = document[index - 1];
    const gap = previous && !(isListed(previous) && isListed(block)) ? [""] : [];
    return [...gap, ...renderBlock(block, index === firstHeading ? "##" : "###")];
  });
  return lines.map((line) => `${line}\n`).join("");
}

function isListed(block: Block): boolean {
  return block.kind === "item" || block.kind === "field" || block.kind === "rows";
}

function renderBlock(block: Block, headingMark: string): string[] {
  switch (block.kind) {
    case "heading":
      return [`${headingMark} ${renderTitle(block.text, block.aside)}`];
    case "paragraph":
    case "omission":
      return [inline(block.text)];
    case "item": {
      const body = block.body.flatMap((child) => {
        const lines = renderBlock(child, "####");
        return child.kind === "paragraph" ? [`- ${lines.join("")}`] : lines;
      });
      return [`- ${renderTitle(block.title, block.aside)}`, ...body.map((line) => `  ${line}`)];
    }
    case "field": {
      const label = flattenSpans(block.label).map((span) => (typeof span === "string" ? span : span.text));
      return [`- **${inline(label)}:** ${inline(block.text)}`];
    }
    case "rows":
      return block.rows.map((row) => `- ${row.map(inline).filter(Boolean).join(" · ")}`);
    case "verbatim": {
      const fence = fenceAround(block.text, 3);
      return [fence + (block.syntax ?? ""), ...escapeControls(block.text).split("\n"), fence];
    }
  }
}

function renderTitle(title: Inline, aside: Inline): string {
  const remark = inline(aside);
  return remark === "" ? inline(title) : `${inline(title)} (${remark})`;
}

/** Always one line, so that no text can start a block of its own. */
function inline(content: Inline): string {
  const parts = flattenSpans(content).map((span) => {
    const { text, style } = typeof span === "string" ? { text: span, style: undefined } : span;
    const flat = escapeControls(text).replace(/\s+/g, " ");
    if (flat.trim() === "") return flat;
    if (style === "code" || style === "commit") return codeSpan(flat);
    return style === "strong" || style === "bad" ? `**${escapeMarkup(flat.trim())}**` : escapeMarkup(flat);
  });
  return parts
    .join("")
    .trim()
    .replace(/^([-+=])/, "\\$1")
    .replace(/^(\d+)([.)] )/, "$1\\$2");
}

/** A URL is kept as it is, since an escape would become part of the link. One behind a link's label is only shown. */
function escapeMarkup(text: string): string {
  const parts = text.split(BARE_URL);
  return parts
    .map((part, index) => {
      if (index % 2 === 0) return escapeText(part);
      return parts[index - 1]?.endsWith("](") ? codeSpan(part) : `<${part}>`;
    })
    .join("");
}

function escapeText(text: string): string {
  return (
    text
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;")
      .replace(/[\\`*_[\]#|~$]/g, "\\$&")
      // A forge would notify whoever an @name belongs to.
      .replace(/(?<!\w)@(?=\w)/g, "@&#8203;")
  );
}

function codeSpan(text: string): string {
  const fence = fenceAround(text, 1);
  return fence.length === 1 ? `\`${text}\`` : `${fence} ${text} ${fence}`;
}

function fenceAround(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
