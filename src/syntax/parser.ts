import type { Node, Parser, Tree } from "web-tree-sitter";
import { failure } from "../support/errors.ts";
import { lazy, memoize } from "../support/lazy.ts";
import type { Grammar } from "./grammar.ts";
import { type Repair, repairsFor } from "./repair.ts";
import { runtime } from "./subtrees.ts";
import { copyTree, type SyntaxNode } from "./tree.ts";
import { compileModule, RUNTIME_PATH } from "./wasm.ts";

/** Far above any real file, which parses at about a megabyte a second. */
const BASE_BUDGET_MS = 3000;
const BUDGET_MS_PER_CHARACTER = 0.004;

export interface Parsed extends Repair {
  /** Where syntax that is newer than the grammar was respelled. The tree lacks something there. */
  readonly backdated: readonly number[];
}

interface KeptTree {
  readonly grammar: Grammar;
  readonly text: string;
  readonly tree: Tree;
  readonly parsed: Parsed;
}

/** A tree takes many times the memory of its text. */
const MAX_KEPT_CHARACTERS = 768 * 1024;
const MAX_KEPT_TREES = 64;

/** Oldest first. */
const kept: KeptTree[] = [];

/**
 * Passes the tree to `use`, with the text of its nodes, which may be repaired but has the same offsets.
 * No node may outlive the call. Throws `parse_timeout` rather than hang.
 * With `keeps`, the next few calls for the same text take this tree and do not parse again.
 */
export async function withTree<T>(
  grammar: Grammar,
  text: string,
  use: (root: Node, parsed: Parsed) => T,
  { keeps = false } = {},
): Promise<T> {
  const parser = await loadParser(grammar.wasm);
  const known = kept.find((each) => each.grammar === grammar && each.text === text);
  const [tree, parsed] = known ? [known.tree, known.parsed] : parseAndRepair(grammar, parser, text);
  try {
    return use(tree.rootNode, parsed);
  } finally {
    if (!known && keeps) keep({ grammar, text, tree, parsed });
    else if (!known) tree.delete();
  }
}

function keep(tree: KeptTree): void {
  kept.push(tree);
  while (kept.length > MAX_KEPT_TREES || kept.reduce((sum, { text }) => sum + text.length, 0) > MAX_KEPT_CHARACTERS)
    kept.shift()?.tree.delete();
}

function parseAndRepair(grammar: Grammar, parser: Parser, text: string): [Tree, Parsed] {
  const code = grammar.extractCode?.(text) ?? text;
  const shown = grammar.hide?.(code) ?? code;
  let given = grammar.disguise?.(shown) ?? shown;
  let [tree, repair] = bestTree(grammar, parser, given);
  const backdated: number[] = [];
  try {
    const older = ((tree.rootNode.hasError || repair.faults.length > 0) && grammar.backdate?.(given)) || given;
    if (older !== given) {
      let [other, otherRepair] = bestTree(grammar, parser, older);
      if (errorSize(other.rootNode) + otherRepair.faults.length < errorSize(tree.rootNode) + repair.faults.length) {
        for (let at = 0; at < older.length; at++) if (older[at] !== given[at]) backdated.push(at);
        [tree, other, repair, given] = [other, tree, otherRepair, older];
      }
      other.delete();
    }
  } catch (error) {
    tree.delete();
    throw error;
  }
  return [tree, { text: repair.text === given ? shown : repair.text, faults: repair.faults, backdated }];
}

/** Prefers the tree of a repaired text if it has fewer errors. */
function bestTree(grammar: Grammar, parser: Parser, text: string): [Tree, Repair] {
  let best = parse(parser, text);
  let parsed: Repair = { text, faults: [] };
  try {
    for (const attempt of best.rootNode.hasError ? repairsFor(grammar.repair ?? {}, text) : []) {
      const repair = best.rootNode.hasError ? attempt(listTokens(best.rootNode, parsed.text), parsed.text) : undefined;
      if (!repair || repair.text === parsed.text) continue;
      const repaired = grammar.hide?.(repair.text) ?? repair.text;
      let other = parse(parser, repaired);
      if (errorSize(other.rootNode) < Math.min(repair.tolerance ?? Infinity, errorSize(best.rootNode))) {
        [best, other] = [other, best];
        parsed = { text: repaired, faults: [...parsed.faults, ...repair.faults] };
      }
      other.delete();
    }
  } catch (error) {
    best.delete();
    throw error;
  }
  return [best, parsed];
}

function listTokens(root: Node, text: string): SyntaxNode[] {
  return copyTree(root, text).nodes.filter(
    (node) => node.children.length === 0 && node.end > node.start && !node.isComment,
  );
}

/** The length of the skipped text, and of each node that lacks its closing bracket. */
function errorSize(root: Node): number {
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
  const budget = BASE_BUDGET_MS + text.length * BUDGET_MS_PER_CHARACTER;
  const [deadline, usage] = [performance.now() + budget, process.cpuUsage()];
  // Time spent waiting for a busy machine does not count, or an answer would depend on the load.
  const isOverdue = (): boolean => performance.now() > deadline && process.cpuUsage(usage).user / 1000 > budget;
  const tree = parser.parse(text, null, { progressCallback: isOverdue });
  if (tree) return tree;
  // Otherwise the next parse would resume this one.
  parser.reset();
  throw failure("parse_timeout", "The file took too long to parse.", "Address it by --lines instead of by name.");
}

const loadParser = memoize(async (wasm: string): Promise<Parser> => {
  const [treeSitter, grammar] = await Promise.all([loadRuntime(), compileModule(wasm)]);
  return new treeSitter.Parser().setLanguage(treeSitter.Language.loadSync(grammar));
});

const loadRuntime = lazy(async () => {
  const [treeSitter, module] = await Promise.all([import("web-tree-sitter"), compileModule(RUNTIME_PATH)]);
  type Receiver = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;
  const instantiateWasm = (imports: Bun.WebAssembly.Imports, receive: Receiver): void =>
    receive(new WebAssembly.Instance(module, imports), module);
  await treeSitter.Parser.init(Object.assign(runtime, { instantiateWasm }));
  return treeSitter;
});
