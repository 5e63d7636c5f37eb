import { blank, type Respelling } from "../common.ts";

/** Valid PHP that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  [/\|>/g, () => "||"],
  [/\(void\)(?=\s*[\w$\\])|(?<=[(,]\s*)final(?= (?:public|protected|private|readonly)\b)/g, blank],
  [/(?<=[(,]\s*(?:\w+ )*(?:public|protected|private))\(set\)/g, blank],
  [/(?<=[(,]\s*(?:public|protected) )(?:protected|private)(?= {5})/g, blank],
  [/\bclone(?=\()/g, () => "_lone"],
];
