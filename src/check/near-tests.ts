/** The tests that reach a changed unit within a few certain calls. */

import { type Caller, certainUses } from "../graph/callers.ts";
import { type Graph, type GraphNode, type GraphUnit, isPrivateFunction } from "../graph/graph.ts";
import { isTest } from "../languages/patterns.ts";
import { memoize } from "../support/lazy.ts";

export interface NearTests {
  /** Nearest first. */
  readonly tests: Caller[];
  /** Whether some callers were not followed, to keep within `MAX_FOLLOWED_BYTES`. */
  isCut: boolean;
}

/** Further away, a test runs through the unit without being about it. */
const TEST_DEPTH = 4;
/** A few calls lead through most of a large repository. Callers are followed while the files that name them are no larger. */
const MAX_FOLLOWED_BYTES = 512 * 1024;

/** Searches breadth first from each unit, until it has more than `enough` for that one. 0 means no limit of any kind. */
export async function findNearTests(
  graph: Graph,
  units: readonly (GraphUnit | undefined)[],
  enough: number,
): Promise<NearTests[]> {
  const usesOf = memoize((file: string) => memoize((index: number) => certainUses(graph, graph.nodeAt(file, index))));
  const searches = units.map((unit) => {
    const frontier: GraphNode[] = !unit || isTest(unit) ? [] : withEnclosingFunctions(graph, unit);
    return { frontier, seen: new Set(frontier.map(({ id }) => id)), found: { tests: [], isCut: false } as NearTests };
  });
  const canFollow = await openBudget(graph, units);
  // All units go one step at a time, so that the nearest callers get the budget.
  for (let depth = 1; depth <= TEST_DEPTH; depth++) {
    for (const { frontier, seen, found } of searches) {
      const isEnough = (): boolean => enough > 0 && found.tests.length > enough;
      for (const target of frontier.splice(0)) {
        if (isEnough()) break;
        if (enough > 0 && !canFollow(target)) {
          found.isCut = true;
          continue;
        }
        for (const { from, line, kind } of usesOf(target.file)(target.index)) {
          if (seen.has(from.id) || isEnough()) continue;
          seen.add(from.id);
          frontier.push(from);
          const { index: _, ...place } = from;
          if (isTest(place)) found.tests.push({ ...place, line, depth, kind: kind === "reference" ? kind : "call" });
        }
      }
    }
  }
  return searches.map(({ found }) => found);
}

/** Goes by the files' text, and not by what is parsed already, so that the cache changes no answer. */
async function openBudget(
  graph: Graph,
  units: readonly (GraphUnit | undefined)[],
): Promise<(node: GraphNode) => boolean> {
  const text = await graph.searchText();
  const filesOf = ({ file, index }: GraphNode): readonly string[] => {
    const unit = graph.fileUnits(file)[index];
    if (!unit || isPrivateFunction(unit)) return [file];
    return text.filesNaming(unit.name);
  };
  // The changed units' own callers are listed in any case.
  const paid = new Set(units.flatMap((unit) => (unit ? filesOf(unit) : [])));
  let left = MAX_FOLLOWED_BYTES;
  return (node) => {
    const files = [node.file, ...filesOf(node)].filter((path) => !paid.has(path));
    const cost = [...new Set(files)].reduce((sum, path) => sum + text.sizeOf(path), 0);
    if (cost > left) return false;
    left -= cost;
    for (const path of files) paid.add(path);
    return true;
  };
}

/** A closure has no callers of its own, and runs for whoever called the function that made it. */
function withEnclosingFunctions(graph: Graph, unit: GraphUnit): GraphUnit[] {
  const parent = unit.parent === null ? undefined : graph.unitAt(unit.file, unit.parent);
  const isCode = parent?.type === "function" || parent?.type === "method" || parent?.type === "constant";
  return isCode ? [unit, ...withEnclosingFunctions(graph, parent)] : [unit];
}
