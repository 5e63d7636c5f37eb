import type { Qualified } from "./collect.ts";
import type { Grammar } from "./grammar.ts";
import { CLOSERS, type SyntaxNode } from "./tree.ts";

const MAX_LENGTH = 500;
/** Tokens that only lead to the body, or end the declaration. */
const DANGLING = new Set(["=", ":=", ":", ";", ",", "{", "=>"]);

/** The declaration up to its body, on one line and the same however it was wrapped. */
export function formatSignature({ node, body, nameNode }: Qualified, grammar: Grammar): string {
  const tokens = listTokens(node, body?.start ?? node.end, grammar);
  while (DANGLING.has(tokens.at(-1)?.text ?? "")) tokens.pop();

  let signature = "";
  let unclosed = 0;
  let previous: SyntaxNode | undefined;
  for (const [index, token] of tokens.entries()) {
    if ((token.type === "," || token.type === ";") && CLOSERS.has(tokens[index + 1]?.type ?? "")) continue;
    if (previous && grammar.signatures?.needsSemicolon?.(previous, token)) signature += ";";
    if (previous && isSpaced(previous, token)) signature += " ";
    signature += token.text.trim().replace(/\s*\n\s*/g, " ");
    previous = token;
    if (token.type === "(") unclosed++;
    else if (token.type === ")") unclosed--;
  }
  // The body of a wrapped function stands within the wrapper's parentheses.
  signature += ")".repeat(Math.max(unclosed, 0));
  // `typedef struct { … } name` is named after its body.
  if (body && nameNode.start >= body.end) signature += ` ${nameNode.text}`;
  return signature.length > MAX_LENGTH ? `${signature.slice(0, MAX_LENGTH - 1).toWellFormed()}…` : signature.trim();
}

/** Whether two signatures differ in no more than a formatter's choice of spaces, quotes, parentheses and separators. */
export function sameSignature(a: string, b: string): boolean {
  const essence = (signature: string): string => signature.replace(/[\s(),;]/g, "").replaceAll("'", '"');
  return a === b || essence(a) === essence(b);
}

function listTokens(root: SyntaxNode, end: number, grammar: Grammar): SyntaxNode[] {
  const tokens: SyntaxNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node && node.start < end && tokens.length < MAX_LENGTH; node = pending.pop()) {
    if (node.isComment || node.start === node.end) continue;
    if (grammar.decorators?.includes(node.type) || grammar.signatures?.omits?.(node)) continue;
    const isLiteral = node.type.includes("string") && node.end <= end;
    if (node.children.length === 0 || isLiteral) tokens.push(node);
    else for (const child of node.children.slice(0, MAX_LENGTH).reverse()) pending.push(child);
  }
  return tokens;
}

function isSpaced(left: SyntaxNode, right: SyntaxNode): boolean {
  if (["(", "["].includes(left.type) || [")", "]", ",", "."].includes(right.type)) return false;
  if (left.type === ",") return true;
  const gap = left.source.slice(left.end, right.start);
  return gap.includes("\n") ? left.type !== "<" && right.type !== ">" : gap !== "";
}
