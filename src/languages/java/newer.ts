import { blank, type Respelling } from "../common.ts";

/** Valid Java that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  [/(?<=^import )module(?= [\w.]+;)/gm, blank],
  // A constructor may run code before it calls another.
  [/(?<=[;}]\s*(?:\/\/.*\s*)*)(?:super|this)(?=\()/g, (keyword) => "_".repeat(keyword.length)],
  // Patterns: `final`, several in one case, and the qualified name of a record.
  [/(?<=\bcase )(?:final |(?:[\w.]+ _,\s*)+)/g, blank],
  [/(?<=\b(?:case|instanceof) )(?:\w+\.)+(?=[A-Z]\w*\()/g, blank],
  [/@[\w.]+(?= ?\.\.\.)/g, blank],
];
