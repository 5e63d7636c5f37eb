import type { Placed } from "./collect.ts";
import type { SyntaxNode } from "./tree.ts";

const MAX_LENGTH = 500;
/** Tokens that only lead to the body, or end the declaration. */
const DANGLING = new Set(["=", ":=", ":", ";", ",", "{", "=>"]);
const CLOSERS = new Set([")", "]", "}", ">"]);

/** The declaration up to its body, on one line and the same however it was wrapped. */
export function signatureOf({ node, body, nameNode }: Placed, decorators: readonly string[]): string {
  const tokens = tokensOf(node, body?.start ?? node.end, decorators);
  while (DANGLING.has(tokens.at(-1)?.text ?? "")) tokens.pop();

  let signature = "";
  let previous: SyntaxNode | undefined;
  for (const [index, token] of tokens.entries()) {
    if (isIdle(token, tokens[index + 1])) continue;
    if (previous && isSpaced(previous, token)) signature += " ";
    signature += token.text.trim().replace(/\s*\n\s*/g, " ");
    previous = token;
  }
  // `typedef struct { … } name` is named after its body.
  if (body && nameNode.start >= body.end) signature += ` ${nameNode.text}`;
  return signature.length > MAX_LENGTH ? `${signature.slice(0, MAX_LENGTH - 1).toWellFormed()}…` : signature.trim();
}

function tokensOf(root: SyntaxNode, end: number, decorators: readonly string[]): SyntaxNode[] {
  const tokens: SyntaxNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node && node.start < end && tokens.length < MAX_LENGTH; node = pending.pop()) {
    if (
      node.isComment ||
      node.start === node.end ||
      node.type === "line_continuation" ||
      decorators.includes(node.type)
    )
      continue;
    const isLiteral = node.type.includes("string") && node.end <= end;
    if (node.children.length === 0 || isLiteral) tokens.push(node);
    else for (const child of node.children.slice(0, MAX_LENGTH).reverse()) pending.push(child);
  }
  return tokens;
}

/** What wrapping adds: a separator before a closing bracket, a bar before the first member of a union. */
function isIdle(token: SyntaxNode, next: SyntaxNode | undefined): boolean {
  if (token.type === "|") return !token.previous && token.parent?.type === "union_type";
  return (token.type === "," || token.type === ";") && CLOSERS.has(next?.type ?? "");
}

function isSpaced(left: SyntaxNode, right: SyntaxNode): boolean {
  if (["(", "["].includes(left.type) || [")", "]", ",", "."].includes(right.type)) return false;
  if (left.type === ",") return true;
  const gap = left.source.slice(left.end, right.start);
  return gap.includes("\n") ? left.type !== "<" && right.type !== ">" : gap !== "";
}
