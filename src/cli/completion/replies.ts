import type { Quote, TypedLine } from "./line.ts";
import type { Shell } from "./shell.ts";
import type { Offer } from "./values.ts";

/**
 * The lines that each shell's script reads. Bash and zsh are given only what to add to the word, so that whatever
 * quoting the user began with stays as it is.
 */
export const REPLIES: Readonly<Record<Shell, (offers: readonly Offer[], line: TypedLine) => string[]>> = {
  /** What replaces Readline's word, quoted and with its closing space; then what a list shows. */
  bash: (offers, { current, quote, escaping, tail }) =>
    offers.map(({ word, label, open }) => {
      const rest = quotedForBash(word.slice(current.length), quote);
      // Readline closes a quote by itself unless the text ends in one, so no space can follow there.
      const ending = open ? "" : (quote ?? " ");
      return `${escaping ? tail.slice(0, -1) : tail}${rest}${ending}\t${label ?? word}`;
    }),

  /** Whether the word is open; what to add to it; and what a list shows. */
  zsh(offers, { current }) {
    const width = offers.reduce((widest, { word, label }) => Math.max(widest, (label ?? word).length), 0);
    return offers.map(({ word, label = word, description, open }) => {
      const shown = description ? `${label.padEnd(width)}  -- ${description}` : label;
      return `${open ? "open" : description ? "described" : "plain"}\t${word.slice(current.length)}\t${shown}`;
    });
  },

  fish: (offers) => offers.map(({ word, description }) => (description ? `${word}\t${description}` : word)),
};

export function quotedForBash(text: string, quote: Quote): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  // Within double quotes, nothing keeps `!` from expanding history.
  if (quote === '"') return text.replace(/["\\$`]/g, "\\$&").replaceAll("!", '"\\!"');
  return text.replace(/[ !"#$&'()*;<>?[\\\]^`{|}~]/g, "\\$&");
}
