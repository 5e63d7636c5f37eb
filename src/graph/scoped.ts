import { unparsedKind } from "../languages/unparsed.ts";
import { type Scope, unitsIn } from "../source/scope.ts";
import { isDefined } from "../support/collections.ts";
import { UltragitError } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Callers, findCallers, mayBeUsedImplicitly } from "./callers.ts";
import type { Graph, GraphNode, GraphUnit } from "./graph.ts";
import { withGraph } from "./open.ts";
import { explainOutside, OUTSIDE_GRAPH } from "./outside.ts";

export function graphUnitsIn(graph: Graph, scope: Scope): GraphUnit[] {
  graph.skipped.paths.add(scope.path);
  if (scope.kind === "directory" || scope.kind === "file") return graph.unitsUnder(scope.path);
  return unitsIn(scope).flatMap((unit) => graph.unit(scope.path, unit) ?? []);
}

/** The units that an anchor names, without their members; or else all in the scope. */
export function graphUnitsNamedBy(graph: Graph, scope: Scope): GraphUnit[] {
  if (scope.kind !== "units") return graphUnitsIn(graph, scope);
  graph.skipped.paths.add(scope.path);
  return scope.units.map((unit) => graph.unit(scope.path, unit)).filter(isDefined);
}

/** Like `requireCallersIn`, for an answer that has other parts: code outside the graph only causes a warning. */
export function callersIn(workspace: Workspace, scope: Scope): Promise<Callers> {
  return requireCallersIn(workspace, scope, { depth: 1 }).catch((error: unknown) => {
    if (!(error instanceof UltragitError && error.code === OUTSIDE_GRAPH)) throw error;
    workspace.report.warn(`${error.message}. ${error.hint}`);
    return { callers: [], possible: [] };
  });
}

/** Who uses the code in a scope. Of a file or a directory, only the users outside it count. */
export async function requireCallersIn(
  workspace: Workspace,
  scope: Scope,
  { depth, explainsEmpty = false }: { depth: number; explainsEmpty?: boolean },
): Promise<Callers> {
  if (scope.kind !== "directory" && !scope.file.language) {
    const error = await explainOutside(workspace.repo, scope.path);
    if (error) throw error;
    if (unparsedKind(scope.path) === "code")
      workspace.report.warn(`there is no grammar for ${scope.path}, so its callers are not known`);
    return { callers: [], possible: [] };
  }
  const isWhole = scope.kind === "directory" || scope.kind === "file";
  const ignore = ({ file }: GraphNode): boolean => isWhole && isWithin(file, scope.path);
  const { found, implicit } = await withGraph(workspace, (graph) => {
    for (const { name } of scope.kind === "units" ? scope.units : []) graph.expectName(name);
    const units = graphUnitsNamedBy(graph, scope);
    const found = findCallers(graph, units, { depth, ignore });
    const isEmpty = !isWhole && found.callers.length + found.possible.length === 0;
    return { found, implicit: explainsEmpty && isEmpty && units.find((unit) => mayBeUsedImplicitly(graph, unit)) };
  });
  if (implicit)
    workspace.report.warn(`a framework, a dependency or the language may use ${implicit.anchor} without naming it`);
  return found;
}
