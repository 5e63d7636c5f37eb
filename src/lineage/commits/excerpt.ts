/** Quotes a commit message. A **passage** is a paragraph or a list item of its body, on one line. */

import type { Commit } from "../../git/commits.ts";
import { truncate } from "../../support/words.ts";

interface Passage {
  readonly sentences: readonly string[];
  /** A list item, which in a squash is the subject of one of its commits. */
  readonly isItem: boolean;
}

const MAX_LENGTH = 360;
const ITEM = /^\s{0,3}[-*+•] +/;
const TRAILER =
  /^\s*(?:(?:[A-Za-z]+(?:-\w+)+|cc|refs?|see|link|bug|issue|pr|reviewers?|differential revision): |\(cherry picked from|git-svn-id|conflicts:)/i;
/** Lines that only point elsewhere, and the rules and headings of a template. */
const NO_PROSE =
  /^\W*(?:(?:(?:close|fixe?|resolve|ref|see|related|address|part)\w*(?: to| of| also)?|pr|issue)?[\s:,]*(?:[\w/-]*#\d+|https?:\S+|gh-\d+)[\s,.]*)+$|^[\W\d]*$|^#+ |^\s*[-*] \[[ x]\]|^This reverts commit \w+(?:\.|, reversing)?$|^changes made to \w+\.$/i;
/** Words with which people give a cause or a consequence. */
const EXPLAINS =
  /\b(?:because|since|otherwise|so that|in order to|due to|caus\w+|avoid\w*|prevent\w*|ensur\w+|needs?|needed|must|cannot|can't|fail\w*|breaks?|broken?|crash\w*|bug|problem|instead|unfortunately|however|leads? to|results? in|wrong\w*|incorrect\w*)\b/gi;
const COMMON = new Set(
  `the and for not new var let const this that self return true false null nil none else with from function def int void
   static public private final string err error value get set has use are was can all any out one`.split(/\s+/),
);

/**
 * The sentences of a commit's body that best explain code with these words, such as its identifiers. They are quoted as
 * written, but on one line. Empty if the body adds nothing to the subject.
 */
export function excerptMessage({ subject, body }: Pick<Commit, "subject" | "body">, words: Iterable<string>): string {
  const wanted = toTerms([...words].join(" "));
  const passages = splitPassages(body).filter(({ sentences }) => !subject.includes(sentences.join(" ")));
  const spread = new Map<string, number>();
  for (const { sentences } of passages) {
    for (const term of toTerms(sentences.join(" "))) spread.set(term, (spread.get(term) ?? 0) + 1);
  }
  const isSquash = passages.filter(({ isItem }) => isItem).length > 1;
  let best = { text: "", score: 0 };
  for (const [index, { sentences, isItem }] of passages.entries()) {
    // In a list of changes, only an entry that names the code is known to be about it.
    const isListed = isItem || (isSquash && passages[0]?.isItem === true);
    for (const start of sentences.keys()) {
      const text = takeSentences(sentences.slice(start));
      const shared = [...toTerms(text).intersection(wanted)];
      const relevance = shared.reduce((sum, term) => sum + weighTerm(term) / Math.sqrt(spread.get(term) ?? 1), 0);
      if (isListed && isSquash && relevance < 1) continue;
      const causes = Math.min(text.match(EXPLAINS)?.length ?? 0, 2);
      const position = (start === 0 ? 1 : 0) + (index === 0 && start === 0 ? 0.8 : 0);
      // A passage that ends in a colon only introduces a listing, which is not quoted.
      const fullness = Math.min(1, text.length / 80) * (text.endsWith(":") ? 0.4 : 1);
      const score = (0.1 + Math.min(relevance, 5) + causes * 0.7 + position) * fullness;
      if (score > best.score) best = { text, score };
    }
  }
  return truncate(best.text, MAX_LENGTH);
}

/** From 0 to 1, how plainly a message names code with these words. */
export function rateMention({ subject, body }: Pick<Commit, "subject" | "body">, words: Iterable<string>): number {
  const wanted = toTerms([...words].join(" "));
  const weigh = (text: string): number =>
    [...toTerms(text).intersection(wanted)].reduce((sum, term) => sum + weighTerm(term), 0);
  // A long message names much by chance.
  return Math.min(1, (weigh(subject) + weigh(body) / Math.max(2, Math.sqrt(body.length / 100))) / 3);
}

function splitPassages(body: string): Passage[] {
  const blocks = body.replace(/<!--.*?-->|```.*?```/gs, "").split(/\n\s*\n|\n(?=\s{0,3}[-*+•] )/);
  return blocks.flatMap((block) => {
    const lines = block.split("\n");
    const trailer = lines.findIndex((line) => TRAILER.test(line));
    const prose = (trailer < 0 ? lines : lines.slice(0, trailer)).filter((line) => !NO_PROSE.test(line));
    const isCode = prose.every((line) => /^(?: {4}|\t|\s*[$>] )/.test(line));
    const text = prose.join(" ").replace(ITEM, "").replace(/\s+/g, " ").trim();
    const sentences = text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.) (?=[^a-z])/);
    return isCode ? [] : [{ sentences, isItem: ITEM.test(block) }];
  });
}

/** As many as fit, and at least one. */
function takeSentences([first = "", ...rest]: readonly string[]): string {
  let text = first;
  for (const sentence of rest) {
    if (text.length + sentence.length >= MAX_LENGTH) break;
    text += ` ${sentence}`;
  }
  return text;
}

/** The stems of the words, and each compound name as a whole, marked with `=`. */
function toTerms(text: string): Set<string> {
  const terms = new Set<string>();
  for (const name of text.match(/[\p{L}\p{N}_]+/gu) ?? []) {
    const parts = name.split(/_+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
    if (parts.length > 1) terms.add(`=${parts.join("").toLowerCase()}`);
    for (const part of parts.map((each) => each.toLowerCase())) {
      if (part.length > 2 && !COMMON.has(part)) terms.add(part.replace(/(?<=.{3})(?:ing|ed|es|s|e)$/, ""));
    }
  }
  return terms;
}

function weighTerm(term: string): number {
  return term.startsWith("=") ? 2 : 1;
}
