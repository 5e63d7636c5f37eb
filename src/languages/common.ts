import type { Canonical, Declared, SyntaxNode, UnitRule, UnitType } from "./language.ts";

/** The usual shape of a declaration: a node with a `name` and a `body`. */
export function declared(
  node: SyntaxNode,
  type: UnitType,
  exported: boolean,
  rest?: Partial<Declared>,
): Declared | undefined {
  const nameNode = rest?.nameNode ?? node.name;
  return nameNode && { type, node, body: node.field("body") ?? node.field("value"), exported, ...rest, nameNode };
}

/** Makes rules for declarations of the usual shape, given the language's notion of being public. */
export function rulesWith(isPublic: (node: SyntaxNode) => boolean): (type: UnitType) => UnitRule {
  return (type) => (node) => declared(node, type, isPublic(node));
}

/** One unit for each name of a declaration such as `int a, b;`. */
export function eachDeclared(
  names: readonly SyntaxNode[],
  declare: (name: SyntaxNode) => Declared | undefined,
): Declared[] {
  return names.flatMap((name) => declare(name) ?? []);
}

/** Applies `step` until it returns nothing. */
export function innermost(node: SyntaxNode, step: (node: SyntaxNode) => SyntaxNode | undefined): SyntaxNode {
  let current = node;
  for (let next = step(current); next; next = step(current)) current = next;
  return current;
}

export function isUpperCase(name: string): boolean {
  return /^_*[A-Z][A-Z\d_]*$/.test(name);
}

/** The text of a string literal that names a test, on one line. */
export function readTitle(literal: SyntaxNode): string {
  return literal.text
    .slice(1, -1)
    .replace(/\\(["'`])/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}

/** A test that is named by its title, as in `it("title", …)`. */
export function testUnit(node: SyntaxNode, title: SyntaxNode, body: SyntaxNode, name = readTitle(title)): Declared {
  return { type: "function", name, nameNode: title, node, body, exported: false };
}

/** Drops the given tokens from a node's children. */
export function without(...tokens: string[]): (node: SyntaxNode) => SyntaxNode[] {
  return (node) => node.children.filter((child) => !tokens.includes(child.type));
}

/** The shape of the tree already tells what parentheses group. */
export const withoutParentheses = without("(", ")");

/** A wrapped union or pattern gains a leading bar, which must not count. */
export function soleOperand({ operands }: SyntaxNode): Canonical {
  return operands.length === 1 ? operands : undefined;
}

/** Makes a token count even where it looks optional. */
export function keeping(token: string): (node: SyntaxNode) => Canonical {
  return (node) => node.children.map((child) => (child.type === token ? token : child));
}

/** The content of a string, whichever quotes it had to escape. */
export function unescapeQuotes(content: string): string {
  return content.includes("\\")
    ? content.replace(/\\(.)/gs, (sequence, character) => (`"'`.includes(character) ? character : sequence))
    : content;
}

/** A string between single characters, in either style of quotes. */
export function quotedString(node: SyntaxNode): string {
  return `"${unescapeQuotes(node.text.slice(1, -1))}`;
}

/** A chain of `+` with its adjacent strings joined, since formatters split a long string to wrap it. */
export function concatenation(node: SyntaxNode): Canonical {
  const terms: SyntaxNode[] = [];
  const first = innermost(node, (sum) => {
    const right = sum.type === node.type && sum.child("+") ? sum.field("right") : undefined;
    if (right) terms.push(right);
    return right && sum.field("left");
  });
  if (terms.length === 0) return undefined;
  const parts: (SyntaxNode | string)[] = [];
  for (const term of [first, ...terms.reverse()]) {
    const previous = parts.at(-1);
    const literal = literalIn(term);
    if (literal && typeof previous === "string") parts[parts.length - 1] = previous.slice(0, -1) + literal.slice(1);
    else parts.push("+", literal ?? term);
  }
  return parts.slice(1);
}

/** A string, or the one that `("a" + "b")` spells. */
function literalIn(term: SyntaxNode): string | undefined {
  if (term.type === "string_literal") return term.text.startsWith('"""') ? undefined : term.text;
  if (term.type !== "parenthesized_expression" || !/^\((?:\s*"(?:\\.|[^"\\])*"\s*[+)])+$/.test(term.text))
    return undefined;
  return `"${term.text
    .match(/"(?:\\.|[^"\\])*"/g)
    ?.map((piece) => piece.slice(1, -1))
    .join("")}"`;
}

/** Finds the nearest label above a member, such as `private`, in constant time when asked in source order. */
export function labelFinder(isLabel: (node: SyntaxNode) => boolean): (node: SyntaxNode) => SyntaxNode | undefined {
  const known = new WeakMap<SyntaxNode, SyntaxNode | undefined>();
  return (node) => {
    let above = node.previous;
    while (above && !isLabel(above) && !known.has(above)) above = above.previous;
    const label = above && !isLabel(above) ? known.get(above) : above;
    known.set(node, label);
    return label;
  };
}

/** Formatters change a number's case and its redundant zeros: `0XAB`, `.50`, `1E+3`. */
export function plainNumber(node: SyntaxNode): string {
  const text = node.text.toLowerCase();
  if (text.startsWith("0x")) return text;
  return text
    .replace(/^\./, "0.")
    .replace(/(\.\d*?)0+(?!\d)/, "$1")
    .replace("e+", "e");
}

/** A global pattern, and what to write instead of each match, at the same length. */
export type Respelling = readonly [pattern: RegExp, replace: (match: string) => string];

export function blank(code: string): string {
  return code.replace(/[^\n]/g, " ");
}

export function respelling(table: readonly Respelling[]): (text: string) => string {
  return (text) => table.reduce((result, [pattern, replace]) => result.replace(pattern, replace), text);
}
