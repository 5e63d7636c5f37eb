/** Rates any text against a question on one scale, so that results from different sources can be merged. */

import { unique } from "../support/collections.ts";
import { toTerms } from "./terms.ts";

export interface Keywords {
  readonly terms: readonly string[];
  /** For each term, the start that its spellings share, for a search that does not stem. */
  readonly prefixes: ReadonlyMap<string, string>;
  /** Digits such as a major version, which are too short to be terms. */
  readonly digits: readonly string[];
  readonly asksWhy: boolean;
}

/** How rare each term is. A term that is missing weighs 1. */
export type Rarity = ReadonlyMap<string, number>;

/** Words that colour a question and do not say what it is about. They are rare in code, so they would weigh a lot. */
const FILLER = new RegExp(
  String.raw`\b(?:${`still really actually just even ever anymore anyway again already currently exactly simply basically
  instead rather yet here now nowadays always also only very quite not no cannot w+n['’]t who anyone someone somebody know tell
  explain reason`.replace(/\s+/g, "|")})\b`,
  "gi",
);
const EXPLAINS =
  /\b(?:because|why|reasons?|due to|since|so that|otherwise|avoids?|prevents?|instead|reverts?|regress\w*|breaks?|broke|caus\w+|work ?around|see:)/i;

export function parseKeywords(question: string): Keywords {
  const plain = question.replace(FILLER, " ");
  const words = (toTerms(plain).length > 0 ? plain : question).match(/[\p{L}\p{N}]+/gu) ?? [];
  const prefixes = words.flatMap((word) =>
    toTerms(word).map((term) => {
      const lower = word.toLowerCase();
      // A stem may end in a letter that its word lacks, and a synonym's stem is another word.
      const prefix = [term.replace(/(?<=...)i$/, ""), term.slice(0, -1)].find((start) => lower.includes(start));
      return [term, prefix ?? lower] as const;
    }),
  );
  return {
    terms: unique(prefixes.map(([term]) => term)),
    prefixes: new Map(prefixes),
    digits: words.filter((word) => /^\d$/.test(word)),
    asksWhy: /\b(?:why|reason|how come)\b/i.test(question),
  };
}

/** The share of the question's weight that these terms carry. */
export function weighTerms({ terms }: Keywords, rarity: Rarity, present: Iterable<string>): number {
  const found = new Set(present);
  const sum = (some: readonly string[]): number => some.reduce((total, term) => total + (rarity.get(term) ?? 1), 0);
  return sum(terms.filter((term) => found.has(term))) / (sum(terms) || 1);
}

/**
 * From 0 to 1. Most of it is for having the rare words at all, in the text or in the name of its `place`. The rest is
 * for having them close together and early, for the question's digits, and for giving a reason when one was asked for.
 */
export function rateMatch(keywords: Keywords, rarity: Rarity, text: string, place = ""): number {
  const terms = toTerms(text);
  const weigh = (some: Iterable<string>): number => weighTerms(keywords, rarity, some);
  const covered = weigh([...terms, ...toTerms(place)]);
  if (covered === 0) return 0;
  const width = 2 * keywords.terms.length + 2;
  const windows = terms.flatMap((term, at) => (keywords.prefixes.has(term) ? weigh(terms.slice(at, at + width)) : []));
  const together = windows.reduce((best, each) => Math.max(best, each), 0);
  const early = weigh(terms.slice(0, 2 * width));
  const lacksDigit = keywords.digits.some((digit) => !new RegExp(String.raw`(?<![\w.#-])v?${digit}\b`).test(text));
  const lacksReason = keywords.asksWhy && !EXPLAINS.test(text);
  return (0.55 * covered + 0.3 * together + 0.15 * early) * (lacksDigit ? 0.88 : 1) * (lacksReason ? 0.85 : 1);
}
