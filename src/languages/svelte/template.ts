import { maskNested, skipCode } from "../component/expressions.ts";
import { markupReader } from "../component/index.ts";
import type { Attribute, Element, Markup } from "../component/markup.ts";

/** The tag of the element that stands for a block. Blocks close in order, so one tag serves for all. */
const BLOCK = "#";

/** `items as item, index (key)`. */
function readEach(markup: Markup, block: Element, start: number, end: number): void {
  const outer = maskNested(markup.slice({ start, end }));
  const keyword = /\sas\s(?!.*\sas\s)/s.exec(outer) ?? /,/.exec(outer);
  const items = { start, end: keyword ? start + keyword.index : end };
  markup.addExpression(items);
  if (!keyword) return;
  const key = outer.indexOf("(", keyword.index);
  const pattern = { start: items.end + keyword[0].length, end: key < 0 ? end : start + key };
  markup.declare(block, pattern);
  if (keyword[0] !== "," && /^\s*[\w$]/.test(markup.slice(pattern))) block.items = items;
  if (key >= 0) markup.addExpression({ start: pattern.end + 1, end: start + outer.lastIndexOf(")") });
}

function readBlock(markup: Markup, keyword: string, at: number, start: number, end: number): void {
  const code = markup.slice({ start, end });
  const snippet = keyword === "#snippet" ? /^\s*([\w$]+)[^(]*/.exec(code) : null;
  // A snippet can be rendered before its declaration.
  if (snippet?.[1]) (markup.open.at(-1) ?? markup.createElement(BLOCK, 0)).variables.push(snippet[1]);
  const block = markup.createElement(BLOCK, at);
  markup.open.push(block);
  const result = keyword === "#await" ? /\s(?:then|catch)\b/.exec(maskNested(code)) : null;
  if (keyword === "#each") readEach(markup, block, start, end);
  else if (snippet) markup.declare(block, { start: start + snippet[0].length, end });
  else if (keyword === ":then" || keyword === ":catch") markup.declare(block, { start, end });
  else markup.addExpression({ start, end: result ? start + result.index : end });
  if (result) markup.declare(block, { start: start + result.index + result[0].length, end });
}

function readDirective(markup: Markup, element: Element, { name, start, value }: Attribute): void {
  const [, kind = "", subject = ""] = /^(\w+):([\w$.]+)(?:\||$)/.exec(name) ?? [];
  const isFunction = /^(?:use|transition|in|out|animate)$/.test(kind);
  // `bind:value` is short for `bind:value={value}`.
  if (isFunction || (!value && /^(?:bind|class|style)$/.test(kind)))
    markup.mention("name", start + kind.length + 1, subject);
  if (kind === "let" && value) markup.declare(element, { start: value.start + 1, end: value.end - 1 });
  else if (kind === "let") element.variables.push(subject);
}

export const readSvelte = markupReader({
  braces: "anywhere",
  readBraces(markup, at) {
    const [opening = "{", keyword = ""] = markup.match(/\{\s*(:else\s+if\b|[#:/]\w+|@(?=const)|@\w+)/y, at) ?? [];
    const start = at + opening.length;
    const end = skipCode(markup.text, start);
    if (/^[:/]/.test(keyword)) markup.close(BLOCK, at);
    if (/^[#:]/.test(keyword)) readBlock(markup, keyword, at, start, end);
    else if (!keyword.startsWith("/")) markup.addExpression({ start, end });
    return end + 1;
  },
  readTag(markup, element) {
    if (/^[A-Z]|\./.test(element.tag)) markup.mention("tag", element.start + 1, element.tag);
    for (const attribute of element.attributes) readDirective(markup, element, attribute);
    return element.tag === "template" && markup.attribute(element, "lang") === "pug";
  },
  readRawText(markup, element, content) {
    if (element.tag === "script") markup.addScriptElement(element, content, markup.open.length > 1);
    else if (element.tag === "template") markup.addWords(content);
  },
});
