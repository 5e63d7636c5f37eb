import { stemmer } from "stemmer";
import { memoize } from "../support/lazy.ts";

const STOP_WORDS = new Set(
  `a about an and any are as at be been being but by can could did do does for from had has have he how i if in including into is
  it its itself may me might my of on or our please shall she should so such than that the their them then there these they this
  those to us via want was we were what when where whether which whose why will with would you your`.split(/\s+/),
);

/** Each group of synonyms is searched as its first word. */
const SYNONYMS = new Map(
  [
    "directory folder dir subdirectory subfolder",
    "remove delete erase",
    "print show display",
    "create make",
    "search find",
  ].flatMap((group) => {
    const stems = group.split(" ").map(stemmer);
    return stems.map((stem) => [stem, stems[0]] as const);
  }),
);

const WORD = /[\p{L}\p{N}]+/gu;
const UNSPACED_SCRIPT = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;

/** The stems of a document or question, in order, without stop words. */
export function toTerms(text: string): string[] {
  const terms: string[] = [];
  for (const word of text.match(WORD) ?? []) for (const term of wordTerms(word)) terms.push(term);
  return terms;
}

const wordTerms = memoize((word: string): string[] => {
  if (UNSPACED_SCRIPT.test(word)) return bigrams([...word]);
  const parts = word.split(/(?<=\p{Ll}{2})(?=\p{Lu})/u);
  return (parts.length > 1 ? [word, ...parts] : parts)
    .map((part) => part.toLowerCase())
    .filter((part) => part.length > 1 && part.length <= 40 && !STOP_WORDS.has(part))
    .map((part) => SYNONYMS.get(stemmer(part)) ?? stemmer(part));
});

/** In scripts without spaces, pairs of adjacent characters serve as words. */
function bigrams(characters: string[]): string[] {
  return characters.length === 1 ? characters : characters.slice(1).map((second, index) => characters[index] + second);
}
