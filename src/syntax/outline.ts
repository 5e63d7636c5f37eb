import type { Node } from "web-tree-sitter";
import { collectDeclarations, type Qualified } from "./collect.ts";
import { findDoc } from "./doc.ts";
import { fingerprinter } from "./fingerprint.ts";
import type { Grammar } from "./grammar.ts";
import { type LineOf, lineIndex } from "./lines.ts";
import { type Parsed, withTree } from "./parser.ts";
import { formatSignature } from "./signature.ts";
import { copyTree, type SyntaxNode, type SyntaxTree } from "./tree.ts";
import type { Outline, Unit } from "./unit.ts";

/** A unit and where its syntax lies, in the offsets of tree-sitter's nodes. */
export interface Declaration {
  readonly unit: Omit<Unit, "fingerprint">;
  /** The span of the whole declaration, with its decorators and any `export`. */
  readonly startIndex: number;
  readonly endIndex: number;
  /** Where the node of the name starts. */
  readonly nameIndex: number;
  /** A prototype or signature whose implementation is not in this file. */
  readonly stub: boolean;
}

export async function parseOutline(grammar: Grammar, text: string): Promise<Outline> {
  const { isBackdated, ...outline } = await readOutline(grammar, text);
  if (!isBackdated) return outline;
  // Stored fingerprints come from the tree with its errors, so a unit that it has too keeps that fingerprint.
  const place = ({ name, lines }: Unit): string => `${lines.start} ${lines.end} ${name}`;
  const stored = Map.groupBy((await readOutline({ ...grammar, backdate: undefined }, text)).units, place);
  const units = outline.units.map((unit) => ({
    ...unit,
    fingerprint: (stored.get(place(unit))?.shift() ?? unit).fingerprint,
  }));
  return { ...outline, units };
}

type ReadOutline = Outline & { readonly isBackdated: boolean };

function readOutline(grammar: Grammar, text: string): Promise<ReadOutline> {
  const read = (root: Node, { text: parsed, faults, backdated }: Parsed): ReadOutline => {
    const tree = copyTree(root, parsed, grammar.opaque);
    const lineOf = lineIndex(text);
    const found = collectDeclarations(grammar, tree, text);
    const describe = describer(grammar, tree, found, lineOf);
    const fingerprint = fingerprinter(grammar, tree, text, [...faults, ...backdated]);
    const errors = grammar.repair?.realErrors?.(tree.errors, text) ?? tree.errors;
    const errorLines = [...faults, ...errors.map(({ start }) => start)].map(lineOf);
    return {
      units: found.map((unit) => ({ ...describe(unit), fingerprint: fingerprint(unit.first, unit.last) })),
      errorLines: [...new Set(errorLines)].sort((a, b) => a - b),
      isBackdated: backdated.length > 0,
    };
  };
  // A file is outlined first, and then often read for its comments, signatures or calls.
  return withTree(grammar, text, read, { keeps: true });
}

/** The units of the outline, in the same order, without the cost of their fingerprints. */
export function findDeclarations(grammar: Grammar, tree: SyntaxTree, text: string): Declaration[] {
  const found = collectDeclarations(grammar, tree, text);
  const describe = describer(grammar, tree, found, lineIndex(text));
  return found.map((unit) => ({
    unit: describe(unit),
    startIndex: unit.first.start,
    endIndex: unit.last.end,
    nameIndex: unit.nameNode.start,
    stub: unit.stub ?? false,
  }));
}

function describer(
  grammar: Grammar,
  tree: SyntaxTree,
  found: readonly Qualified[],
  lineOf: LineOf,
): (unit: Qualified) => Declaration["unit"] {
  const indexes = new Map(found.map((unit, index) => [unit.nameNode, index]));
  return (unit) => {
    const doc = findDoc(unit, tree.comments, grammar);
    return {
      name: unit.name,
      type: unit.type,
      signature: unit.signature ?? formatSignature(unit, grammar),
      lines: { start: lineOf(unit.first.start), end: lineOf(lastOffset(unit.last)) },
      nameLine: lineOf(unit.nameNode.start),
      doc: (doc ?? (unit.prototype && findDoc(unit.prototype, tree.comments, grammar)))?.sentence || null,
      docLines: doc ? { start: lineOf(doc.start), end: lineOf(doc.end - 1) } : null,
      exported: unit.exported,
      parent: (unit.parent && indexes.get(unit.parent.nameNode)) ?? null,
      ...(unit.implicit && { implicit: true }),
    };
  };
}

/** The last character of code. Some grammars let a node run on over the comments and line breaks after it. */
function lastOffset(node: SyntaxNode): number {
  let last = node;
  for (let child: SyntaxNode | undefined = node; child; child = child.children.findLast(isCode)) last = child;
  return last.start + Math.max(last.text.trimEnd().length - 1, 0);
}

function isCode(node: SyntaxNode): boolean {
  // Code without semicolons puts one before a line that starts with a bracket. It is not part of the line above.
  const guardsNextLine = node.type === ";" && /^;[([`]/.test(node.source.slice(node.start, node.end + 1));
  return !node.isComment && node.end > node.start && !guardsNextLine;
}
