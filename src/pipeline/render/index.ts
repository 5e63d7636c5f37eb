/** Stage 6, render: from a command's result to text, a piece at a time. */

import type { Source } from "../../support/streams.ts";
import type { Block } from "./document.ts";
import { renderMarkdown } from "./markdown.ts";
import { renderPretty, type Screen } from "./pretty.ts";
import { renderText } from "./text.ts";

interface View {
  readonly view: readonly Block[];
}

/** The formats that print a view, and not JSON. */
export const VIEW_FORMATS: readonly string[] = ["pretty", "markdown", "text"];

/** A JSON value, the blocks of a view, or text that is printed as it is. */
export type Printable = { readonly json: object } | View | { readonly text: string };

interface RenderOptions {
  readonly format: string;
  readonly screen: Screen;
  /** Indentation helps a person, but costs an agent tokens. */
  readonly indentJson: boolean;
}

export async function* render(pieces: Source<Printable>, options: RenderOptions): AsyncGenerator<string> {
  const { format, screen, indentJson } = options;
  for await (const piece of pieces) {
    if ("text" in piece) yield piece.text;
    else if ("view" in piece) yield renderView(piece, format, screen);
    else yield `${JSON.stringify(piece.json, null, indentJson && format !== "jsonl" ? 2 : 0)}\n`;
  }
}

function renderView({ view }: View, format: string, screen: Screen): string {
  if (format === "text") return renderText(view);
  return format === "markdown" ? renderMarkdown(view) : renderPretty(view, screen);
}
