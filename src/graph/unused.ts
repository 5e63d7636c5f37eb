import { findExcluded } from "../source/excluded.ts";
import type { Scope } from "../source/scope.ts";
import { directoriesAbove } from "../support/paths.ts";
import { bareName } from "../syntax/anchors.ts";
import { keptKey } from "../syntax/facts/index.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { certainUses, findMentions, isWithin, mayBeUsedImplicitly, possibleUses } from "./callers.ts";
import type { Graph, GraphUnit, Use } from "./graph.ts";
import { wordIn } from "./mentions.ts";
import { withWholeGraph } from "./open.ts";
import { graphUnitsIn } from "./scoped.ts";

/** The hand-written units that nothing may use. Without `all`, only those that unseen code cannot reach either. */
export async function findUnused(workspace: Workspace, scope: Scope, all: boolean): Promise<GraphUnit[]> {
  const snapshot = await openSnapshot(workspace.repo);
  const wordOf = ({ name }: GraphUnit): string => wordIn(bareName(name)) ?? name;
  const search = async (graph: Graph): Promise<GraphUnit[]> => {
    const unused = graphUnitsIn(graph, scope).filter(
      (unit) => (all || !isReachableFromOutside(graph, unit)) && !isUsed(graph, unit),
    );
    const excluded = await findExcluded(
      workspace,
      snapshot,
      unused.map(({ file }) => file),
    );
    const written = unused.filter(({ file }) => !excluded.has(file));
    const named = await graph.skipped.searchLargeFiles(written.map(wordOf));
    return written.filter((unit) => !named.has(wordOf(unit)));
  };
  return withWholeGraph(workspace, search, snapshot);
}

function isUsed(graph: Graph, unit: GraphUnit): boolean {
  if (graph.isUsedByOtherFile(unit)) return true;
  // A recursive call does not count as a use, but a constant that its own callback reads is needed.
  const isOutside = ({ from }: Use): boolean => !isWithin(graph, from, unit);
  return (
    certainUses(graph, unit).some((use) => isOutside(use) || unit.type === "constant") ||
    possibleUses(graph, unit).some(isOutside) ||
    findMentions(graph, unit, false).length > 0
  );
}

/** Whether code that we cannot see may call the unit, or its author says that it is unused on purpose. */
function isReachableFromOutside(graph: Graph, unit: GraphUnit): boolean {
  // An enum's constants are also reached by their number, and by iterating over them.
  const isVariant = unit.type === "constant" && graph.fileUnits(unit.file)[unit.parent ?? -1]?.type === "enum";
  const isOpen = unit.exported || unit.type === "module" || isVariant;
  if (isOpen || graph.overriddenBy(unit).length > 0 || mayBeUsedImplicitly(graph, unit)) return true;
  return [unit.file, ...directoriesAbove(unit.file)].some((path) => graph.isPublished(keptKey(path)));
}
