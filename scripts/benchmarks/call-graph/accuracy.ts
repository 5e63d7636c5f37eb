// Scores the call graph against what `truth-typescript.ts` or `truth-python.ts` printed, and lists each disagreement.
// An edge is a function or method and the outermost unit that calls it. Constructors are left out, since tools model
// them differently. A silent miss is a true edge that `callers` lists neither as certain nor as possible.
// Usage: bun scripts/benchmarks/call-graph/accuracy.ts REPOSITORY TRUTH.json [BINARY]
import { bareName } from "../../../src/syntax/anchors.ts";
import { Runner, ULTRAGIT } from "../scale/runner.ts";
import type { CallSite, Target, Truth } from "./truth.ts";

interface Node {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly lines: { readonly start: number; readonly end: number };
  readonly dependents: readonly string[];
}

const [repository, truthFile, binary = ULTRAGIT] = Bun.argv.slice(2);
if (!repository || !truthFile) throw new Error("usage: accuracy.ts REPOSITORY TRUTH.json [BINARY]");
const runner = new Runner(repository);
const truth: Truth = await Bun.file(truthFile).json();
if (runner.git("rev-parse", "HEAD") !== truth.commit) throw new Error(`the truth is of commit ${truth.commit}`);
const ask = <T>(...args: string[]): T => JSON.parse(runner.run([binary, ...args, "--format", "json"]));

const files = new Set(truth.files);
const unitsByFile = Map.groupBy(truth.units, ({ file }) => file);
const { nodes } = ask<{ nodes: Node[] }>("outline", truth.directory, "--level", "summary");
const nodesById = new Map(nodes.map((node) => [node.id, node]));
const fileOf = (id: string): string => id.slice(0, id.indexOf("::"));
const targetsByName = Map.groupBy(truth.targets, ({ file, name }) => `${file} ${bareName(name)}`);
const nodesByTarget = Map.groupBy(nodes, findTarget);

function findTarget({ id, name, lines }: Node): Target | undefined {
  const distance = ({ line }: Target): number => Math.abs(line - lines.start);
  const namesakes = targetsByName.get(`${fileOf(id)} ${bareName(name)}`)?.toSorted((a, b) => distance(a) - distance(b));
  return (
    namesakes?.find((each) => distance(each) <= 1) ?? namesakes?.find((each) => !each.isNested && each.name === name)
  );
}

function toCallers(sites: readonly CallSite[]): Set<string> {
  const nameAt = ({ file, line }: CallSite): string =>
    unitsByFile.get(file)?.find((unit) => unit.line <= line && line <= unit.endLine)?.name ?? "<module>";
  return new Set(sites.filter(({ file }) => files.has(file)).map((site) => `${site.file}::${nameAt(site)}`));
}

function siteWithin(id: string): CallSite {
  const caller = nodesById.get(id);
  return { file: fileOf(id), line: caller?.type === "function" || caller?.type === "method" ? caller.lines.end : 0 };
}

function listAllUses({ id }: Node): CallSite[] {
  const { callers, possible } = ask<Record<"callers" | "possible", CallSite[]>>("callers", id, "--max-results", "0");
  return [...callers, ...possible];
}

const counts = { found: 0, extra: 0, missed: 0, silent: 0 };
for (const target of truth.targets.filter(({ isConstructor }) => !isConstructor)) {
  const ours = nodesByTarget.get(target) ?? [];
  const [expected, allowed] = [toCallers(target.callers), toCallers(target.maybeCallers)];
  const certain = toCallers(ours.flatMap(({ dependents }) => dependents.map(siteWithin)));
  const missed = expected.difference(certain);
  const silent = missed.size > 0 ? missed.difference(toCallers(ours.flatMap(listAllUses))) : missed;
  const extra = certain.difference(expected).difference(allowed);
  counts.found += expected.size - missed.size;
  for (const [kind, callers] of [
    ["extra", extra],
    ["missed", missed],
    ["silent", silent],
  ] as const) {
    counts[kind] += callers.size;
    for (const caller of callers) console.log(`${kind}: ${target.file}:${target.line} ${target.name} <- ${caller}`);
  }
}

const edges = counts.found + counts.missed;
console.table([
  {
    tool: truth.tool,
    "true edges": edges,
    precision: (counts.found / (counts.found + counts.extra)).toFixed(3),
    recall: (counts.found / edges).toFixed(3),
    "silent misses": `${counts.silent} (${((100 * counts.silent) / edges).toFixed(2)}%)`,
  },
]);
