import type { Quote, TypedLine } from "./line.ts";
import type { Shell } from "./shell.ts";
import type { Candidate } from "./values.ts";

/** The lines that each shell's script reads. Bash and zsh only append to the word, which keeps the user's quoting. */
export const REPLIES: Readonly<Record<Shell, (candidates: readonly Candidate[], line: TypedLine) => string[]>> = {
  /** Columns: the quoted replacement for Readline's word with its trailing space, and the label. */
  bash: (candidates, { current, quote, escaping, tail }) =>
    candidates.map(({ word, label, partial }) => {
      const rest = quoteForBash(word.slice(current.length), quote);
      // Readline closes a quote by itself unless the text ends in one, so no space can follow there.
      const ending = partial ? "" : (quote ?? " ");
      return `${escaping ? tail.slice(0, -1) : tail}${rest}${ending}\t${label ?? word}`;
    }),

  /** Columns: the kind of candidate, the text to append, and the label. */
  zsh(candidates, { current }) {
    const width = candidates.reduce((widest, { word, label }) => Math.max(widest, (label ?? word).length), 0);
    return candidates.map(({ word, label = word, description, partial }) => {
      const shown = description ? `${label.padEnd(width)}  -- ${description}` : label;
      return `${partial ? "open" : description ? "described" : "plain"}\t${word.slice(current.length)}\t${shown}`;
    });
  },

  fish: (candidates) => candidates.map(({ word, description }) => (description ? `${word}\t${description}` : word)),
};

export function quoteForBash(text: string, quote: Quote): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  // Within double quotes, nothing keeps `!` from expanding history.
  if (quote === '"') return text.replace(/["\\$`]/g, "\\$&").replaceAll("!", '"\\!"');
  return text.replace(/[ !"#$&'()*;<>?[\\\]^`{|}~]/g, "\\$&");
}
