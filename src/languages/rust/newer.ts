import { blank, type Respelling } from "../common.ts";

/** Valid Rust that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  [/\bunsafe(?= extern(?: "[\w-]*")?\s*\{| static\b)|\bsafe(?= (?:fn|static) )/g, blank],
  [/\basync(?= Fn)|(?<=\bimpl(?:<.*>)? )const(?= \w)/g, blank],
  // An attribute on a field of a pattern, `raw` as a name, and a tilde in a macro.
  [/#\[cfg\(.*?\)\](?=\s*\w+\s*[,}])/g, blank],
  [/(?<=&)raw\b(?! (?:const|mut)\b)|~/g, (token) => "_".repeat(token.length)],
];
