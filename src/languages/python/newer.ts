import type { Respelling } from "../common.ts";

/** A default becomes a bound, or a further alternative of one, so that its names still count as uses. */
function withoutDefaults(list: string): string {
  const parameter =
    /(?<=[[,]\s*)(\*{0,2}\w+)(\s*:(?:[^=,[\]]|\[(?:[^[\]]|\[[^[\]]*\])*\]|\([^()]*\))+)?(\s*)=(\s*\*)?/g;
  return list.replace(parameter, (whole, name: string, bound?: string) =>
    whole.replace(/=(\s*\*)?$/, (sign) => (name.startsWith("*") ? "," : bound ? "|" : ":").padEnd(sign.length)),
  );
}

/** Valid Python that the grammar does not know, each with an older form of the same length. */
export const NEWER_SYNTAX: readonly Respelling[] = [
  // Defaults of type parameters.
  [/(?<=\b(?:class|def|type) \w+)\[(?:[^[\]]|\[(?:[^[\]]|\[[^[\]]*\])*\])*\]/g, withoutDefaults],
  [/(?<=^[ \t]*)lazy (?:import|from)\b/gm, (words) => words.slice("lazy ".length).padEnd(words.length)],
];
