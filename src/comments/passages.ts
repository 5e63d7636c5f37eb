/** Cuts comments and Markdown into passages, which are the pieces that `search` rates and quotes. It does no I/O. */

import { anchorOf, unitAtLine } from "../syntax/anchors.ts";
import type { CommentedFile } from "./files.ts";
import { splitSentences } from "./sentences.ts";

export interface Passage {
  readonly source: "comment" | "document";
  readonly file: string;
  readonly line: number;
  /** The unit that a comment is in or above, or the heading that a document's text is under. */
  readonly anchor: string | null;
  /** Paragraphs, with a blank line between them. */
  readonly text: string;
}

export const MARKDOWN = /\.(?:md|mdx|markdown)$/i;
/** Paragraphs are joined up to this many characters. */
const PASSAGE_LENGTH = 600;

type Paragraph = Pick<Passage, "line" | "text">;

export function splitComments({ path, blocks, units }: CommentedFile): Passage[] {
  return blocks.flatMap((block) => {
    const paragraphs = [...Map.groupBy(splitSentences(block), ({ paragraph }) => paragraph).values()].map(
      (sentences) => ({
        line: sentences[0]?.line ?? block.lines.start,
        text: sentences.map(({ text }) => text).join(" "),
      }),
    );
    const unit = paragraphs.length > 0 ? unitAtLine(units, block.lines.start) : undefined;
    const anchor = unit ? anchorOf(unit, units) : null;
    return joinShort(paragraphs).map((each): Passage => ({ source: "comment", file: path, anchor, ...each }));
  });
}

/** A heading starts a passage. Fenced code is left out, and each item of a list is a paragraph. */
export function splitMarkdown(path: string, text: string): Passage[] {
  const sections: { anchor: string | null; paragraphs: { line: number; text: string }[] }[] = [
    { anchor: null, paragraphs: [] },
  ];
  let [isFenced, isOpen] = [false, false];
  for (const [index, raw] of text.split("\n").entries()) {
    const line = raw.trim();
    const isFence = /^(?:```|~~~)/.test(line);
    if (isFence) isFenced = !isFenced;
    if (isFence || isFenced || !/[\p{L}\d]/u.test(line)) {
      isOpen = false;
      continue;
    }
    const title = /^#{1,6} +(.*)/.exec(line)?.[1];
    if (title) sections.push({ anchor: title, paragraphs: [] });
    const paragraphs = sections.at(-1)?.paragraphs ?? [];
    const last = paragraphs.at(-1);
    if (last && isOpen && !/^(?:[-*+|]|\d+\.) /.test(line)) last.text += ` ${line}`;
    else paragraphs.push({ line: index + 1, text: title ?? line });
    isOpen = !title;
  }
  return sections.flatMap(({ anchor, paragraphs }) =>
    joinShort(paragraphs).map((each): Passage => ({ source: "document", file: path, anchor, ...each })),
  );
}

/** The items of a list are about different things, so they stay apart. A short lead-in stays with what follows it. */
function joinShort(paragraphs: readonly Paragraph[]): Paragraph[] {
  const isItem = (text: string): boolean => /^[-*+|] /.test(text);
  const joined: Paragraph[] = [];
  for (const paragraph of paragraphs) {
    const last = joined.at(-1);
    const fits = last && (last.text.length < 100 || last.text.length + paragraph.text.length <= PASSAGE_LENGTH);
    if (last && fits && !isItem(paragraph.text) && !isItem(last.text)) {
      joined[joined.length - 1] = { line: last.line, text: `${last.text}\n\n${paragraph.text}` };
    } else joined.push(paragraph);
  }
  return joined;
}
