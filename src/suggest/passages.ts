import { scoreTexts } from "../retrieval/ranking.ts";
import { toTerms } from "../retrieval/terms.ts";
import { truncate } from "../support/words.ts";
import { flagsIn } from "./check/flags.ts";
import type { Page } from "./man/page.ts";
import type { Paragraph } from "./man/roff.ts";
import type { Question } from "./question.ts";

export interface Passages {
  /** Passages that share words with the question, best first. */
  readonly matching: readonly Paragraph[];
  /** Every option, the most used first. */
  readonly common: readonly Paragraph[];
}

/** Everyday wording, and the words that man pages use for it. */
const SYNONYMS: readonly (readonly [RegExp, string])[] = [
  [/\b(large|big|small)(g?e?r|g?e?st)?\b|(\b|\d)[kmg]i?b\b|\b(kilo|mega|giga)byte/i, "size"],
  [/\b(old|new)(er|est)\b|\b(recent(ly)?|latest|ago|days?|changed)\b/i, "last modified time ago"],
  [/\b(hidden|dotfiles?)\b/i, "all entries starting"],
  [/\b(sub-?(director(y|ies)|folders?)|nested)\b/i, "recursive"],
  [/\b(unpack|untar|unzip|uncompress)\b/i, "extract decompress"],
  [/\b(except|skip(ping)?|not|without)\b/i, "exclude invert"],
  [/\b(descending|backwards?)\b/i, "reverse"],
  [/\b(named|called|extension)\b|\*\./i, "name pattern"],
  [/\b(column|field)s?\b/i, "field key delimiter"],
  [/\binsensitive/i, "ignore case"],
  [/gz\b/i, "gzip"],
];

const SYNONYM_WEIGHT = 0.8;
/** A word of the NAME line chose the page, and says little about which option is meant. */
const TITLE_WORD_WEIGHT = 0.3;
/** For `--exclude` when the question says "excluding". */
const NAMED_FLAG_FACTOR = 1.5;
const OPENING_LENGTH = 160;

export function choosePassages({ description, synopsis, passages }: Page, question: Question): Passages {
  const title = toTerms(`${description} ${synopsis.split(" ", 1)}`);
  const synonyms = SYNONYMS.flatMap(([pattern, words]) => (pattern.test(question.text) ? toTerms(words) : []));
  const weights = new Map([
    ...synonyms.map((term) => [term, SYNONYM_WEIGHT] as const),
    ...question.terms.map((term) => [term, title.includes(term) ? TITLE_WORD_WEIGHT : 1] as const),
  ]);
  // An option says what it does in its name and first sentence; the rest counts less.
  const openings = passages.map(({ tag, text }) => `${tag} ${tag} ${text.slice(0, OPENING_LENGTH)}`);
  const wholes = passages.map(({ tag, text }) => `${tag} ${text}`);
  const byOpening = scoreTexts(openings, weights);
  const byWhole = scoreTexts(wholes, weights);

  // The options that a page mentions most, especially in examples, are the most used.
  const mentions = Map.groupBy(flagsIn([synopsis, ...passages.map(({ text }) => text)].join(" ")), (flag) => flag);
  const scored = passages.map((passage, index) => {
    const flags = passage.tag.startsWith("-") ? flagsIn(passage.tag) : [];
    const count = flags.reduce((sum, flag) => sum + (mentions.get(flag)?.length ?? 0), 0);
    const use = Math.log1p(count) + (flags.some((flag) => flag.length === 2) ? 1 : 0);
    const named = flags.map(toTerms).some((terms) => terms.length > 0 && terms.every((term) => weights.has(term)));
    const relevance = (byOpening[index] ?? 0) + (byWhole[index] ?? 0) / 2;
    return { passage, use, score: relevance * (1 + use / 4) * (named ? NAMED_FLAG_FACTOR : 1) };
  });
  return {
    matching: scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ passage }) => passage),
    common: scored
      .filter(({ passage }) => passage.tag.startsWith("-"))
      .sort((a, b) => b.use - a.use)
      .map(({ passage }) => passage),
  };
}

export function isOption({ tag, text }: Paragraph): boolean {
  return tag.startsWith("-") && text !== "";
}

/** The option's first sentence, which says what it does. */
export function summarizeOption({ text }: Paragraph, length: number): string {
  return truncate(text.split(/(?<=(?<!\be\.g|\bi\.e)\.)\s+(?=[A-Z(])/, 1)[0] ?? "", length);
}
