import type { Workspace } from "../workspace/workspace.ts";
import { Demand, WHOLE_GRAPH } from "./demand.ts";
import { Graph } from "./graph.ts";
import { SkippedFiles } from "./skipped.ts";
import type { GraphStore } from "./store/index.ts";

export type Query<T> = (graph: Graph) => T | Promise<T>;

/** A query that still finds new needs after this many runs is walking the whole graph. */
const MAX_RUNS = 24;

/** Runs a query until the store has all that it asks for. */
export async function runQuery<T>(store: GraphStore, workspace: Workspace, use: Query<T>): Promise<[Graph, T]> {
  for (let runs = 1; ; runs++) {
    const demand = new Demand(store.db);
    const graph = new Graph(store, demand, new SkippedFiles(store.db, workspace, store.snapshot));
    const [outcome] = await Promise.allSettled([Promise.try(use, graph)]);
    // A failure too may be due to an answer that was left empty.
    const unmet = [...demand.unmet, ...(await store.takeMissing())];
    if (unmet.length > 0) await store.meet(runs < MAX_RUNS ? unmet : [WHOLE_GRAPH]);
    else if (outcome.status === "rejected") throw outcome.reason;
    else return [graph, outcome.value];
  }
}
