import type { Grammar } from "./grammar.ts";
import { CLOSERS, type SyntaxNode, type SyntaxTree } from "./tree.ts";

// Notes store fingerprints, so any change to how they are computed needs a new version.
const VERSION = "v1";
const HEX_DIGITS = 16;

/** The fingerprint of a run of siblings. */
type Fingerprinter = (first: SyntaxNode, last: SyntaxNode) => string;

interface Visit {
  readonly node: SyntaxNode;
  readonly parts: readonly (SyntaxNode | string)[];
  next: number;
  /** How many parts wrote something. */
  written: number;
}

/** A run of siblings. */
export interface Run {
  readonly first: SyntaxNode;
  readonly last: SyntaxNode;
}

/** `faults` are the offsets at which the code was repaired. The `omitted` runs, in source order, are ignored. */
export function fingerprinter(
  grammar: Grammar,
  tree: SyntaxTree,
  text: string,
  faults: readonly number[],
  omitted: readonly Run[] = [],
): Fingerprinter {
  const { lexer } = grammar;
  let ofTree: Fingerprinter | undefined;
  return (first, last) => {
    const code = text.slice(first.start, last.end);
    if (lexer && (lexer.always || code !== first.source.slice(first.start, last.end)))
      return hash(lexer.tokens(textWithout(omitted, text, { first, last })));
    const isWithin = (offset: number, run: Run): boolean => offset >= run.first.start && offset < run.last.end;
    if (faults.some((offset) => isWithin(offset, { first, last }) && !omitted.some((run) => isWithin(offset, run))))
      return hash(textWithout(omitted, text, { first, last }).match(/\w+|\S/g) ?? []);
    ofTree ??= treeFingerprinter(grammar, tree, omitted);
    return ofTree(first, last);
  };
}

function textWithout(omitted: readonly Run[], text: string, { first, last }: Run): string {
  let kept = "";
  let at = first.start;
  for (const run of omitted) {
    if (run.first.start < at || run.last.end > last.end) continue;
    kept += `${text.slice(at, run.first.start)} `;
    at = run.last.end;
  }
  return kept + text.slice(at, last.end);
}

/**
 * Writes the tree once in postfix order: each token, and after a node's parts their number. So the shape counts, while
 * the grammar's names for nodes and its wrappers around a single node do not. A unit is a stretch of that sequence.
 */
function treeFingerprinter(grammar: Grammar, tree: SyntaxTree, omitted: readonly Run[]): Fingerprinter {
  const canonical = new Map(Object.entries(grammar.canonical ?? {}));
  const words: string[] = [];
  const starts = new Int32Array(tree.nodes.length);
  const ends = new Int32Array(tree.nodes.length);
  const visits: Visit[] = [];
  const isOmitted = new Uint8Array(tree.nodes.length);
  for (const { first, last } of omitted) {
    for (let id = first.id; (tree.nodes[id]?.start ?? last.end) < last.end; id++) isOmitted[id] = 1;
  }

  function enter(node: SyntaxNode): void {
    starts[node.id] = words.length;
    const form = canonical.get(node.type)?.(node) ?? plainForm(node);
    if (typeof form !== "string") {
      visits.push({ node, parts: form, next: 0, written: 0 });
      return;
    }
    ends[node.id] = words.push(form);
    countPart();
  }

  function countPart(): void {
    const visit = visits.at(-1);
    if (visit) visit.written++;
  }

  function isLayout(node: SyntaxNode, visit: Visit): boolean {
    if (node.type === ",") return isTrailing(visit);
    return node.type === ";" ? grammar.optionalSemicolons === true : node.type === "\n" || node.start === node.end;
  }

  if (tree.nodes[0]) enter(tree.nodes[0]);
  for (let visit = visits.at(-1); visit; visit = visits.at(-1)) {
    const part = visit.parts[visit.next++];
    if (part === undefined) {
      if (visit.written > 1) words.push(`\x01${visit.written}`);
      ends[visit.node.id] = words.length;
      visits.pop();
      if (visit.written > 0) countPart();
    } else if (typeof part !== "string" && part.named) {
      if (!part.isComment && !isOmitted[part.id]) enter(part);
    } else if (typeof part === "string" || !isLayout(part, visit)) {
      words.push(typeof part === "string" ? part : part.type);
      visit.written++;
    }
  }

  return (first, last) => hash(words.slice(starts[first.id], ends[last.id]));
}

function hash(words: readonly string[]): string {
  return `${VERSION}:${Bun.SHA256.hash(words.join("\0"), "hex").slice(0, HEX_DIGITS)}`;
}

function plainForm(node: SyntaxNode): string | readonly (SyntaxNode | string)[] {
  if (node.children.length === 0) return node.start === node.end ? [] : node.text;
  return node.children;
}

function isTrailing({ parts, next }: Visit): boolean {
  for (let index = next; ; index++) {
    const part = parts[index];
    if (part === undefined) return true;
    if (typeof part === "string") return false;
    if (!part.isComment) return CLOSERS.has(part.type);
  }
}
