/** The tests that reach a changed unit within a few certain calls. */

import { type Caller, certainUses } from "../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "../graph/graph.ts";
import { isTest } from "../languages/patterns.ts";
import { isDefined } from "../support/collections.ts";
import { memoize } from "../support/lazy.ts";
import type { Side } from "./diff.ts";

export interface NearTests {
  /** Nearest first. */
  readonly tests: Caller[];
  /** Whether some callers were not followed, to keep within `MAX_FOLLOWED_BYTES`. */
  isCut: boolean;
}

type Follow = (node: GraphNode) => Use[] | undefined;

/** Further away, a test runs through the unit without being about it. */
const TEST_DEPTH = 4;
/** A few calls lead through most of a large repository. Callers are followed while the files that name them are no larger. */
const MAX_FOLLOWED_BYTES = 512 * 1024;

/**
 * Searches breadth first from each unit, until it has more than `enough` for that one. 0 means no limit of any kind.
 * The old side gets no budget: the callers of what is gone have changed too, and so are searched from on the new side.
 */
export async function findNearTests(
  graph: Graph,
  units: readonly (GraphUnit | undefined)[],
  enough: number,
  side: Side,
): Promise<NearTests[]> {
  const searches = units.map((unit) => {
    const frontier: GraphNode[] = !unit || isTest(unit) ? [] : withEnclosingFunctions(graph, unit);
    return { frontier, seen: new Set(frontier.map(({ id }) => id)), found: { tests: [], isCut: false } as NearTests };
  });
  const follow = await openBudget(graph, units.filter(isDefined), enough === 0, side);
  const usesOf = memoize((file: string) => memoize((index: number) => follow(graph.nodeAt(file, index))));
  // All units go one step at a time, so that the nearest callers get the budget.
  for (let depth = 1; depth <= TEST_DEPTH; depth++) {
    for (const { frontier, seen, found } of searches) {
      const isEnough = (): boolean => enough > 0 && found.tests.length > enough;
      for (const target of frontier.splice(0)) {
        if (isEnough()) break;
        const uses = usesOf(target.file)(target.index);
        found.isCut ||= uses === undefined;
        for (const { from, line, kind } of uses ?? []) {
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

/**
 * Gives the uses of a node, or undefined if they would cost too much. It goes by the files' text, and not by what is
 * parsed already, so that the cache changes no answer.
 */
async function openBudget(
  graph: Graph,
  changed: readonly GraphUnit[],
  isUnlimited: boolean,
  side: Side,
): Promise<Follow> {
  const text = await graph.searchText();
  if (isUnlimited || text.codeSize <= MAX_FOLLOWED_BYTES) return (node) => certainUses(graph, node);
  // The changed units' own callers are listed in any case.
  const listed = new Set(changed.map(({ id }) => id));
  const paid = new Set(
    changed.flatMap((unit) => [unit.file, ...certainUses(graph, unit).map(({ from }) => from.file)]),
  );
  let left = side === "after" ? MAX_FOLLOWED_BYTES : 0;
  return (node) => {
    if (listed.has(node.id)) return certainUses(graph, node);
    const files = new Set([node.file, ...text.filesSpelling(node)]).difference(paid);
    const cost = text.sizeOf(files);
    if (cost > left) return undefined;
    left -= cost;
    for (const path of files) paid.add(path);
    return text.spelledUsesOf(node);
  };
}

/** A closure has no callers of its own, and runs for whoever called the function that made it. */
function withEnclosingFunctions(graph: Graph, unit: GraphUnit): GraphUnit[] {
  const parent = unit.parent === null ? undefined : graph.unitAt(unit.file, unit.parent);
  const isCode = parent?.type === "function" || parent?.type === "method" || parent?.type === "constant";
  return isCode ? [unit, ...withEnclosingFunctions(graph, parent)] : [unit];
}
