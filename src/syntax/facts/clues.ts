/**
 * A *clue* is something that a file's text shows without a parse: a word, or a tag that its language adds. The graph
 * parses only the files with the right clues. So a file may have a clue too many, but never one too few.
 */

import { nameOfKey } from "./terms.ts";

/** The tag of a file that may pick a member by a computed name, which is an `anyMember` term. */
export const PICKS_MEMBERS = "(picks members)";
/** The tag of a file that may load modules by a pattern. */
export const LOADS_BY_PATTERN = "(loads by pattern)";

export interface ClueRules {
  /** The file's tags, and each name that it uses without spelling it, as Kotlin's `size` uses `getSize`. */
  scan?(text: string, path: string): Iterable<string>;
  /** The clues that every file has which publishes a key. Undefined if no source file of the language does. */
  ofPublisher(key: string): readonly string[] | undefined;
  /** The specifiers of the modules that a file may use other than through a named member. */
  listWholeImports?(text: string, path: string): string[];
  /** A quick test, which is false only if the specifier cannot lead to that file. */
  mayLeadTo?(specifier: string, path: string): boolean;
  /** Where a module is a member of its package: its name there. Its importers have the `importTag` of that. */
  nameModule?(path: string): string;
  /** The members that code uses without their names, besides those with a key in brackets. */
  readonly unnamed?: readonly string[];
  /** Where a function that is not exported can be used. Unless this says so, anywhere, like Python's `_name`. */
  readonly privateReach?: "file" | "directory";
}

export function importTag(module: string): string {
  return `(imports) ${module}`;
}

/** The runs of ASCII letters, digits and underscores, each without its leading digits. */
export function listWords(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

/** A word that a file must have to use a key or to declare it. Empty if the key has none, as an operator's. */
export function wordOfKey(key: string): string {
  return listWords(nameOfKey(key)).at(-1) ?? "";
}
