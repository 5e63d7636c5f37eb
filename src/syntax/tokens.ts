import type { LineOf, OffsetRange } from "./lines.ts";

/** A word or an operator. Braces, separators and quotes are layout, so a formatter changes no token. */
export interface Token {
  readonly text: string;
  readonly offset: number;
  readonly line: number;
  /** `type` is an annotation or a modifier, which does not change what the code does. */
  readonly role: "code" | "string" | "type" | "comment";
}

/** Text that is not read as plain code. `text` is in no known language, and a `bracket` is a token by itself. */
export interface Stretch extends OffsetRange {
  readonly role: Token["role"] | "text" | "bracket" | "skipped";
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const PATTERNS = {
  code: /[\p{L}\p{N}_$]+|[-=]>|[<>=!]=+|&&|\|\||\+\+|--|\.\.[.=]?|[-+*/%<>=!&|^?~@#[]/gu,
  string: /[\p{L}\p{N}_]+|[^\s'"`\\]|(?<=['"`]) +| +(?=['"`])|(?<=['"`])(?=['"`]$)/gu,
  text: /[\p{L}\p{N}_$]+|[^\s'"`,;]/gu,
  bracket: /./g,
  type: WORD,
  comment: WORD,
};
const DECLARING = new Set(["const", "let", "var", "final", "export", "mut", "as", "->"]);
const BEHAVIOURAL = new Set(["volatile", "synchronized", "async", "unsafe", "transient"]);

/** The stretches are in order. What lies between them is code. */
export function readTokens(text: string, stretches: readonly Stretch[], lineOf: LineOf): Token[] {
  const tokens: Token[] = [];
  const read = ({ start, end, role }: Stretch): void => {
    if (role === "skipped" || start >= end) return;
    for (const { 0: word, index } of text.slice(start, end).matchAll(PATTERNS[role])) {
      const offset = start + index;
      tokens.push({ text: word, offset, line: lineOf(offset), role: chooseRole(word, role) });
    }
  };
  let at = 0;
  for (const stretch of stretches) {
    read({ start: at, end: stretch.start, role: "code" });
    read(stretch);
    at = Math.max(at, stretch.end);
  }
  read({ start: at, end: text.length, role: "code" });
  return tokens;
}

/** Whether a token takes part in what the code does. */
export function isCode({ role }: Token): boolean {
  return role === "code" || role === "string";
}

export function isName({ role, text }: Token): boolean {
  return role === "code" && /^[\p{L}_$]/u.test(text);
}

function chooseRole(word: string, role: Exclude<Stretch["role"], "skipped">): Token["role"] {
  if (role === "code") return DECLARING.has(word) ? "type" : role;
  if (role === "type") return BEHAVIOURAL.has(word) ? "code" : role;
  return role === "text" || role === "bracket" ? "code" : role;
}
