/** Stage 6, render: from a command's result to text, a piece at a time. */

import type { Source } from "../../support/streams.ts";
import type { Block } from "./document.ts";
import { renderMarkdown } from "./markdown.ts";
import { renderPretty, type Screen } from "./pretty.ts";

/** A JSON value, the blocks of a view, or text that is printed as it is. */
export type Printable = { readonly json: object } | { readonly view: readonly Block[] } | { readonly text: string };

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
    else if ("view" in piece)
      yield format === "markdown" ? renderMarkdown(piece.view) : renderPretty(piece.view, screen);
    else yield `${JSON.stringify(piece.json, null, indentJson && format !== "jsonl" ? 2 : 0)}\n`;
  }
}
