import type { Shell } from "./shell.ts";

export type Quote = "'" | '"' | undefined;

/** A command line up to the cursor, split into unquoted words. */
export interface TypedLine {
  readonly earlier: readonly string[];
  /** The word under the cursor; empty after a space. */
  readonly current: string;
  /** The quote that is still open. */
  readonly quote: Quote;
  /** Whether the line ends in a backslash that has nothing to escape yet. */
  readonly escaping: boolean;
  /** The end of the line, as typed, that Readline will replace: from the open quote or the last of `breaks`. */
  readonly tail: string;
}

/** Splits a line as the shell would, but expands and runs nothing. */
export function readLine(line: string, shell: Shell, breaks = ""): TypedLine {
  const escapable = { "'": shell === "fish" ? "'\\" : "", '"': '"\\$`' };
  const earlier: string[] = [];
  let word: string | undefined;
  let quote: Quote;
  let escaping = false;
  let lastBreak = 0;
  let quoteStart = 0;
  for (let at = 0; at < line.length; at++) {
    const character = line.charAt(at);
    const next = line.charAt(at + 1);
    if (character === "\\" && (!quote || (escapable[quote] !== "" && escapable[quote].includes(next)))) {
      escaping = next === "";
      if (next !== "\n") word = (word ?? "") + next;
      at++;
    } else if (character === quote) {
      quote = undefined;
    } else if (!quote && (character === "'" || character === '"')) {
      [word, quote, quoteStart] = [word ?? "", character, at + 1];
    } else if (!quote && " \t\n".includes(character)) {
      if (word !== undefined) earlier.push(word);
      [word, lastBreak] = [undefined, at + 1];
    } else {
      word = (word ?? "") + character;
      // Readline keeps these two in the text that it replaces.
      if (!quote && breaks.includes(character)) lastBreak = "@$".includes(character) ? at : at + 1;
    }
  }
  return { earlier, current: word ?? "", quote, escaping, tail: line.slice(quote ? quoteStart : lastBreak) };
}
