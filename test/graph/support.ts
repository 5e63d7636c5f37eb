import { expect } from "bun:test";
import { findCallers } from "../../src/graph/callers.ts";
import { withGraph, withWholeGraph } from "../../src/graph/open.ts";
import { runQuery } from "../../src/graph/query.ts";
import { GraphStore } from "../../src/graph/store/index.ts";
import { indexSnapshot, openSnapshot } from "../../src/workspace/snapshot.ts";
import { openInMemory } from "../../src/workspace/sqlite.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Runs `use` on a fresh graph of the sandbox, in this process. */
export async function inGraph(sandbox, use, version?) {
  using context = sandbox.context();
  const workspace = await context.workspace();
  const { repo } = workspace;
  const snapshot = version === "staged" ? await indexSnapshot(repo) : await openSnapshot(repo, version?.commit);
  return await withGraph(workspace, use, snapshot);
}

export async function inWholeGraph(sandbox, use) {
  using context = sandbox.context();
  return await withWholeGraph(await context.workspace(), use);
}

/** Each unit with its callers in the whole graph. It also expects the same of a graph that was asked nothing else. */
export async function callersOfAll(sandbox, depth = 1) {
  using context = sandbox.context();
  const workspace = await context.workspace();
  const tree = await openSnapshot(workspace.repo);
  const stamps = await tree.stamps(() => true);
  const snapshot = { ...tree, stamps: async (isWanted) => new Map([...stamps].filter(([path]) => isWanted(path))) };
  const digests = new Map();
  const ask = async (whole, ...queries) => {
    using db = openInMemory(undefined);
    const store = new GraphStore(db, snapshot, workspace.report, digests, true);
    await store.refresh(whole);
    return await Array.fromAsync(queries, async (query) => (await runQuery(store, workspace, query))[1]);
  };
  const describe = (graph, unit) => ({ unit, ...findCallers(graph, [unit], { depth }) });
  const [all] = await ask(true, (graph) => graph.unitsUnder(".").map((unit) => describe(graph, unit)));
  for (const expected of all) {
    // The certain callers have a narrower search of their own.
    const certain = (graph) => findCallers(graph, [expected.unit], { depth, isCertainOnly: true }).callers;
    const both = await ask(false, certain, (graph) => describe(graph, expected.unit));
    expect(both).toEqual([expected.callers, expected]);
  }
  return all;
}

/** Every use of every unit, as `caller > callee`. A reference has `&` for `>`, and a possible use `?`. */
export async function edgesOf(files) {
  const sandbox = Sandbox.repo();
  sandbox.write(files);
  const all = await callersOfAll(sandbox);
  const label = ({ id, anchor }) => (all.filter(({ unit }) => unit.anchor === anchor).length > 1 ? id : anchor);
  const edges = all.flatMap(({ unit, callers, possible }) => [
    ...callers.map((caller) => `${label(caller)} ${caller.kind === "call" ? ">" : "&"} ${label(unit)}`),
    ...possible.map((caller) => `${label(caller)} ? ${label(unit)}`),
  ]);
  return [...new Set(edges)].sort();
}

/** The edges of `edgesOf` without the references, of which types make many. */
export async function callsIn(files) {
  return (await edgesOf(files)).filter((edge) => !edge.includes(" & "));
}
