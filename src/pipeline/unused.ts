import { isReachableFromOutside, isUnused } from "../graph/callers.ts";
import type { GraphUnit } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { graphUnitsIn } from "../graph/scoped.ts";
import { sourcesOf } from "./blame/names.ts";
import { assumptionsOn } from "./dependents.ts";
import type { Query } from "./query.ts";
import type { Scope } from "./scope/resolve.ts";

/** The units in a scope that nothing uses and that no note depends on. */
export async function unusedIn(query: Query, scope: Scope, all: boolean): Promise<GraphUnit[]> {
  const sources = await sourcesOf(query, "depends", scope);
  const assumptions = await assumptionsOn(query, sources, ({ unit }) => unit !== undefined);
  const needed = new Set(assumptions.map(({ on }) => `${on.file}::${on.anchor}`));
  return withGraph(query.workspace, (graph) =>
    graphUnitsIn(graph, scope).filter(
      (unit) => !needed.has(unit.id) && (all || !isReachableFromOutside(graph, unit)) && isUnused(graph, unit),
    ),
  );
}
