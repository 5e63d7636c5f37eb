import type { Node, Parser, Tree } from "web-tree-sitter";
import runtimePath from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import { failure } from "../support/errors.ts";
import type { Language } from "./languages/index.ts";
import { balanceBrackets, type Repair } from "./repair.ts";
import { copyTree } from "./tree.ts";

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
  const tree = bestTree(language, await parserFor(language), language.preprocessor?.hide(text) ?? text);
  try {
    return use(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function readingOf(root: Node): Repair | undefined {
  return readings.get(root.tree);
}

function bestTree(language: Language, parser: Parser, text: string): Tree {
  const plain = parse(parser, text);
  const repair =
    plain.rootNode.hasError && !language.preprocessor?.isBalanced(text)
      ? balanceBrackets(language, copyTree(plain.rootNode, text), text)
      : undefined;
  readings.set(plain, { text, faults: [] });
  if (!repair) return plain;

  let unused = plain;
  try {
    const mended = parse(parser, repair.text);
    readings.set(mended, repair);
    if (unreadLength(mended.rootNode) <= unreadLength(plain.rootNode)) return mended;
    unused = mended;
    return plain;
  } finally {
    unused.delete();
  }
}

function unreadLength(root: Node): number {
  let length = 0;
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.isError) length += node.endIndex - node.startIndex;
    else if (node.hasError) for (const child of node.children) pending.push(child);
  }
  return length;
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
