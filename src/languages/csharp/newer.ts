import { blank, type Respelling } from "../common.ts";

/** Valid C# that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  [
    /(?<=:\s*)allows ref struct|,\s*allows ref struct/g,
    (words) => (words.startsWith(",") ? "" : "notnull").padEnd(words.length),
  ],
  [/\bscoped(?= (?:ref|in|out) )/g, blank],
];
