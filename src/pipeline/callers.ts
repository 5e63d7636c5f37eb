import { type Callers, callersOf } from "../graph/callers.ts";
import type { Graph, GraphUnit, Place } from "../graph/graph.ts";
import { isDefined } from "../support/collections.ts";
import { isWithin, type Scope, unitsIn } from "./scope.ts";

/** The graph's units within a scope, members included. */
export function graphUnitsIn(graph: Graph, scope: Scope): GraphUnit[] {
  if (scope.kind === "directory" || scope.kind === "file") return graph.unitsUnder(scope.path);
  return unitsIn(scope).flatMap((unit) => graph.unit(scope.path, unit) ?? []);
}

/** The units that an anchor names, without their members; or else all in the scope. */
export function graphUnitsNamedBy(graph: Graph, scope: Scope): GraphUnit[] {
  if (scope.kind !== "units") return graphUnitsIn(graph, scope);
  return scope.units.map((unit) => graph.unit(scope.path, unit)).filter(isDefined);
}

/** Who uses the code in a scope. Of a file or a directory, only the users outside it count. */
export function callersIn(graph: Graph, scope: Scope, depth = 1): Callers {
  const isWhole = scope.kind === "directory" || scope.kind === "file";
  const ignore = ({ file }: Place): boolean => isWhole && isWithin(file, scope.path);
  return callersOf(graph, graphUnitsNamedBy(graph, scope), { depth, ignore });
}
