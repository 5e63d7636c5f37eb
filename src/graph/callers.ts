import { unique, uniqueBy } from "../support/collections.ts";
import { MODULE_UNIT } from "../syntax/facts/index.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "./graph.ts";
import { isCompound, type Mention } from "./mentions.ts";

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
  /** Direct uses that may mean the unit: by an unresolved name, through what it overrides, or by a mention. */
  readonly possible: Caller[];
}

interface CallerOptions {
  readonly depth?: number;
  /** Leaves `possible` empty, which saves parsing. */
  readonly isCertainOnly?: boolean;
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
  if (options.isCertainOnly) return { callers, possible: [] };
  const lineKey = ({ id, line }: Caller): string => `${line} ${id}`;
  const direct = callers.filter(({ depth }) => depth === 1);
  const [used, called] = [direct, direct.filter(({ kind }) => kind === "call")].map(
    (each) => new Set(each.map(lineKey)),
  );
  const isCertain = (entry: Caller): boolean => (entry.kind === "call" ? called : used)?.has(lineKey(entry)) === true;
  const uncertain = units.flatMap((unit) => {
    const uses = possibleUses(graph, unit);
    const hasUses = uses.length > 0 || certainUses(graph, unit).some(({ from }) => !isWithin(graph, from, unit));
    return entries([...uses, ...findMentions(graph, unit, hasUses)], unit, 1);
  });
  const callsFirst = uncertain.sort((a, b) => Number(a.kind !== "call") - Number(b.kind !== "call"));
  return { callers, possible: uniqueBy(callsFirst, lineKey).filter((entry) => !isCertain(entry)) };
}

/** The ids of the certain callers. */
export function findDependents(graph: Graph, unit: GraphNode): string[] {
  return unique(graph.certainUsesOf(unit).flatMap(({ from, kind }) => (kind === "call" ? from.id : [])));
}

/** A line that calls a unit is not listed again for naming it. */
export function certainUses(graph: Graph, unit: GraphNode): Use[] {
  return uniqueBy(graph.certainUsesOf(unit), ({ from, line }) => `${line} ${from.id}`);
}

export function possibleUses(graph: Graph, unit: GraphNode): Use[] {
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

/**
 * The places that may name a unit where the resolver cannot see it. Code that we did not parse always counts. In other
 * text a plain word such as `open` mostly means something else, so it counts only for a unit that has no other use.
 */
export function findMentions(graph: Graph, node: GraphNode, hasOtherUses: boolean): Use[] {
  if (node.index === MODULE_UNIT) return [];
  const unit = graph.unitAt(node.file, node.index);
  const owner = unit.parent === null ? undefined : graph.unitAt(unit.file, unit.parent);
  const isMember = unit.type === "method" || unit.type === "field";
  const isLocal = !isMember && (owner?.type === "function" || owner?.type === "method");
  const counts = ({ word, kind, file }: Mention): boolean => {
    if (isLocal && file !== unit.file) return false;
    if (kind === "code" || kind === "files" || isCompound(word)) return true;
    return (
      !hasOtherUses && (kind === "skipped" || file === unit.file || unit.exported || isMember || unit.type === "class")
    );
  };
  return graph
    .mentionsOf(unit)
    .filter(counts)
    .map(({ file, unit: index, line }): Use => ({ from: graph.nodeAt(file, index), line, kind: "mention" }))
    .filter(({ from }) => !isWithin(graph, from, unit));
}

/** Whether the unit is an entry point, or may override a member of a dependency's type. */
export function mayBeUsedImplicitly(graph: Graph, unit: GraphUnit): boolean {
  return unit.entry || graph.mayOverrideForeign(unit);
}

/** Whether `node` is the unit, or is nested in it. */
export function isWithin(graph: Graph, node: Pick<GraphNode, "file" | "index">, unit: GraphNode): boolean {
  if (node.file !== unit.file) return false;
  let index: number | null | undefined = node.index;
  while (typeof index === "number" && index > unit.index) index = graph.fileUnits(unit.file)[index]?.parent;
  return index === unit.index;
}
