import { blank, type Respelling } from "../common.ts";

/** Valid Go that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  // `new` of a value, and a method with type parameters.
  [/\bnew(?=\((?![\w.*[\]]+\)))/g, () => "_ew"],
  [/(?<=^func \([^()]*\) \w+)\[[^()]*\](?=\()/gm, blank],
];
