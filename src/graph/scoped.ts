import { unparsedKind } from "../languages/unparsed.ts";
import { type GoneTarget, type Scope, unitsIn } from "../source/scope.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { isDefined, unique, uniqueBy } from "../support/collections.ts";
import { UltragitError } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";
import { findUnits } from "../syntax/anchors.ts";
import type { Unit } from "../syntax/unit.ts";
import { commitSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Caller, type Callers, findCallers } from "./callers.ts";
import type { Graph, GraphNode, GraphUnit } from "./graph.ts";
import { withGraph } from "./open.ts";
import { explainOutside, OUTSIDE_GRAPH } from "./outside.ts";

/** A unit as it was in the older version. */
interface RemovedUnit extends Pick<Unit, "name" | "nameLine"> {
  readonly file: string;
}

/** How a file wrote its uses of a unit. */
interface Spelling {
  readonly file: string;
  readonly texts: ReadonlySet<string>;
}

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
  return requireCallersIn(workspace, scope, 1).catch((error: unknown) => {
    if (!(error instanceof UltragitError && error.code === OUTSIDE_GRAPH)) throw error;
    workspace.report.warn(`${error.message}. ${error.hint}`);
    return { callers: [], possible: [] };
  });
}

/** Who uses the code in a scope. Of a file or a directory, only the users outside it count. */
export async function requireCallersIn(workspace: Workspace, scope: Scope, depth: number): Promise<Callers> {
  if (scope.kind !== "directory" && !scope.file.language) {
    const error = await explainOutside(workspace.repo, scope.path);
    if (error) throw error;
    if (unparsedKind(scope.path) === "code")
      workspace.report.warn(`there is no grammar for ${scope.path}, so its callers are not known`);
    return { callers: [], possible: [] };
  }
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

/** The uses of removed or renamed units that are still written the same way, and no longer resolve. */
export async function remainingCallers(
  workspace: Workspace,
  removed: readonly RemovedUnit[],
  versions: { readonly before: Snapshot; readonly after: Snapshot },
): Promise<Caller[]> {
  if (removed.length === 0) return [];
  const spell = (graph: Graph): Promise<Spelling[][]> => Promise.all(removed.map((unit) => findSpellings(graph, unit)));
  const spellings = await withGraph(workspace, spell, versions.before);
  const search = (graph: Graph): Promise<Caller[][]> =>
    Promise.all(spellings.flat().map((each) => findDanglingUses(graph, each)));
  return (await withGraph(workspace, search, versions.after)).flat();
}

async function findSpellings(graph: Graph, removed: RemovedUnit): Promise<Spelling[]> {
  const target = graph.unit(removed.file, removed);
  if (!target) return [];
  const spellings = unique(graph.usesOf(target).map(({ from }) => from.file)).map(async (file) => {
    const uses = (await graph.resolveSites(file)).filter(
      ({ site, targets }) =>
        site.kind !== "override" &&
        targets.some(({ path, unit, certain }) => certain && path === target.file && unit === target.index),
    );
    return { file, texts: new Set(uses.map(({ site }) => site.text)) };
  });
  return Promise.all(spellings);
}

async function findDanglingUses(graph: Graph, { file, texts }: Spelling): Promise<Caller[]> {
  const callers = (await graph.resolveSites(file)).flatMap(
    ({ site: { kind, text, unit, line }, targets, foreign, open }) => {
      if (kind === "override" || !texts.has(text) || targets.length > 0 || (foreign && open.length === 0)) return [];
      const { id, anchor } = graph.nodeAt(file, unit);
      return { id, file, anchor, line, depth: 1, kind };
    },
  );
  return uniqueBy(callers, ({ id, line }) => `${line} ${id}`);
}
