/** A view builds these blocks from plain, untrusted text. Each renderer escapes it in its own way. */

export type Style = "strong" | "dim" | "code" | "commit" | "good" | "warn" | "bad";

interface Span {
  readonly text: string;
  readonly style: Style;
}

type Absent = false | null | undefined;

export type Inline = string | Span | Absent | readonly Inline[];

export type Block =
  | { readonly kind: "heading"; readonly text: Inline; readonly aside: Inline }
  | { readonly kind: "paragraph"; readonly text: Inline }
  | { readonly kind: "item"; readonly title: Inline; readonly aside: Inline; readonly body: readonly Block[] }
  | { readonly kind: "field"; readonly label: Inline; readonly text: Inline }
  | { readonly kind: "rows"; readonly rows: readonly (readonly Inline[])[] }
  | { readonly kind: "verbatim"; readonly text: string; readonly syntax: "diff" | undefined }
  | { readonly kind: "omission"; readonly text: Inline };

type Blocks = Block | Absent | "" | readonly Blocks[];

const styled =
  (style: Style) =>
  (text: string): Span => ({ text, style });

export const strong = styled("strong");
export const dim = styled("dim");
/** A name, path or command. */
export const code = styled("code");
export const commitId = styled("commit");
export const good = styled("good");
export const warn = styled("warn");
export const bad = styled("bad");

/** `aside` is shown at the right margin where it fits. */
export function heading(text: Inline, aside?: Inline): Block {
  return { kind: "heading", text, aside };
}

export function paragraph(...text: Inline[]): Block {
  return { kind: "paragraph", text };
}

/** A title with its body indented below it. */
export function item(title: Inline, aside: Inline, ...body: Blocks[]): Block {
  return { kind: "item", title, aside, body: blocks(body) };
}

/** Text beside a label. Fields that follow one another line up. */
export function field(label: Inline, ...text: Inline[]): Block {
  return { kind: "field", label, text };
}

/** Aligned columns, of which the last one wraps. */
export function rows(cells: readonly (readonly Inline[])[]): Block {
  return { kind: "rows", rows: cells };
}

/** Source code, a command or a diff: never wrapped. */
export function verbatim(text: string, syntax?: "diff"): Block {
  return { kind: "verbatim", text, syntax };
}

/** Says what a view leaves out. The `text` format moves it to its last line. */
export function omission(...text: Inline[]): Block {
  return { kind: "omission", text };
}

/** Flattens, and drops what a condition left out. */
export function blocks(...parts: Blocks[]): Block[] {
  return parts.flatMap((part) => (!part ? [] : "kind" in part ? [part] : blocks(...part)));
}

/** Puts a separator between the parts that are present. */
export function joined(separator: Inline, ...parts: Inline[]): Inline {
  return parts.filter(Boolean).flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}

export function flattenSpans(inline: Inline): (string | Span)[] {
  if (!inline) return [];
  return typeof inline === "string" || "style" in inline ? [inline] : inline.flatMap(flattenSpans);
}
