import type { SyntaxNode } from "../tree.ts";
import type { Extraction } from "./extraction.ts";
import { type Term, UNKNOWN } from "./terms.ts";

/** Records the uses within a node and returns its value. `expected` is the type that its place calls for. */
export type Rule<W> = (walker: W, node: SyntaxNode, expected: Term | undefined) => Term | undefined;

/** Rules by node type. One key may name several types, with spaces between. */
export type Rules<W> = Readonly<Record<string, Rule<W>>>;

/** A table in which each word of a key has the key's value. */
export function byWord<T>(...tables: Readonly<Record<string, T>>[]): ReadonlyMap<string, T> {
  const entries = tables.flatMap((table) => Object.entries(table));
  return new Map(entries.flatMap(([words, value]) => words.split(" ").map((word) => [word, value] as const)));
}

/** Walks a tree by a dialect's rules. A node without a rule has its parts walked, and no known value. */
export abstract class Walker {
  protected abstract readonly rules: ReadonlyMap<string, Rule<never>>;

  constructor(readonly file: Extraction) {}

  visit(node: SyntaxNode | undefined, expected?: Term): Term {
    if (!node) return UNKNOWN;
    const rule = this.rules.get(node.type) as Rule<this> | undefined;
    return (rule ? rule(this, node, expected) : this.visitParts(node)) ?? UNKNOWN;
  }

  visitAll(nodes: readonly SyntaxNode[] | undefined): Term[] {
    return nodes?.map((node) => this.visit(node)) ?? [];
  }

  visitParts(node: SyntaxNode | undefined): undefined {
    for (const child of node?.children ?? []) if (child.named) this.visit(child);
  }

  /** Walks the parts in a scope of their own. */
  visitBlock(node: SyntaxNode): undefined {
    this.file.inScope("block", () => this.visitParts(node));
  }
}

/** The end of the innermost node of these types around a node. */
export function endOfEnclosing(node: SyntaxNode, types: ReadonlySet<string>): number {
  let outer = node.parent;
  while (outer && !types.has(outer.type)) outer = outer.parent;
  return outer?.end ?? Infinity;
}

/** The operator of a unary or binary expression. */
export function operatorOf(node: SyntaxNode | undefined): string {
  return (node?.type.match(/^(?:unary|binary|boolean)_/) && node.children.find(({ named }) => !named)?.type) || "";
}
