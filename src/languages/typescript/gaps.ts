import type { SyntaxNode } from "../language.ts";

/** Rewrites valid TypeScript that the grammar does not know, keeping every offset. */
export function respell(tokens: readonly SyntaxNode[], source: string): string {
  let result = "";
  const replace = (start: number, replacement: string): void => {
    if (start >= result.length) result += source.slice(result.length, start) + replacement;
  };
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1];
    const after = tokens[index + 1];
    if (!before || !after) continue;
    if (isTypeOnlyStar(before, token, after) || isVariance(before, token, after)) {
      replace(token.start, " ".repeat(token.text.length));
    } else if (startsCallSignature(before, token)) {
      replace(token.start - 1, ";");
    }
  }
  return result + source.slice(result.length);
}

/** `export type * from "…"`. */
function isTypeOnlyStar(before: SyntaxNode, token: SyntaxNode, after: SyntaxNode): boolean {
  return after.type === "*" && token.text === "type" && before.text === "export";
}

/** `interface Box<in out T>`. */
function isVariance(before: SyntaxNode, token: SyntaxNode, after: SyntaxNode): boolean {
  const isModifier = token.text === "in" || token.text === "out";
  return isModifier && ["<", ",", "in", "const"].includes(before.text) && /^(?:out$|[A-Z_$])/.test(after.text);
}

/** `<T>(value: T): T` on the line after a member that has no semicolon. */
function startsCallSignature(before: SyntaxNode, token: SyntaxNode): boolean {
  if (token.type !== "<" || !/[\w\])}>'"]$/.test(before.text) || ["=>", "return"].includes(before.text)) return false;
  const { source, start, end } = token;
  return source[end] !== " " && /\n[ \t]+$/.test(source.slice(Math.max(before.end, start - 80), start));
}
