// Counts the tokens of a directory's outline, against its source and against an outline with forward edges too.
// Usage: bun scripts/benchmarks/call-graph/tokens.ts REPOSITORY DIRECTORY
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { Runner, ULTRAGIT } from "../scale/runner.ts";

interface Node {
  readonly id: string;
  readonly dependents: readonly string[];
}

const [repository, directory] = Bun.argv.slice(2);
if (!repository || !directory) throw new Error("usage: tokens.ts REPOSITORY DIRECTORY");
const runner = new Runner(repository);
const outline = (path: string, format: string): string => runner.run([ULTRAGIT, "outline", path, "--format", format]);
const nodesOf = (path: string): Node[] => JSON.parse(outline(path, "json")).nodes;
const tokensOf = (text: string): number => countTokens(text, { disallowedSpecial: new Set() });

const nodes = nodesOf(directory);
const edges = nodesOf(".").flatMap(({ id, dependents }) => dependents.map((caller) => ({ caller, id })));
const byCaller = Map.groupBy(edges, ({ caller }) => caller);
const bothWays = nodes.map((node) => ({ ...node, dependencies: byCaller.get(node.id)?.map(({ id }) => id) ?? [] }));

const files = new Set(nodes.map(({ id }) => id.slice(0, id.indexOf("::"))));
const sourceOf = (paths: Iterable<string>): number =>
  [...paths].reduce((sum, file) => sum + tokensOf(readFileSync(join(repository, file), "utf8")), 0);
const source = sourceOf(files);
const tests = sourceOf(JSON.parse(outline(directory, "compact")).tests ?? []);
const skeleton = tokensOf(outline(directory, "json"));
const forward = tokensOf(JSON.stringify({ nodes: bothWays }));
const compact = tokensOf(outline(directory, "compact"));
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

console.log(`${files.size} files with ${nodes.length} units, in tokens of o200k_base`);
console.table([
  { form: "source", tokens: source, "of source": percent(1) },
  { form: "skeleton with forward edges", tokens: forward, "of source": percent(forward / source) },
  { form: "skeleton", tokens: skeleton, "of source": percent(skeleton / source) },
  { form: "compact", tokens: compact, "of source": percent(compact / source) },
]);
console.log(`Leaving out forward edges saves ${percent(1 - skeleton / forward)}.`);
console.log(`Compact is ${percent(compact / (source - tests))} of the source without its tests.`);
