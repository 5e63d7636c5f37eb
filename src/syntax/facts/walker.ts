import type { SyntaxNode } from "../tree.ts";
import type { Extraction } from "./extraction.ts";
import { type Term, UNKNOWN } from "./terms.ts";

/** Records the uses within a node and returns its value. `expected` is the type that its context requires. */
export type Rule<W> = (walker: W, node: SyntaxNode, expected: Term | undefined) => Term | undefined;

/** Rules by node type. One key may name several types, with spaces between. */
export type Rules<W> = Readonly<Record<string, Rule<W>>>;

/** A table in which each word of a key has the key's value. */
export function byWord<T>(...tables: Readonly<Record<string, T>>[]): ReadonlyMap<string, T> {
  const entries = tables.flatMap((table) => Object.entries(table));
  return new Map(entries.flatMap(([words, value]) => words.split(" ").map((word) => [word, value] as const)));
}

/** Walks a tree by a dialect's rules. A node without a rule has its parts walked, and no known value. */
export class Walker {
  constructor(
    readonly file: Extraction,
    private readonly rules: ReadonlyMap<string, Rule<never>>,
  ) {}

  /** Sets a field of the walker for the duration of `walk`. */
  with<K extends keyof this, T>(key: K, value: this[K], walk: () => T): T {
    const outer = this[key];
    this[key] = value;
    const result = walk();
    this[key] = outer;
    return result;
  }

  visit(node: SyntaxNode | undefined, expected?: Term): Term {
    if (!node) return UNKNOWN;
    const rule = this.rules.get(node.type) as Rule<this> | undefined;
    return (rule ? rule(this, node, expected) : this.visitParts(node)) ?? UNKNOWN;
  }

  /** Visits the child that has this role. */
  field(node: SyntaxNode, role: string, expected?: Term): Term {
    return this.visit(node.field(role), expected);
  }

  /** Undefined, and not unknown, if there is no such child. */
  optional(node: SyntaxNode, role: string): Term | undefined {
    return node.field(role) && this.field(node, role);
  }

  visitAll(nodes: readonly SyntaxNode[] | undefined): Term[] {
    return nodes?.map((node) => this.visit(node)) ?? [];
  }

  operands(node: SyntaxNode | undefined): Term[] {
    return this.visitAll(node?.operands);
  }

  inBlock<T>(walk: () => T): T {
    return this.file.inScope("block", walk);
  }

  visitParts(node: SyntaxNode | undefined): undefined {
    for (const child of node?.children ?? []) if (child.named) this.visit(child);
  }
}

export const skip: Rule<Walker> = () => undefined;
export const block: Rule<Walker> = (walker, node) => walker.inBlock(() => walker.visitParts(node));
export const variable: Rule<Walker> = (walker, node) => walker.file.name(node);
/** Visits every operand, and has the value of the first. */
export const firstOperand: Rule<Walker> = (walker, node) => walker.operands(node)[0];

/** The operator of a unary or binary expression. */
export function operatorOf(node: SyntaxNode | undefined): string {
  return (node?.type.match(/^(?:unary|binary|boolean)_/) && node.children.find(({ named }) => !named)?.type) || "";
}
