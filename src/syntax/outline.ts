import type { Node } from "web-tree-sitter";
import type { Language } from "../languages/index.ts";
import { collectDeclarations, type Placed } from "./collect.ts";
import { docOf } from "./doc.ts";
import { fingerprinter } from "./fingerprint.ts";
import { type LineOf, lineIndex } from "./lines.ts";
import { readingOf, withTree } from "./parser.ts";
import { signatureOf } from "./signature.ts";
import { copyTree, type SyntaxNode, type SyntaxTree } from "./tree.ts";
import type { Outline, Unit } from "./unit.ts";

const STATEMENT_REACH = 300;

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

export function outlineOf(language: Language, text: string): Promise<Outline> {
  return withTree(language, text, (root) => outlineOfTree(language, root, text));
}

function outlineOfTree(language: Language, root: Node, text: string): Outline {
  const { text: read, faults } = readingOf(root) ?? { text, faults: [] };
  const tree = copyTree(root, read, language.opaque);
  const lineOf = lineIndex(text);
  const placed = collectDeclarations(language, tree);
  const describe = describer(language, tree, placed, lineOf);
  const fingerprintOf = fingerprinter(language, tree, text, faults);
  const errorLines = [...faults, ...trueErrors(language, tree, text).map((error) => error.start)].map(lineOf);
  return {
    units: placed.map((unit) => ({ ...describe(unit), fingerprint: fingerprintOf(unit.first, unit.last) })),
    errorLines: [...new Set(errorLines)].sort((a, b) => a - b),
  };
}

/** The whole tree, function bodies included, for a caller that walks it too. */
export function readTree(root: Node, text: string): SyntaxTree {
  return copyTree(root, readingOf(root)?.text ?? text);
}

/** The units of the outline, in the same order, without the cost of their fingerprints. */
export function declarationsOf(language: Language, tree: SyntaxTree, text: string): Declaration[] {
  const placed = collectDeclarations(language, tree);
  const describe = describer(language, tree, placed, lineIndex(text));
  return placed.map((unit) => ({
    unit: describe(unit),
    startIndex: unit.first.start,
    endIndex: unit.last.end,
    nameIndex: unit.nameNode.start,
    stub: unit.stub ?? false,
  }));
}

function describer(
  language: Language,
  tree: SyntaxTree,
  placed: readonly Placed[],
  lineOf: LineOf,
): (unit: Placed) => Declaration["unit"] {
  const indexes = new Map(placed.map((unit, index) => [unit.nameNode, index]));
  return (unit) => {
    const doc = docOf(unit, tree.comments);
    return {
      name: unit.name,
      type: unit.type,
      signature: signatureOf(unit, language.decorators ?? []),
      lines: { start: lineOf(unit.first.start), end: lineOf(lastOffsetOf(unit.last)) },
      nameLine: lineOf(unit.nameNode.start),
      doc: (doc ?? (unit.announcement && docOf(unit.announcement, tree.comments)))?.sentence || null,
      docLines: doc ? { start: lineOf(doc.start), end: lineOf(doc.end - 1) } : null,
      exported: unit.exported,
      parent: (unit.parent && indexes.get(unit.parent.nameNode)) ?? null,
    };
  };
}

/** Errors that a macro could explain are none, so long as the brackets pair up. */
function trueErrors({ excuses, isBalanced }: Language, { errors }: SyntaxTree, text: string): readonly SyntaxNode[] {
  if (!excuses || !errors[0] || !isBalanced?.(errors[0].source)) return errors;
  return errors.filter((error) => !excuses(statementAt(error, text)));
}

/** The statement in which an error begins, as far as a look at the text can tell. */
function statementAt({ start }: SyntaxNode, text: string): string {
  const before = text.slice(Math.max(start - STATEMENT_REACH, 0), start);
  const after = text.slice(start, start + STATEMENT_REACH);
  return before.slice(before.lastIndexOf(";") + 1).replace(/^.*\)\s*\{/s, "") + after.split("\n", 1)[0];
}

/** The last character of code. Some grammars let a node run on over the comments and line breaks after it. */
function lastOffsetOf(node: SyntaxNode): number {
  let last = node;
  for (let child: SyntaxNode | undefined = node; child; child = child.children.findLast(isCode)) last = child;
  return last.start + Math.max(last.text.trimEnd().length - 1, 0);
}

function isCode(node: SyntaxNode): boolean {
  // Code without semicolons puts one before a line that starts with a bracket. It is not part of the line above.
  const guardsNextLine = node.type === ";" && /^;[([`]/.test(node.source.slice(node.start, node.end + 1));
  return !node.isComment && node.end > node.start && !guardsNextLine;
}
