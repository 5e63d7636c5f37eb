import type { OffsetRange } from "../../syntax/lines.ts";
import { skipCode } from "./expressions.ts";
import { type Element, Markup } from "./markup.ts";

/** What a framework adds to HTML. */
export interface Syntax {
  /** Reads what comes before the markup, and returns the offset after it. */
  readPreamble?(markup: MarkupReader): number;
  /** Reads what begins with the `{` at an offset, and returns the offset after it. */
  readBraces(markup: MarkupReader, at: number): number;
  /** Where braces hold code within a tag. */
  readonly braces: "nowhere" | "outside quotes" | "anywhere";
  /** Reads an opening tag. Returns true if the element's content is not markup. */
  readTag(markup: MarkupReader, element: Element): boolean;
  /** Reads the content of a script, a style or an element for which `readTag` returned true. */
  readRawText(markup: MarkupReader, element: Element, content: OffsetRange): void;
}

const VOID_TAG = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

/** Reads HTML leniently, and leaves the rest to a framework's syntax. */
export class MarkupReader extends Markup {
  constructor(
    text: string,
    private readonly syntax: Syntax,
  ) {
    super(text);
    this.#readContent(syntax.readPreamble?.(this) ?? 0);
    // A component that renders nothing still needs a unit that its tags can call.
    const end = this.scripts.at(-1)?.end;
    if (!this.template && end !== undefined && end + 3 <= text.length && !/\bexport\s+default\b/.test(text)) {
      const start = this.characters[end] === ";" ? end + 1 : end;
      this.template = { start, end: start + 2 };
    }
  }

  #readContent(from: number): void {
    let run: OffsetRange | undefined;
    for (let at = from; at < this.text.length; ) {
      const start = at;
      const isBlank = this.match(/\s|<!--/y, start) !== null;
      at = this.#readPiece(start);
      if (this.sections.at(-1)?.start === start) run = undefined;
      else if (!isBlank) run = { start: run?.start ?? start, end: at };
      if (run && run.end - run.start > (this.template ? this.template.end - this.template.start : 1))
        this.template = run;
    }
  }

  /** Reads the braces at an offset as one expression that may hold markup, and returns the offset after them. */
  readExpressionWithMarkup(at: number): number {
    const nested: OffsetRange[] = [];
    const outer = this.separator;
    this.separator = ",";
    const end = skipCode(this.text, at + 1, (start) => {
      const after = this.#readSiblings(start);
      nested.push({ start, end: after });
      return after;
    });
    this.separator = outer;
    let code = "";
    for (const range of nested) {
      const inner = this.characters.slice(range.start + 1, range.end - 1).join("");
      code += `${this.text.slice(at + 1 + code.length, range.start)}[${inner}]`;
    }
    this.addExpression({ start: at + 1, end }, code + this.text.slice(at + 1 + code.length, end));
    return Math.min(end + 1, this.text.length);
  }

  /** Reads one or more elements in a row. */
  #readSiblings(start: number): number {
    const depth = this.open.length;
    let at = start;
    do at = this.#readPiece(at);
    while (at < this.text.length && (this.open.length > depth || this.match(/\s*<[A-Za-z>!]/y, at)));
    return at;
  }

  /** Reads a tag, a comment, an expression or some text. */
  #readPiece(at: number): number {
    if (this.text[at] === "{") return Math.min(this.syntax.readBraces(this, at), this.text.length);
    if (this.text.startsWith("<!--", at)) {
      const end = this.find("-->", at + 4);
      if (end < this.text.length) this.write(at, ` /* ${this.text.slice(at + 4, end).replaceAll("*/", "* ")}*/`);
      return Math.min(end + 3, this.text.length);
    }
    const closing = this.match(/<\/([^\s<>]*)\s*>/y, at);
    if (closing) {
      this.close(closing[1] ?? "", at + closing[0].length);
      return at + closing[0].length;
    }
    const opening = this.match(/<([A-Za-z][^\s/>]*|(?=>))/y, at);
    if (opening) return this.#readElement(at, opening[1] ?? "");
    return at + (this.match(/\s+|.[^\s<{]*/sy, at)?.[0].length ?? 1);
  }

  #readElement(start: number, tag: string): number {
    const element = this.createElement(tag, start);
    let at = start + 1 + tag.length;
    while (at < this.text.length && this.text[at] !== ">") at = this.#readAttribute(element, at);
    const isEmpty = this.text[at - 1] === "/" || VOID_TAG.test(tag);
    const isRaw = this.syntax.readTag(this, element) || tag === "script" || tag === "style";
    if (isRaw && tag !== "template" && this.open.length === 0 && this.separator === ";") {
      this.sections.push(element);
      // The program must span the file, so that its fingerprint covers every section.
      this.write(start, ";");
    }
    this.open.push(element);
    at = Math.min(at + 1, this.text.length);
    if (isRaw && !isEmpty) {
      const content = { start: at, end: this.find(`</${tag}`, at) };
      this.syntax.readRawText(this, element, content);
      at = Math.min(this.find(">", content.end) + 1, this.text.length);
    }
    if (isRaw || isEmpty) this.close(tag, at);
    return at;
  }

  #readAttribute(element: Element, start: number): number {
    const { braces } = this.syntax;
    if (braces !== "nowhere" && this.text[start] === "{") return this.syntax.readBraces(this, start);
    const comment = braces !== "nowhere" && this.match(/\/\/.*|\/\*[\s\S]*?\*\//y, start);
    if (comment) return start + comment[0].length;
    const [written, name, equals] = this.match(/([^\s=/>]+)(\s*=\s*)?/y, start) ?? [];
    if (written === undefined || name === undefined) return start + 1;
    let at = start + written.length;
    let value: OffsetRange | undefined;
    if (equals) {
      const quote = this.match(/["'`]?/y, at)?.[0] ?? "";
      const hasCode = braces === "anywhere" || (braces === "outside quotes" && !quote);
      const first = at + quote.length;
      const ends = (): boolean => (quote ? this.text[at] === quote : this.match(/\s|\/?>/y, at) !== null);
      for (at = first; at < this.text.length && !ends(); )
        at = hasCode && this.text[at] === "{" ? this.syntax.readBraces(this, at) : at + 1;
      value = { start: first, end: at };
      at += quote.length;
    }
    element.attributes.push({ name, start, end: at, value });
    return at;
  }
}
