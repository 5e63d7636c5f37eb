import { unique, uniqueBy } from "../support/collections.ts";
import { isWithin } from "./callers.ts";
import type { Graph, Place } from "./graph.ts";
import type { Resolution } from "./resolve/resolve.ts";

export interface Callee {
  readonly id: string;
  /** Of the call, in the caller's file. */
  readonly line: number;
  readonly depth: number;
  /** The id of the caller, past the first step. */
  readonly from?: string;
}

export interface Calls {
  /** As written, each once. */
  readonly calls: string[];
  readonly resolved: Callee[];
  /** Of `calls`, those that may mean a unit of ours but cannot be tied to one. */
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

export function originOf(graph: Graph, unit: Place): Origin {
  return { ...unit, covers: (site) => isWithin(graph, { file: unit.file, index: site.unit }, unit) };
}

/** What the code calls, and what that calls in turn, to a depth. */
export async function callsOf(graph: Graph, origins: readonly Origin[], limit: number): Promise<Calls> {
  const direct: Resolution[] = [];
  const resolved: Callee[] = [];
  const successors = new Map<string, string[]>(origins.map(({ id }) => [id, []]));
  let frontier = origins;
  for (let depth = 1; depth <= limit && frontier.length > 0; depth++) {
    const next: Origin[] = [];
    for (const origin of frontier) {
      const calls = (await graph.sitesOf(origin.file)).filter(
        ({ site }) => site.kind === "call" && origin.covers(site),
      );
      const callees = calls.flatMap(({ site, targets }) =>
        targets
          .filter(({ certain }) => certain)
          .map(({ path, unit }) => ({ unit: graph.unitAt(path, unit), line: site.line })),
      );
      if (depth === 1) for (const each of calls) direct.push(each);
      for (const { unit, line } of uniqueBy(
        callees.sort((a, b) => a.line - b.line),
        ({ unit }) => unit.id,
      )) {
        resolved.push({ id: unit.id, line, depth, ...(depth > 1 && { from: origin.id }) });
        successors.get(origin.id)?.push(unit.id);
        if (successors.has(unit.id)) continue;
        successors.set(unit.id, []);
        // To make an instance of a class is not to run all its methods.
        const runs = unit.type === "function" || unit.type === "method" || unit.type === "constant";
        if (runs) next.push(originOf(graph, unit));
      }
    }
    frontier = next;
  }
  const textsOf = (sites: readonly Resolution[]): string[] =>
    unique(sites.map(({ site }) => site.text).filter(Boolean));
  const isDoubtful = ({ targets, open }: Resolution): boolean =>
    !targets.some(({ certain }) => certain) && targets.length + open.length > 0;
  return {
    calls: textsOf(direct),
    resolved,
    unresolved: textsOf(direct.filter(isDoubtful)),
    cycles: cyclesIn(successors),
  };
}

/** One cycle for each edge that leads back to a unit on the way to it. */
function cyclesIn(successors: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const way: string[] = [];
  const visit = (id: string): void => {
    if (way.includes(id)) cycles.push(way.slice(way.indexOf(id)));
    if (visited.has(id)) return;
    visited.add(id);
    way.push(id);
    for (const next of successors.get(id) ?? []) visit(next);
    way.pop();
  };
  for (const id of successors.keys()) visit(id);
  return cycles;
}
