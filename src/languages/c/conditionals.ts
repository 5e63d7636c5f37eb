import { blankOut, type OffsetRange } from "../../syntax/lines.ts";
import { BRACKET, isComment, PIECE } from "./tokens.ts";

// An `#if` can stand anywhere, but the grammars of C, C++ and C# take it only between whole statements.

export interface Token extends OffsetRange {
  readonly text: string;
}

interface Conditional {
  /** Brackets opened and not closed so far. */
  balance: number;
  /** How many tokens there were before it. */
  readonly from: number;
  skipping: boolean;
  /** A branch ended within a statement, so the later branches must be skipped. */
  settled: boolean;
}

export const BRACKETS: Readonly<Record<string, number>> = { "(": 1, "{": 1, ")": -1, "}": -1 };

export function hideConditionals(text: string): string {
  if (!/^\s?[ \t]*#[ \t]*if/m.test(text)) return text;
  const hidden: OffsetRange[] = [];
  liveTokens(text, hidden);
  return blankOut(text, hidden);
}

/** The code of every branch that can be read in sequence with the others. The rest is added to `hidden`. */
export function liveTokens(source: string, hidden: OffsetRange[]): Token[] {
  const tokens: Token[] = [];
  const open: Conditional[] = [];
  for (const { 0: text, index: start } of source.matchAll(PIECE)) {
    const token = { text, start, end: start + text.length };
    const inner = open.at(-1);
    const keyword = text[0] === "#" ? /^#\s*(if|el|endif)/.exec(text)?.[1] : undefined;
    if (keyword || inner?.skipping) hidden.push(token);
    if (keyword === "if") {
      const settled = inner?.skipping ?? false;
      const skipping = settled || /^#\s*if\s+(?:0|false)\s*(?:$|\/)/.test(text);
      open.push({ balance: 0, from: tokens.length, settled, skipping });
    } else if (keyword === "el" && inner) {
      const isWhole = tokens.length === inner.from || (endsItem(tokens[inner.from - 1]) && endsItem(tokens.at(-1)));
      inner.settled ||= inner.balance !== 0 || !isWhole;
      inner.skipping = inner.settled;
    } else if (keyword === "endif") {
      open.pop();
      const outer = open.at(-1);
      if (outer && inner) outer.balance += inner.balance;
    } else if (text[0] === "#") {
      // The grammars end a macro's body at its first comment.
      for (const { 0: piece, index } of text.includes("/*") ? text.slice(1).matchAll(PIECE) : []) {
        if (isComment(piece) && !piece.includes("\n"))
          hidden.push({ start: start + 1 + index, end: start + 1 + index + piece.length });
      }
    } else if (!inner?.skipping && !isComment(text)) {
      if (inner && text.length === 1) inner.balance += BRACKETS[text] ?? 0;
      tokens.push(token);
    }
  }
  return tokens;
}

function endsItem(token: Token | undefined): boolean {
  return token === undefined || /^[;{},:\]]$/.test(token.text);
}

export function isBalanced(text: string): boolean {
  let balance = 0;
  for (const piece of text.match(BRACKET) ?? []) if (piece.length === 1) balance += BRACKETS[piece] ?? 0;
  return balance === 0;
}
