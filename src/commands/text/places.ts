/** The views for `--format text` of the commands whose usual view would waste tokens. This file has what they share. */

import { type Block, blocks, code, type Inline, item, paragraph } from "../../pipeline/render/document.ts";

/** Something to say about a place in a file. */
export interface Entry {
  readonly file: string;
  readonly text: Inline;
  readonly body?: readonly Block[];
}

/** Names each file once, in the order of its first entry. The `subject` has been named already. */
export function listByFile(entries: readonly Entry[], subject?: string): Block[] {
  return [...Map.groupBy(entries, ({ file }) => file)].map(([file, own]) =>
    item(
      file === subject ? "this file" : code(file),
      null,
      own.map(({ text, body }) => (body ? item(text, null, body) : paragraph(text))),
    ),
  );
}

/** A title and its blocks, or nothing if there are none. */
export function section(title: string, body: readonly Block[]): Block[] {
  return blocks(body.length > 0 && [paragraph(`${title}:`), body]);
}
