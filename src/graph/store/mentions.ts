/** Finds the words of a file that may name a unit, where no site can be made of them, and stores them as one text. */

import type { UnparsedKind } from "../../languages/unparsed.ts";
import { memoize } from "../../support/lazy.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Extraction } from "../../syntax/facts/extraction.ts";
import { MODULE_UNIT } from "../../syntax/facts/index.ts";
import { lineIndex } from "../../syntax/lines.ts";
import type { SyntaxNode, SyntaxTree } from "../../syntax/tree.ts";
import { formatMention, isCompound, type MentionKind, WORD } from "../mentions.ts";

/** A larger file of data is not a hand-written configuration. */
const MAX_DATA_LENGTH = 128 * 1024;
const STRING_TEXT = /^(?!.*_(?:start|end|encoding|delimiter)$).*(?:string|heredoc|nowdoc)/;
const IMPORT = /^(?:import|export_statement|preproc_include)/;
/** Tags, the names of attributes, styles, comments, and text with no sign of a template's expression. */
const PLAIN_MARKUP =
  /<style\b.*?<\/style>|<!--(?!\s*ko\b).*?-->|<\/?[a-z][a-z\d-]*(?=[\s/>])|\s(?:class|style|type|lang|rel|d)="[^"{<@$]*"|\s[\w:.-]+=(?=["'])|(?<=[\w"'/]>)[^<>{}%(=@$]*(?=<)/gs;
/** The expressions of a template within a string: `{{ total }}`, `(click)="save()"`, `*ngIf="ready"`. */
const BINDING = /(?<=\{\{)[^{}]+(?=\}\})|(?<=\s(?:[*([:@]|v-)[\w.:()[\]-]+=")[^"]+/g;
/** The fixed start of a name that is put together: `"on" + kind`, `'on' . $kind`, `"on_#{kind}"`, `"on_%s"`. */
const NAME_PREFIX = /(?<=["'`])\w{2,}(?=["']\s*(?:\+|\.\s*\$)|#?\{|\$|%[sv])/y;

const isStringType = memoize((type: string): boolean => STRING_TEXT.test(type));

class MentionList {
  readonly #entries = new Map<string, string>();
  readonly #lineOf;

  constructor(
    private readonly text: string,
    private readonly unitAt: (offset: number) => number = () => MODULE_UNIT,
  ) {
    this.#lineOf = lineIndex(text);
  }

  /** Of a `text`, only the words that are written like names count. Each unit's first mention of a word is enough. */
  add(kind: MentionKind, start = 0, end = this.text.length): this {
    const part = this.text.slice(start, end);
    let unit: number | undefined;
    // `matchAll` would copy the expression for every string.
    for (let match = WORD.exec(part); match; match = WORD.exec(part)) {
      if (kind === "text" && !isWrittenAsName(part, match[0], match.index)) continue;
      unit ??= this.unitAt(start);
      this.addWord(match[0], kind, unit, start + match.index);
    }
    return this;
  }

  addWord(word: string, kind: MentionKind, unit: number, offset: number): void {
    const key = `${word} ${unit}`;
    if (!this.#entries.has(key)) this.#entries.set(key, formatMention(word, kind, unit, this.#lineOf(offset)));
  }

  toString(): string {
    return [...this.#entries.values()].join("");
  }
}

/** False for a word of a sentence, a path or a hyphenated phrase. */
function isWrittenAsName(text: string, word: string, index: number): boolean {
  const [before, after] = [text.charAt(index - 1), text.charAt(index + word.length)];
  if (word.length < 2 || before === "/" || after === "/" || before === "-") return false;
  if (after === "(" || isCompound(word)) return true;
  return after !== "-" && (before !== " " || /[:={|]/.test(text.charAt(index - 2)));
}

export function listSkippedMentions(text: string): string {
  return new MentionList(text).add("skipped").toString();
}

export function listUnparsedMentions(kind: UnparsedKind, text: string): string {
  if (kind === "data") return text.length > MAX_DATA_LENGTH ? "" : new MentionList(text).add("text").toString();
  const code = kind === "code" ? text : text.replace(PLAIN_MARKUP, (plain) => plain.replace(/.+/g, " "));
  return new MentionList(code).add("code").toString();
}

/** The words in strings, in what the parser could not read, and in what was hidden from it to make `parsed`. */
export function listSourceMentions(text: string, parsed: string, tree: SyntaxTree, file: Extraction): string {
  const list = new MentionList(text, (offset) => file.callerAt(offset));
  for (const { start, end } of tree.errors) {
    if (start < end) list.add("code", start, end);
  }
  for (const node of tree.nodes) {
    if (!node.named || !isStringType(node.type) || node.children.some(({ type }) => type !== "escape_sequence"))
      continue;
    if (!mayNameCode(node, file)) continue;
    list.add("text", node.start, node.end);
    for (const word of listBuiltNames(text, node.start, file))
      list.addWord(word, "text", file.callerAt(node.start), node.start);
    for (const { 0: binding, index } of /\{\{|="/.test(node.text) ? node.text.matchAll(BINDING) : [])
      for (const word of binding.match(WORD) ?? [])
        list.addWord(word, "text", file.callerAt(node.start), node.start + index);
  }
  for (const { 0: word, index } of parsed === text ? [] : text.matchAll(WORD)) {
    if (!parsed.startsWith(word, index)) list.addWord(word, "text", file.callerAt(index), index);
  }
  for (const { glob, offset } of file.loadedFiles) list.addWord(`/${glob}`, "files", file.callerAt(offset), offset);
  return list.toString();
}

/** The file's functions that a string at this offset may name, once the program has added to it. */
function listBuiltNames(text: string, offset: number, { declarations }: Extraction): string[] {
  NAME_PREFIX.lastIndex = offset;
  const prefix = NAME_PREFIX.exec(text)?.[0];
  if (!prefix) return [];
  const pattern = new RegExp(`^${prefix}${prefix.endsWith("_") ? "\\w" : "[A-Z_]"}\\w*`);
  return declarations
    .filter(({ unit }) => unit.type === "function" || unit.type === "method")
    .flatMap(({ unit }) => pattern.exec(bareName(unit.name))?.[0] ?? []);
}

/** False for a test's title, a docstring and the path of an import. */
function mayNameCode({ parent: literal }: SyntaxNode, file: Extraction): boolean {
  const holder = literal?.parent?.type ?? "";
  const isStatement = holder === "expression_statement" && literal?.type === "string";
  return !isStatement && !IMPORT.test(holder) && file.unitAt(literal) === undefined;
}
