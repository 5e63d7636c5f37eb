import type { Node, Parser, Tree } from "web-tree-sitter";
import runtimePath from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import type { Language } from "../languages/index.ts";
import { failure } from "../support/errors.ts";
import { type Repair, repairsFor } from "./repair.ts";
import { copyTree, type SyntaxNode } from "./tree.ts";

type Runtime = typeof import("web-tree-sitter");

/** Far above any real file, which parses at about a megabyte a second. */
const BASE_BUDGET_MS = 3000;
const BUDGET_MS_PER_CHARACTER = 0.004;

let runtime: Promise<Runtime> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** What a tree was parsed from, which is the file's text unless macros were hidden or brackets balanced. */
const readings = new WeakMap<Tree, Repair>();

/**
 * Parses the text and lends its tree to `use`. No node may outlive the call. Throws `parse_timeout` rather than hang.
 * Offsets and rows are those of the text, even where the grammar was shown a mended copy.
 */
export async function withTree<T>(language: Language, text: string, use: (root: Node) => T): Promise<T> {
  const tree = bestTree(language, await parserFor(language), language.hide?.(text) ?? text);
  try {
    return use(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function readingOf(root: Node): Repair | undefined {
  return readings.get(root.tree);
}

/** A tree with errors gives way to that of a mended text, if that one is less damaged. */
function bestTree(language: Language, parser: Parser, text: string): Tree {
  let best = parse(parser, text);
  let reading: Repair = { text, faults: [] };
  try {
    for (const mend of best.rootNode.hasError ? repairsFor(language, text) : []) {
      const repair = best.rootNode.hasError ? mend(tokensOf(best.rootNode, reading.text), reading.text) : undefined;
      if (!repair || repair.text === reading.text) continue;
      const mended = language.hide?.(repair.text) ?? repair.text;
      let other = parse(parser, mended);
      if (damageOf(other.rootNode) < Math.min(repair.tolerance ?? Infinity, damageOf(best.rootNode))) {
        [best, other] = [other, best];
        reading = { text: mended, faults: [...reading.faults, ...repair.faults] };
      }
      other.delete();
    }
  } catch (error) {
    best.delete();
    throw error;
  }
  readings.set(best, reading);
  return best;
}

function tokensOf(root: Node, text: string): SyntaxNode[] {
  return copyTree(root, text).nodes.filter(
    (node) => node.children.length === 0 && node.end > node.start && !node.isComment,
  );
}

/** The length of what the grammar skipped, and of each node that it could end only with a made-up bracket. */
function damageOf(root: Node): number {
  let damage = 0;
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.isError) damage += node.endIndex - node.startIndex + 1;
    else if (node.isMissing) damage++;
    else if (node.hasError) {
      const last = node.lastChild;
      if (last?.isMissing && last.type !== ";") damage += node.endIndex - node.startIndex;
      for (const child of node.children) pending.push(child);
    }
  }
  return damage;
}

function parse(parser: Parser, text: string): Tree {
  const deadline = performance.now() + BASE_BUDGET_MS + text.length * BUDGET_MS_PER_CHARACTER;
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (tree) return tree;
  // Otherwise the next parse would resume this one.
  parser.reset();
  throw failure("parse_timeout", "The file took too long to parse.", "Address it by --lines instead of by name.");
}

function parserFor({ grammar }: Language): Promise<Parser> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function loadParser(grammarPath: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const [treeSitter, grammar] = await Promise.all([runtime, embedded(grammarPath)]);
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(grammar));
}

async function loadRuntime(): Promise<Runtime> {
  const [treeSitter, wasmBinary] = await Promise.all([import("web-tree-sitter"), embedded(runtimePath)]);
  await treeSitter.Parser.init({ wasmBinary });
  return treeSitter;
}

function embedded(path: string): Promise<Uint8Array> {
  return Bun.file(path).bytes();
}
