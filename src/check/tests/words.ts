/** How much a test's name and text have of the words of a change: those of its units, their owners and its file. */

import { WORD } from "../../graph/mentions.ts";
import { unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { nameFile } from "../../support/paths.ts";
import type { Change } from "./changes.ts";

export interface WordMatch {
  /** From 0 to 1, where 1 is the best of the tests. */
  readonly text: number;
  /** From 0 to 1: how much of its file's name the change shares. */
  readonly name: number;
  /** A changed unit whose whole name stands in the test. */
  readonly named: string | undefined;
}

const WEIGHT = { name: 3, word: 1, owner: 1.5, ownerWord: 0.5, file: 0.5 };
/** After about this many times, a word tells little more. */
const SATURATION = 4;
const TEST_WORDS = ["test", "spec"];

export function matchWords(changes: readonly Change[], texts: ReadonlyMap<string, string>): Map<string, WordMatch> {
  const weights = new Map<string, number>();
  const weigh = (terms: readonly string[], weight: number): void => {
    for (const term of terms) weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  };
  const names = new Map<string, string>();
  for (const { path, units } of changes) {
    weigh(splitWords(nameFile(path)), WEIGHT.file);
    for (const unit of units) {
      const [own = "", ...owners] = unit.name.split("::").reverse();
      names.set(toTerm(own), unit.name);
      weigh([toTerm(own)], WEIGHT.name);
      weigh(splitWords(own), WEIGHT.word);
      weigh(owners.map(toTerm), WEIGHT.owner);
      weigh(owners.flatMap(splitWords), WEIGHT.ownerWord);
    }
  }
  const countTerms = makeCounter(weights);
  const counts = new Map([...texts].map(([path, text]) => [path, countTerms(text)]));
  const holders = Map.groupBy(
    counts.values().flatMap((each) => each.keys()),
    (term) => term,
  );
  const rarity = (term: string): number => Math.log(1 + (texts.size + 1) / (holders.get(term)?.length ?? 1));
  const scores = new Map<string, number>();
  for (const [path, terms] of counts) {
    const parts = [...terms].map(([term, n]) => ((weights.get(term) ?? 0) * rarity(term) * n) / (n + SATURATION));
    scores.set(
      path,
      parts.reduce((sum, part) => sum + part, 0),
    );
  }
  const best = scores.values().reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);
  const stems = new Set(changes.map(({ path }) => splitWords(nameFile(path)).join("")));
  return new Map(
    [...counts].map(([path, terms]) => {
      const words = splitWords(nameFile(path));
      const shared = words.filter((word) => weights.has(word)).length / Math.max(1, words.length);
      const named = [...names].find(
        ([term]) => terms.has(term) && (holders.get(term)?.length ?? 0) <= Math.max(1, texts.size / 2),
      );
      return [
        path,
        { text: (scores.get(path) ?? 0) / best, name: stems.has(words.join("")) ? 1 : shared * 0.7, named: named?.[1] },
      ];
    }),
  );
}

/** `parseSizes`, `parse_size` and `ParseSize` are one term. */
function toTerm(name: string): string {
  return name
    .replaceAll("_", "")
    .toLowerCase()
    .replace(/(?<=..[^s])s$/, "");
}

function splitWords(name: string): string[] {
  const words = name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+/gu) ?? [];
  return words.map(toTerm).filter((word) => word.length > 1 && !TEST_WORDS.includes(word));
}

/** Counts each wanted term in a text, as a whole name or as a word of one. */
function makeCounter(wanted: ReadonlyMap<string, number>): (text: string) => Map<string, number> {
  const listTerms = memoize((name: string) =>
    unique([toTerm(name), ...splitWords(name)]).filter((term) => wanted.has(term)),
  );
  return (text) => {
    const counts = new Map<string, number>();
    for (const name of text.match(WORD) ?? []) {
      for (const term of listTerms(name)) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  };
}
