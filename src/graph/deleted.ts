/** Finds the uses that deleted code has left behind. */

import type { GoneTarget } from "../source/scope.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { unique, uniqueBy } from "../support/collections.ts";
import { bareName, findUnits } from "../syntax/anchors.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Unit } from "../syntax/unit.ts";
import { commitSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Caller, type Callers, findCallers } from "./callers.ts";
import type { Graph, GraphUnit } from "./graph.ts";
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

/** What still uses a file or unit that the last commit has and the work tree does not. */
export async function callersOfDeleted(workspace: Workspace, after: Snapshot, gone: GoneTarget): Promise<Callers> {
  const before = commitSnapshot(workspace.repo, after.commit);
  const units = (await loadSourceFile(workspace, before, gone.path))?.units ?? [];
  const removed = (gone.anchor ? findUnits(units, gone.anchor) : units).map((unit) => ({ ...unit, file: gone.path }));
  return findRemainingUses(workspace, removed, { before, after });
}

/** The uses of removed or renamed units that are still written the same way, and no longer resolve. */
export async function findRemainingUses(
  workspace: Workspace,
  removed: readonly RemovedUnit[],
  { before, after }: { readonly before: Snapshot; readonly after: Snapshot },
): Promise<Callers> {
  if (removed.length === 0) return { callers: [], possible: [] };
  const listUses = (graph: Graph): Promise<{ spellings: Spelling[]; possible: Caller[] }[]> =>
    Promise.all(
      removed
        .flatMap((unit) => graph.unit(unit.file, unit) ?? [])
        .map(async (unit) => ({
          spellings: await findSpellings(graph, unit),
          possible: await keepStillWritten(after, findCallers(graph, [unit]).possible, bareName(unit.name)),
        })),
    );
  const former = await withGraph(workspace, listUses, before);
  const search = (graph: Graph): Promise<Caller[][]> =>
    Promise.all(former.flatMap(({ spellings }) => spellings).map((each) => findDanglingUses(graph, each)));
  return {
    callers: (await withGraph(workspace, search, after)).flat(),
    possible: former.flatMap(({ possible }) => possible),
  };
}

/** The uses whose file still has the name, each moved to the nearest line that has it. */
async function keepStillWritten(snapshot: Snapshot, uses: readonly Caller[], name: string): Promise<Caller[]> {
  const word = new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`);
  const kept: Caller[] = [];
  for (const [file, own] of Map.groupBy(uses, ({ file }) => file)) {
    const bytes = (await snapshot.read(file))?.bytes;
    const lines =
      (bytes && decodeSource(bytes))?.split("\n").flatMap((text, index) => (word.test(text) ? index + 1 : [])) ?? [];
    for (const use of own) {
      const [line] = lines.sort((a, b) => Math.abs(a - use.line) - Math.abs(b - use.line));
      if (line !== undefined) kept.push({ ...use, line });
    }
  }
  return kept;
}

async function findSpellings(graph: Graph, target: GraphUnit): Promise<Spelling[]> {
  const spellings = unique(graph.usesOf(target).map(({ from }) => from.file)).map(async (file) => {
    const uses = (await graph.resolveUses(file, [target])).filter(
      ({ site, targets }) =>
        site.kind !== "override" &&
        targets.some(({ path, unit, certain }) => certain && path === target.file && unit === target.index),
    );
    return { file, texts: new Set(uses.map(({ site }) => site.text)) };
  });
  return Promise.all(spellings);
}

async function findDanglingUses(graph: Graph, { file, texts }: Spelling): Promise<Caller[]> {
  const callers = (await graph.resolveSites(file, ({ text }) => texts.has(text))).flatMap(
    ({ site: { kind, unit, line }, targets, foreign, open }) => {
      if (kind === "override" || targets.length > 0 || (foreign && open.length === 0)) return [];
      const { id, anchor } = graph.nodeAt(file, unit);
      return { id, file, anchor, line, depth: 1, kind };
    },
  );
  return uniqueBy(callers, ({ id, line }) => `${line} ${id}`);
}
