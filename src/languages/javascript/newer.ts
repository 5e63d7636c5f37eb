import { blank, type Respelling } from "../common.ts";

/** Valid JavaScript or TypeScript that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  [/(?<=\bimport )(?:defer(?= \*)|source(?= [\w$]+ from))/g, blank],
  [/(?<=\bexport [^;]*? from ["'][^"'\n]*["']) (?:with|assert) \{[^{}]*\}/g, blank],
  [/(?<=(?:[{;}\n]|static|override|public|private|protected)[ \t]*)accessor(?= #?[\w$]+)/g, blank],
  [/(?<=\bfor (?:await )?\()(?:await )?using(?= [\w$]+ of )/g, (words) => "const".padEnd(words.length)],
  // A type from `import("./x")` with type arguments, or within them.
  [/import\((["'])[^"'\n]*\1\)(?=(?:\.[\w$]+)+(?:<|\[\])|>)/g, (call) => "_".repeat(call.length)],
  // An ampersand in JSX that begins no entity.
  [/&(?<=(?:="[^"\n]*|>[^<>{}&=;()]*)&)(?!&|#?\w+;)(?=[^"\n]*"|[^<>{};]*<)/g, () => "_"],
];
