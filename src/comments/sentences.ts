/** Cuts a block into sentences, and quotes from them. It does no I/O. */

import { truncate } from "../support/words.ts";
import type { Block } from "./blocks.ts";

export interface Sentence {
  /** On one line. */
  readonly text: string;
  readonly line: number;
  /** Counts the paragraphs, list items and tags of the block. */
  readonly paragraph: number;
}

export interface Quote {
  readonly line: number;
  readonly text: string;
}

const QUOTE_LENGTH = 320;
const MAX_QUOTE_LENGTH = 480;
const LICENCE =
  /\bcopyright (?:\(c\)|©|\d{4})|SPDX-License|\blicensed (?:under|to)\b|General Public License|permission is hereby granted|redistribution and use in|\bwithout (?:any )?warrant/i;
const STARTS_PARAGRAPH = /^(?:[-*•] |\d+[.)] |[@\\]\w+ |:\w[^:]*:(?!\S)|<(?:p|li)>|[A-Z]{4,}:)/;
/** A line for a tool. It is prose only if it gives a reason after ` -- ` or a colon. */
const DIRECTIVE =
  /^(?:!|-\*-|<reference|eslint-|biome-ignore|prettier-ignore|deno-lint|@ts-|tslint:|istanbul |[cv]8 ignore|go:|\+build|nolint|noqa|pylint:|pyright:|type: |pragma|fmt:|rubocop:|frozen_string|shellcheck |phpcs:|NOLINT|clang-format |[@#]__PURE__|@vite-ignore|#?(?:end)?region\b)(?!.*(?: --|:) \w+ \w+ \w)/;
const CODE_LINE = /^(?:>>> |\$ |[})\]]+[;,]?$)|(?:\);|\) ?\{|=> ?\{)$|^(?:\w+ )?[\w.[\]]+ [-+:|]?= \S.*[;,)\]{]$/;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|cf|etc)|\.)[.!?]["')]?(?= +(?![a-z]\b\.))|。/gi;

/** The block's prose. Licences, lines for tools, examples and code that was commented out have none. */
export function splitSentences({ text, lines }: Pick<Block, "text" | "lines">): Sentence[] {
  if (LICENCE.test(text)) return [];
  const paragraphs: Quote[][] = [[]];
  let isFenced = false;
  for (const [index, line] of text.split("\n").entries()) {
    if (line.startsWith("```")) isFenced = !isFenced;
    const isProse =
      !isFenced && /\p{L}/u.test(line) && !/^```/.test(line) && !DIRECTIVE.test(line) && !CODE_LINE.test(line);
    if (!isProse || STARTS_PARAGRAPH.test(line)) paragraphs.push([]);
    if (isProse) paragraphs.at(-1)?.push({ line: lines.start + index, text: line.replace(/\s+/g, " ") });
  }
  return paragraphs.filter((rows) => rows.length > 0).flatMap(splitParagraph);
}

function splitParagraph(rows: readonly Quote[], paragraph: number): Sentence[] {
  const joined = rows.map(({ text }) => text).join(" ");
  const ends = [...joined.matchAll(SENTENCE_END)].map(({ 0: mark, index }) => index + mark.length);
  let [row, rowEnd] = [0, rows[0]?.text.length ?? 0];
  return [0, ...ends].flatMap((start, index) => {
    while (rowEnd <= start && row + 1 < rows.length) rowEnd += 1 + (rows[++row]?.text.length ?? 0);
    const text = joined.slice(start, ends[index]).trim();
    return text ? [{ text, line: rows[row]?.line ?? 0, paragraph }] : [];
  });
}

/** A short block whole. Of a long one, the sentence at `index` with as much of its paragraph as fits. */
export function quote(sentences: readonly Sentence[], index: number, length = QUOTE_LENGTH): Quote {
  const join = (from: number, to: number): string =>
    sentences
      .slice(from, to + 1)
      .map(({ text }) => text)
      .join(" ");
  const fits = (from: number, to: number): boolean => join(from, to).length <= length;
  const isNear = (at: number): boolean => sentences[at]?.paragraph === sentences[index]?.paragraph;
  let [from, to] = fits(0, sentences.length - 1) ? [0, sentences.length - 1] : [index, index];
  if (isNear(from - 1) && fits(from - 1, to)) from--;
  // A sentence that ends in a colon says nothing without the list below it.
  const opensList = sentences[index]?.text.endsWith(":");
  while (to + 1 < sentences.length && (opensList || isNear(to + 1)) && fits(from, to + 1)) to++;
  while (isNear(from - 1) && fits(from - 1, to)) from--;
  return { line: sentences[from]?.line ?? 0, text: truncate(join(from, to), MAX_QUOTE_LENGTH) };
}
