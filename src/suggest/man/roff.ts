import { plainText, splitArguments } from "./escapes.ts";
import { INLINE_MACROS, inlineText } from "./mdoc.ts";

export interface Paragraph {
  /** The heading above it, in capitals. */
  readonly section: string;
  /** What a list item describes, such as `-n, --lines=NUM`. Empty for plain prose. */
  readonly tag: string;
  readonly text: string;
}

const BREAKS = new Set("sp Sp Pp Bd Ed YS".split(" "));
const PARAGRAPHS = new Set("PP P LP SS Ss".split(" "));
const FONTS = new Set("B I SM SB CW URL MTO".split(" "));
const ALTERNATING_FONTS = new Set("BR BI IB IR RB RI MR".split(" "));
const DEFINITIONS = new Set("de de1 am am1 ig".split(" "));
const LONGEST_TAG = 200;
/** Strings can be defined from one another, so without a limit a page could double one on every line. */
const LONGEST_STRING = 200;

/** Reads the text of a page in the man or mdoc macros. This is much faster than running `man`. */
export function readRoff(source: string): Paragraph[] {
  const reader = new Reader();
  const joined = source.replaceAll("\r", "").replace(/\\[\s\S]/g, (sequence) => (sequence === "\\\n" ? "" : sequence));
  for (const line of joined.split("\n")) reader.read(line);
  return reader.finish();
}

class Reader {
  readonly #paragraphs: Paragraph[] = [];
  readonly #strings = new Map<string, string>();
  #pageName = "";
  #section = "";
  #tag = "";
  #text = "";
  /** What the next line of text is. */
  #expecting: "text" | "tag" | "heading" = "text";
  #depth = 0;
  #tagDepth = 0;
  /** The indentation of the option being read. Text indented further belongs to it. */
  #optionDepth: number | undefined;
  #keepsLines = false;
  #inDefinition = false;
  /** How deep we are in the braces of a branch that is not taken. */
  #skippedDepth = 0;
  #takesElse = false;

  read(raw: string): void {
    const line = withoutComment(raw);
    if (this.#inDefinition) this.#inDefinition = !/^[.']\s*\./.test(line);
    else if (this.#skippedDepth > 0) this.#skippedDepth += braceBalance(line);
    else if (line[0] === "." || line[0] === "'") this.#request(line);
    else if (raw.trim() === "") this.#break();
    else this.#write(this.#plain(line), line.endsWith("\\c"));
  }

  finish(): Paragraph[] {
    this.#flush();
    return this.#paragraphs;
  }

  #request(line: string): void {
    const [, name = "", rest = ""] = /^.\s*([^\s\\]*)\s*(.*)/.exec(line) ?? [];
    const words = (): string[] => splitArguments(rest).map((word) => this.#plain(word));
    const joinsNext = rest.endsWith("\\c");

    if (BREAKS.has(name)) this.#break();
    else if (PARAGRAPHS.has(name)) this.#paragraph();
    else if (FONTS.has(name)) this.#write(words().join(" "), joinsNext);
    else if (ALTERNATING_FONTS.has(name)) this.#write(words().join(""), joinsNext);
    else if (DEFINITIONS.has(name)) this.#inDefinition = true;
    else if (name === "if" || name === "ie" || name === "el") this.#branch(name, rest);
    else if (name === "ds") this.#define(rest);
    else if (name === "SH" || name === "Sh") this.#begin("heading", words().join(" "));
    else if (name === "TP" || name === "TQ" || name === "HP") this.#begin("tag", "");
    else if (name === "IP") this.#item(words()[0] ?? "");
    else if (name === "It") this.#item(inlineText(words(), this.#pageName));
    else if (name === "RS" || name === "Bl" || name === "INDENT") this.#indent(name === "RS");
    else if (name === "RE" || name === "El" || name === "UNINDENT") this.#outdent();
    else if (name === "nf" || name === "EX" || name === "Vb") this.#keepsLines = true;
    else if (name === "fi" || name === "EE" || name === "Ve") this.#keepsLines = false;
    else if (name === "br") this.#text += "\n";
    else if (name === "Nd") this.#write(`- ${words().join(" ")}`);
    else if (name === "OP") this.#write(`[${words().join(" ")}]`);
    else if (name === "SY") this.#write(`\n${words().join(" ")}`);
    else if (INLINE_MACROS.has(name)) this.#inline(name, words());
  }

  #inline(name: string, words: string[]): void {
    if (name === "Nm") this.#pageName ||= words[0] ?? "";
    if (name === "Nm" && this.#section === "SYNOPSIS") this.#text += "\n";
    this.#write(inlineText([name, ...words], this.#pageName));
  }

  /** Takes the branches meant for a terminal and for groff. Other conditions only ever choose a layout. */
  #branch(name: string, rest: string): void {
    const [, condition = "", body = ""] = name === "el" ? ["", "", rest] : (/^(\S*)\s*(.*)/.exec(rest) ?? []);
    const taken = name === "el" ? this.#takesElse : /^(n|!t|\\n\(\.g|\\n\[\.g\])(\\\{.*)?$/.test(condition);
    if (name === "ie") this.#takesElse = !taken;
    const statement = body.replace(/^\\\{\s*/, "");
    if (!taken || /^[.']\s*(if|ie|el)\b/.test(statement)) this.#skippedDepth = Math.max(0, braceBalance(rest));
    else if (statement) this.read(statement);
  }

  #define(rest: string): void {
    const [, name = "", value = ""] = /^(\S*)\s*"?(.*)/.exec(rest) ?? [];
    this.#strings.set(name, this.#plain(value).slice(0, LONGEST_STRING));
  }

  #item(tag: string): void {
    if (/^\W?$|^(o|\d+\.?)$/.test(tag.trim())) this.#break();
    else this.#begin("tag", tag);
  }

  #begin(kind: "tag" | "heading", text: string): void {
    if (kind === "heading") {
      this.#flush();
      this.#depth = 0;
    }
    this.#paragraph();
    this.#expecting = kind;
    this.#tagDepth = this.#depth;
    this.#write(text);
  }

  #paragraph(): void {
    this.#break();
    if (this.#depth <= (this.#optionDepth ?? 0)) this.#optionDepth = undefined;
  }

  /** DocBook and Asciidoctor write an option as a short paragraph followed by an indented one. */
  #indent(mayFollowTag: boolean): void {
    const text = this.#text.trim();
    const isTag = text !== "" && text.length <= LONGEST_TAG && !/(?<!\.\.)[.:]$/.test(text);
    if (mayFollowTag && isTag && !this.#tag && this.#section !== "SYNOPSIS") {
      [this.#tag, this.#text] = [text, ""];
      // Between the two depths, so that the option ends with its indented part but not at a paragraph within it.
      this.#tagDepth = this.#depth + 0.5;
    }
    this.#break();
    this.#depth++;
  }

  #outdent(): void {
    this.#break();
    this.#depth--;
    if (this.#depth < (this.#optionDepth ?? 0)) this.#optionDepth = undefined;
  }

  #write(text: string, joinsNext = false): void {
    if (text.trim() === "") return;
    if (this.#expecting === "heading") this.#section = text.trim().toUpperCase();
    else if (this.#expecting === "tag") this.#tag += this.#tag && !this.#tag.endsWith("\0") ? `, ${text}` : text;
    else this.#text += text + (joinsNext ? "" : this.#keepsLines ? "\n" : " ");
    if (this.#expecting === "tag" && joinsNext) this.#tag += "\0";
    else this.#expecting = "text";
  }

  /** A tag without text is kept, since the next one is another spelling of the same option. */
  #break(): void {
    if (this.#text.trim()) this.#flush();
  }

  #flush(): void {
    const [tag, text] = [tidy(this.#tag), tidy(this.#text)];
    this.#tag = this.#text = "";
    if (!tag && !text) return;
    const option = this.#optionDepth === undefined || tag.startsWith("-") ? undefined : this.#paragraphs.pop();
    if (option) this.#paragraphs.push({ ...option, text: `${option.text}\n${tag}${tag && " "}${text}` });
    else this.#paragraphs.push({ section: this.#section, tag, text });
    if (tag.startsWith("-")) this.#optionDepth = this.#tagDepth;
  }

  #plain(text: string): string {
    return plainText(text, this.#strings);
  }
}

function withoutComment(line: string): string {
  if (!line.includes('\\"') && !line.includes("\\#")) return line;
  for (const { 0: sequence, index } of line.matchAll(/\\./g)) {
    if (sequence === '\\"' || sequence === "\\#") return line.slice(0, index);
  }
  return line;
}

function braceBalance(line: string): number {
  return line.split("\\{").length - line.split("\\}").length;
}

/** Single spaces, and no terminal colours, overstrikes or other control characters. */
function tidy(text: string): string {
  return (
    text
      // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
      .replace(/\x1b\[[\d;]*m|[^\n]\x08|[\0-\x08\x0b-\x1f\x7f]/g, "")
      .replace(/\s\s+|\t/g, (space) => (space.includes("\n") ? "\n" : " "))
      .trim()
  );
}
