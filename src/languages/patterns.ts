/** Heuristics for code that has not been parsed. Each pattern accepts the `words` of every language. */

import { LANGUAGES } from "./index.ts";
import type { WordKind } from "./language.ts";

function words(kind: WordKind): string {
  return `(?:${LANGUAGES.flatMap((language) => language.words?.[kind] ?? []).join("|")})`;
}

/** A line that closes a block. */
export const CLOSING_LINE = new RegExp(String.raw`^(?:[})\]]|${words("closer")}\b)`);
/** A comment, preprocessor line or label, whose indentation says nothing about nesting. A clause is not a label. */
export const UNNESTED_LINE = new RegExp(String.raw`^(?:/[/*]|\*|#(?!\[)|(?!${words("clause")})\w+:\s*$)`);
/** A line that continues what an earlier line of the same indentation began. */
export const CONTINUING_LINE = new RegExp(String.raw`^(?:[{})\]>]|(?:else|${words("continuation")})\b)`);
