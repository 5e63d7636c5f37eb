import { unique, uniqueBy } from "../support/collections.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "./graph.ts";

export interface Caller {
  readonly id: string;
  readonly file: string;
  readonly anchor: string;
  readonly line: number;
  readonly depth: number;
  readonly kind: "call" | "reference";
  /** The id of the unit used, unless the question was about that one unit. */
  readonly target?: string;
}

export interface Callers {
  readonly callers: Caller[];
  /** Direct uses that may mean the unit: by its name on an unknown receiver, or through what it overrides. */
  readonly possible: Caller[];
}

interface CallerOptions {
  readonly depth?: number;
  /** Skips these callers, and does not follow them further. */
  readonly ignore?: (node: GraphNode) => boolean;
}

/** Who uses these units, nearest first. There is one entry for each line with a call. */
export function findCallers(graph: Graph, units: readonly GraphNode[], options: CallerOptions = {}): Callers {
  const { depth: limit = 1, ignore = () => false } = options;
  const entries = (uses: readonly Use[], target: GraphNode, depth: number): Caller[] =>
    uses
      .filter(({ from }) => !ignore(from))
      .map(({ from: { id, file, anchor }, line, kind }) => ({
        ...{ id, file, anchor, line, depth },
        kind: kind === "reference" || kind === "mention" ? "reference" : "call",
        ...((depth > 1 || units.length > 1) && { target: target.id }),
      }));

  const callers: Caller[] = [];
  const seen = new Set(units.map(({ id }) => id));
  let frontier = units;
  for (let depth = 1; depth <= limit && frontier.length > 0; depth++) {
    const next: GraphNode[] = [];
    for (const target of frontier) {
      const uses = certainUses(graph, target).filter(({ from }) => !ignore(from));
      for (const entry of entries(uses, target, depth)) callers.push(entry);
      for (const { from } of uses) if (seen.size < seen.add(from.id).size) next.push(from);
    }
    frontier = next;
  }
  const lineKey = ({ id, line }: Caller): string => `${line} ${id}`;
  const direct = callers.filter(({ depth }) => depth === 1);
  const [used, called] = [direct, direct.filter(({ kind }) => kind === "call")].map(
    (each) => new Set(each.map(lineKey)),
  );
  const isCertain = (entry: Caller): boolean => (entry.kind === "call" ? called : used)?.has(lineKey(entry)) === true;
  const uncertain = units.flatMap((unit) => entries(possibleUses(graph, unit), unit, 1));
  const callsFirst = uncertain.sort((a, b) => Number(a.kind !== "call") - Number(b.kind !== "call"));
  return { callers, possible: uniqueBy(callsFirst, lineKey).filter((entry) => !isCertain(entry)) };
}

/** The ids of the certain callers. */
export function findDependents(graph: Graph, unit: GraphNode): string[] {
  return unique(graph.usesOf(unit).flatMap(({ from, kind }) => (kind === "call" ? from.id : [])));
}

/** A line that calls a unit is not listed again for naming it. */
export function certainUses(graph: Graph, unit: GraphNode): Use[] {
  const uses = graph.usesOf(unit).filter(({ kind }) => kind === "call" || kind === "reference");
  return uniqueBy(uses, ({ from, line }) => `${line} ${from.id}`);
}

function possibleUses(graph: Graph, unit: GraphNode): Use[] {
  const overridden = new Map<string, GraphNode>([[unit.id, unit]]);
  for (const member of overridden.values())
    for (const base of graph.overriddenBy(member)) overridden.set(base.id, base);
  const throughBases = [...overridden.values()].slice(1).flatMap((base) => graph.usesOf(base));
  return [
    ...graph.usesOf(unit).filter(({ kind }) => kind === "possible" || kind === "mention"),
    // An override that calls its base means the base.
    ...throughBases.filter(({ from, kind }) => kind !== "override" && !overridden.has(from.id)),
    ...graph.openUses(unit),
  ];
}

export function isUnused(graph: Graph, unit: GraphUnit): boolean {
  if (graph.isUsedByOtherFile(unit)) return false;
  const isOutside = ({ from }: Use): boolean => !isWithin(graph, from, unit);
  return !certainUses(graph, unit).some(isOutside) && !possibleUses(graph, unit).some(isOutside);
}

/** Whether code that we cannot see may call the unit. */
export function isReachableFromOutside(graph: Graph, unit: GraphUnit): boolean {
  const isOpen = unit.exported || unit.entry || unit.type === "module";
  return isOpen || graph.overriddenBy(unit).length > 0 || graph.mayOverrideForeign(unit);
}

/** Whether `node` is the unit, or is nested in it. */
export function isWithin(graph: Graph, node: Pick<GraphNode, "file" | "index">, unit: GraphNode): boolean {
  if (node.file !== unit.file) return false;
  let index: number | null | undefined = node.index;
  while (typeof index === "number" && index > unit.index) index = graph.fileUnits(unit.file)[index]?.parent;
  return index === unit.index;
}
