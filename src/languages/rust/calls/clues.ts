import { type ClueRules, listWords, wordOfKey } from "../../dialect.ts";

const HAS_PATH_ATTRIBUTE = "(path attribute)";
/** What follows `impl`, `macro_rules!` or `mod`, up to its body. A `;` within square brackets is an array's. */
const DECLARATION = /\b(impl|macro_rules|mod)\b(?=((?:\[[^\]]*\]|<[^<>{;]*\{[^{}]*\}|\/\/.*|[^{;])*))/g;
const KEYWORDS: Readonly<Record<string, string>> = { impl: "impl", macro: "macro_rules", declares: "mod" };

export const clues: ClueRules = {
  *scan(text) {
    if (/\bpath\s*=\s*"/.test(text) && /\bmod\b/.test(text)) yield HAS_PATH_ATTRIBUTE;
    for (const [, keyword, head = ""] of text.matchAll(DECLARATION))
      for (const word of ["", ...listWords(head)]) yield `${keyword} ${word}`;
  },
  ofPublisher(key) {
    if (key.startsWith("parent of ")) return [HAS_PATH_ATTRIBUTE, wordOfKey(key.replace(/\.\w+$/, ""))];
    if (key.startsWith("extension ")) return ["trait", wordOfKey(key)];
    const keyword = KEYWORDS[key.slice(0, key.indexOf(" "))];
    return keyword === undefined ? undefined : [`${keyword} ${wordOfKey(key)}`];
  },
};
