import { type GoneTarget, type Scope, unitsIn } from "../source/scope.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { isDefined } from "../support/collections.ts";
import { isWithin } from "../support/paths.ts";
import { findUnits } from "../syntax/anchors.ts";
import { commitSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Callers, findCallers } from "./callers.ts";
import type { Graph, GraphNode, GraphUnit } from "./graph.ts";
import { withGraph } from "./open.ts";
import { remainingCallers } from "./remaining.ts";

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
export async function callersIn(workspace: Workspace, scope: Scope, depth = 1): Promise<Callers> {
  if (scope.kind !== "directory" && !scope.file.language) return { callers: [], possible: [] };
  const isWhole = scope.kind === "directory" || scope.kind === "file";
  const ignore = ({ file }: GraphNode): boolean => isWhole && isWithin(file, scope.path);
  return withGraph(workspace, (graph) => findCallers(graph, graphUnitsNamedBy(graph, scope), { depth, ignore }));
}

/** What still uses a file or unit that the last commit has and the work tree does not. */
export async function callersOfDeleted(workspace: Workspace, after: Snapshot, gone: GoneTarget): Promise<Callers> {
  const before = commitSnapshot(workspace.repo, after.commit);
  const units = (await loadSourceFile(workspace, before, gone.path))?.units ?? [];
  const removed = (gone.anchor ? findUnits(units, gone.anchor) : units).map((unit) => ({ ...unit, file: gone.path }));
  return { callers: await remainingCallers(workspace, removed, { before, after }), possible: [] };
}
