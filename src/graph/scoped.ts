import { headOf } from "../git/repository.ts";
import { isWithin, type Scope, unitsIn } from "../pipeline/scope/resolve.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { isDefined } from "../support/collections.ts";
import { findUnits } from "../syntax/anchors.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Callers, callersOf } from "./callers.ts";
import type { Graph, GraphUnit, Place } from "./graph.ts";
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
  const ignore = ({ file }: Place): boolean => isWhole && isWithin(file, scope.path);
  return withGraph(workspace, (graph) => callersOf(graph, graphUnitsNamedBy(graph, scope), { depth, ignore }));
}

/** The same for a target that may be gone: then what still uses it, if the last commit had it. */
export async function callersOfTarget(
  workspace: Workspace,
  scope: Scope | undefined,
  { file, anchor }: { readonly file: string; readonly anchor?: string | undefined },
): Promise<Callers> {
  if (scope) return callersIn(workspace, scope);
  const commit = await headOf(workspace.repo);
  const old =
    commit === undefined ? undefined : await loadSourceFile(workspace, commitSnapshot(workspace.repo, commit), file);
  if (!commit || !old) return { callers: [], possible: [] };
  const removed = (anchor ? findUnits(old.units, anchor) : old.units).map((unit) => ({ ...unit, file }));
  const callers = await remainingCallers(workspace, removed, { before: { commit }, after: "worktree" });
  return { callers: callers.flat(), possible: [] };
}
