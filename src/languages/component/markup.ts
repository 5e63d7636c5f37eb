import type { OffsetRange } from "../../syntax/lines.ts";

/** A name that the markup uses outside any expression. A `word` is in text that we cannot read, and may be a name. */
export interface Mention extends OffsetRange {
  readonly kind: "tag" | "name" | "word";
  /** As the script spells it, which for `v-auto-focus` is `vAutoFocus`. */
  readonly name: string;
}

/** An element, or a block such as Svelte's `{#each}`. */
export interface Element {
  readonly tag: string;
  readonly start: number;
  end: number;
  readonly attributes: Attribute[];
  readonly variables: string[];
  /** The expression whose items the first variable takes. */
  items?: OffsetRange;
}

export interface Attribute extends OffsetRange {
  readonly name: string;
  /** Without its quotes. */
  readonly value: OffsetRange | undefined;
}

export interface Script extends OffsetRange {
  /** Its names are its own, and the markup does not see them. */
  readonly isIsolated: boolean;
}

const SCRIPT_TYPE = /^(?:|module|[jt]sx?|(?:\w+\/)?(?:java|type)script|text\/babel)$/;

/** What has been found in a component's file: its code, and what else its markup names. */
export class Markup {
  readonly scripts: Script[] = [];
  readonly mentions: Mention[] = [];
  readonly elements: Element[] = [];
  /** The scripts, styles and other elements at the top of the file that hold no markup. */
  readonly sections: Element[] = [];
  /** The elements around the offset being read, outermost first. */
  readonly open: Element[] = [];
  /** The longest run of markup between the file's scripts and styles. */
  template: OffsetRange | undefined;
  /** Markup within an expression becomes an array, so its own expressions end with commas. */
  separator: ";" | "," = ";";
  protected readonly characters: string[];

  constructor(readonly text: string) {
    this.characters = text.replace(/[^\n]/g, " ").split("");
  }

  /** The scripts and expressions at their own offsets, as one program. The template is a block in it. */
  toProgram(): string {
    if (this.template) {
      this.write(this.template.start, "{");
      this.write(this.template.end - 1, "}");
    }
    return this.characters.join("");
  }

  slice(range: OffsetRange | undefined): string {
    return range ? this.text.slice(range.start, range.end) : "";
  }

  /** Matches a sticky pattern at an offset. */
  match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.text);
  }

  /** The offset of a string, or the end of the file. */
  find(part: string, from: number): number {
    const found = this.text.indexOf(part, from);
    return found < 0 ? this.text.length : found;
  }

  /** Undefined if the element lacks the attribute. */
  attribute(element: Element, name: string): string | undefined {
    const found = element.attributes.find((each) => each.name === name);
    return found && this.slice(found.value);
  }

  write(at: number, code: string): void {
    const end = Math.min(at + code.length, this.text.length);
    for (let offset = Math.max(at, 0); offset < end; offset++) this.characters[offset] = code.charAt(offset - at);
  }

  /** Keeps an expression. The characters on both sides of it become separators. */
  addExpression(range: OffsetRange, code = this.slice(range)): void {
    const isStatement = this.separator === ";";
    if (isStatement && /^\s*\{/.test(code)) this.write(range.start - 2, `;(${code})`);
    else if (isStatement) this.write(range.start - 1, `;${code.replace(/^(\s*)\.\.\./, "$1   ")};`);
    else this.write(range.start - 1, `,${code},`);
  }

  /** Keeps a script whose closing delimiter begins at its end. */
  addScript(script: Script): void {
    this.scripts.push(script);
    // A semicolon on a line of its own would become part of the last statement.
    this.write(script.start, this.slice(script) + (/\n[ \t]*$/.test(this.slice(script).slice(-80)) ? "{}" : ";"));
    this.write(script.start - 1, ";");
  }

  /** Keeps the content of a `script` element, if it is JavaScript or TypeScript. */
  addScriptElement(element: Element, content: OffsetRange, isIsolated: boolean): void {
    const type = this.attribute(element, "lang") ?? this.attribute(element, "type") ?? "";
    if (SCRIPT_TYPE.test(type) && this.separator === ";") this.addScript({ ...content, isIsolated });
    else this.addWords(content);
    for (const { name, value } of element.attributes) if (value && /^generics?$/.test(name)) this.addWords(value);
  }

  mention(kind: Mention["kind"], start: number, written: string, name = written): void {
    this.mentions.push({ kind, start, end: start + written.length, name });
  }

  addWords(range: OffsetRange): void {
    for (const word of this.slice(range).matchAll(/[A-Za-z_$][\w$]*(?:-[a-z]\w*)*/g))
      this.mention("word", range.start + word.index, word[0]);
  }

  /** Declares the variables of a pattern or a parameter list. Its types and default values are mere words. */
  declare(element: Element, pattern: OffsetRange): void {
    const brackets: string[] = [];
    let wordsFrom: number | undefined;
    for (const { 0: token, 1: colon, index } of this.slice(pattern).matchAll(/[\w$]+(?=(\s*:)?)|[^\s\w]/g)) {
      if ("{[(".includes(token)) brackets.push(token);
      else if ("}])".includes(token)) brackets.pop();
      if (brackets.length < (wordsFrom ?? 0) + Number(token === ",")) wordsFrom = undefined;
      const inObject = brackets.at(-1) === "{";
      if (token === "=" || (token === ":" && !inObject)) wordsFrom ??= brackets.length;
      if (!/^[A-Za-z_$]/.test(token)) continue;
      if (wordsFrom !== undefined) this.mention("word", pattern.start + index, token);
      else if (!(colon && inObject)) element.variables.push(token);
    }
  }

  createElement(tag: string, start: number): Element {
    const element = { tag, start, end: this.text.length, attributes: [], variables: [] };
    this.elements.push(element);
    return element;
  }

  /** Closes the innermost element with this tag, and whatever was left open within it. */
  close(tag: string, end: number): void {
    const depth = this.open.findLastIndex((element) => element.tag === tag);
    if (depth >= 0) for (const element of this.open.splice(depth)) element.end = end;
  }
}
