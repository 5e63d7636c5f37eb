// Checks that the callers found on demand equal those of the whole graph, for each function and method at HEAD.
// Usage: bun scripts/benchmarks/call-graph/on-demand.ts REPOSITORY [SIZE] [SEED]
// Each starts from a graph with no edges, which keeps the facts of the earlier ones. With SIZE, it draws that many units
// of any kind, and each starts with no facts either. Every tenth is followed to depth 2. A difference gives status 1.
import { resolve } from "node:path";
import { openContext } from "../../../src/commands/context.ts";
import { findCallers } from "../../../src/graph/callers.ts";
import { forgetEdges, isComplete } from "../../../src/graph/demand.ts";
import type { GraphUnit } from "../../../src/graph/graph.ts";
import { type Query, runQuery } from "../../../src/graph/query.ts";
import { GraphStore } from "../../../src/graph/store/index.ts";
import { Warnings } from "../../../src/support/reporter.ts";
import { openSnapshot } from "../../../src/workspace/snapshot.ts";
import { openInMemory } from "../../../src/workspace/sqlite.ts";

const [repository, size, seed = "1"] = Bun.argv.slice(2);
if (!repository) throw new Error("usage: on-demand.ts REPOSITORY [SIZE] [SEED]");
const report = new Warnings();
using context = openContext({
  ...{ cwd: resolve(repository), env: process.env, report, format: "json", interactive: false },
  ...{ now: () => new Date(), stdin: async function* () {} },
});
const workspace = await context.workspace();
const head = await openSnapshot(workspace.repo, "HEAD");
// Each file is read and parsed only once, since that depends on nothing else.
const [reads, digests] = [new Map<string, ReturnType<typeof head.read>>(), new Map()];
const stamps = await head.stamps(() => true);
const snapshot: typeof head = {
  ...head,
  read: (path) => reads.getOrInsertComputed(path, head.read),
  stamps: async (isWanted) => new Map(stamps.entries().filter(([path]) => isWanted(path))),
};

async function open(image: Uint8Array | undefined, whole: boolean): Promise<GraphStore> {
  const store = new GraphStore(openInMemory(image), snapshot, report, digests, true);
  await store.refresh(whole);
  return store;
}

async function answer(store: GraphStore, { file, index }: GraphUnit, depth: number): Promise<string> {
  const query: Query<unknown> = (graph) => findCallers(graph, [graph.unitAt(file, index)], { depth });
  const [graph, callers] = await runQuery(store, workspace, query);
  return JSON.stringify([callers, await graph.skipped.listWarnings()]);
}

const skimmed = (await open(undefined, false)).db.serialize();
const whole = await open(skimmed, true);
const [, all] = await runQuery(whole, workspace, (graph) => graph.unitsUnder("."));
const rank = ({ id }: GraphUnit): number => Bun.hash.xxHash32(id, Number(seed));
const units = size
  ? all.toSorted((a, b) => rank(a) - rank(b)).slice(0, Number(size))
  : all.filter(({ type }) => type === "function" || type === "method");

let store = await open(skimmed, false);
let [different, completed] = [0, 0];
for (const [index, unit] of units.entries()) {
  const depth = index % 10 === 9 ? 2 : 1;
  if (size) {
    store.db.close();
    store = await open(skimmed, false);
  } else forgetEdges(store.db);
  const [found, expected] = [await answer(store, unit, depth), await answer(whole, unit, depth)];
  if (index % 200 === 199) console.error(`${index + 1} of ${units.length}`);
  if (isComplete(store.db)) completed++;
  if (found === expected) continue;
  different++;
  console.log(`${unit.id} to depth ${depth}\n  on demand: ${found}\n  whole:     ${expected}`);
}
console.log(`${units.length} units, ${different} different; for ${completed} the whole graph was the quicker way`);
process.exit(different > 0 ? 1 : 0);
