import { unique, uniqueBy } from "../support/collections.ts";
import { isWithin } from "./callers.ts";
import type { Graph, GraphNode } from "./graph.ts";
import type { Resolution } from "./resolve/resolve.ts";

interface Callee {
  readonly id: string;
  readonly file: string;
  readonly anchor: string;
  /** The line of the call, in the caller's file. */
  readonly line: number;
  readonly depth: number;
  /** The caller's id, from depth 2 on. */
  readonly from?: string;
}

export interface Calls {
  /** The distinct callees, as written. */
  readonly calls: string[];
  readonly resolved: Callee[];
  /** The calls that may mean a unit in the repository but cannot be resolved. */
  readonly unresolved: string[];
  /** In each, every unit calls the next and the last calls the first. */
  readonly cycles: string[][];
}

/** Some code of one file, whose calls are wanted. */
export interface Origin {
  readonly id: string;
  readonly file: string;
  covers(site: Resolution["site"]): boolean;
}

export function unitOrigin(graph: Graph, unit: GraphNode): Origin {
  return { ...unit, covers: (site) => isWithin(graph, { file: unit.file, index: site.unit }, unit) };
}

/** What the code calls, and what that calls in turn, to a depth. */
export async function findCalls(graph: Graph, origins: readonly Origin[], limit: number): Promise<Calls> {
  const direct: Resolution[] = [];
  const resolved: Callee[] = [];
  const successors = new Map<string, string[]>(origins.map(({ id }) => [id, []]));
  let frontier = origins;
  for (let depth = 1; depth <= limit && frontier.length > 0; depth++) {
    const next: Origin[] = [];
    for (const origin of frontier) {
      const calls = await graph.resolveSites(origin.file, (site) => site.kind === "call" && origin.covers(site));
      for (const name of calls.flatMap(({ open }) => open)) {
        graph.noteName(name);
        graph.skipped.unresolved.add(origin.file);
      }
      const callees = calls.flatMap(({ site, targets }) =>
        targets
          .filter(({ certain }) => certain)
          .map(({ path, unit }) => ({ unit: graph.unitAt(path, unit), line: site.line })),
      );
      if (depth === 1) for (const each of calls) direct.push(each);
      callees.sort((a, b) => a.line - b.line);
      for (const { unit, line } of uniqueBy(callees, ({ unit }) => unit.id)) {
        const { id, file, anchor } = unit;
        resolved.push({ id, file, anchor, line, depth, ...(depth > 1 && { from: origin.id }) });
        successors.get(origin.id)?.push(unit.id);
        if (successors.has(unit.id)) continue;
        successors.set(unit.id, []);
        // Creating an instance does not run all the methods of its class.
        const runs = unit.type === "function" || unit.type === "method" || unit.type === "constant";
        if (runs) next.push(unitOrigin(graph, unit));
      }
    }
    frontier = next;
  }
  const calleeNames = (sites: readonly Resolution[]): string[] =>
    unique(sites.map(({ site }) => site.text).filter(Boolean));
  const isUnresolved = ({ targets, open }: Resolution): boolean =>
    !targets.some(({ certain }) => certain) && targets.length + open.length > 0;
  return {
    calls: calleeNames(direct),
    resolved,
    unresolved: calleeNames(direct.filter(isUnresolved)),
    cycles: findCycles(successors),
  };
}

/** One cycle for each back edge of a depth-first search. */
function findCycles(successors: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const stack: string[] = [];
  const visit = (id: string): void => {
    if (stack.includes(id)) cycles.push(stack.slice(stack.indexOf(id)));
    if (visited.has(id)) return;
    visited.add(id);
    stack.push(id);
    for (const next of successors.get(id) ?? []) visit(next);
    stack.pop();
  };
  for (const id of successors.keys()) visit(id);
  return cycles;
}
