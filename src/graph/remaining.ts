import { unique, uniqueBy } from "../support/collections.ts";
import type { Unit } from "../syntax/unit.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Caller } from "./callers.ts";
import type { Graph } from "./graph.ts";
import { withGraph } from "./open.ts";

/** A unit as it was in the older version. */
interface RemovedUnit extends Pick<Unit, "name" | "nameLine"> {
  readonly file: string;
}

/** How a file wrote its uses of a unit. */
interface Spelling {
  readonly file: string;
  readonly texts: ReadonlySet<string>;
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
  const callers = (await graph.resolveSites(file)).flatMap(({ site: { kind, text, unit, line }, targets, foreign }) => {
    if (kind === "override" || !texts.has(text) || targets.length > 0 || foreign) return [];
    const { id, anchor } = graph.nodeAt(file, unit);
    return { id, file, anchor, line, depth: 1, kind };
  });
  return uniqueBy(callers, ({ id, line }) => `${line} ${id}`);
}
