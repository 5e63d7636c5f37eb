import { posix } from "node:path";
import { certainUses } from "../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit } from "../graph/graph.ts";
import { EXAMPLE_FILE, isTest } from "../languages/patterns.ts";
import { ownerName } from "../lineage/units/changes.ts";
import type { UnitName } from "../lineage/units/identity.ts";
import { compareText, unique, uniqueBy } from "../support/collections.ts";
import { directoriesAbove, isWithin } from "../support/paths.ts";
import { bareName } from "../syntax/anchors.ts";
import type { UnitType } from "../syntax/unit.ts";

const ENTRY_TYPES: readonly UnitType[] = ["function", "method", "class"];

/** A unit through which other code uses the target. */
export interface EntryPoint extends UnitName {
  /** How many files outside the target use it, tests aside. */
  readonly users: number;
  /** The first sentence of its doc comment. */
  readonly doc: string | null;
}

/**
 * The functions and classes that other code uses. A door into much code ranks above a small helper that many call, so
 * each is weighed by how much of the target it leads to. The root has no outside, so there any other directory counts.
 */
export function rankEntryPoints(path: string, files: readonly string[], graph: Graph): EntryPoint[] {
  const units = files.flatMap((file) => graph.fileUnits(file)).filter((unit) => !isTest(unit));
  const users = new Map(units.map((unit) => [unit, findUsers(graph, unit)]));
  const byId = new Map(units.map((unit) => [unit.id, unit]));
  const leadsTo = new Map<GraphUnit | undefined, GraphUnit[]>();
  for (const [unit, nodes] of users) {
    const owner = unit.parent === null ? [] : [graph.unitAt(unit.file, unit.parent)];
    for (const { id } of [...nodes, ...owner]) leadsTo.getOrInsert(byId.get(id), []).push(unit);
  }
  const countReached = (start: GraphUnit): number => {
    const reached = new Set([start]);
    for (const unit of reached) for (const next of leadsTo.get(unit) ?? []) reached.add(next);
    return reached.size;
  };

  const candidates = units.flatMap((unit) => {
    if (!ENTRY_TYPES.includes(unit.type)) return [];
    const inside = path === "." ? posix.dirname(unit.file) : path;
    const outside = (users.get(unit) ?? []).filter(({ file }) =>
      path === "." ? posix.dirname(file) !== inside : !isWithin(file, inside),
    );
    const count = unique(outside.map(({ file }) => file)).length;
    const isProgram = unit.entry && bareName(unit.name).toLowerCase() === "main";
    return count > 0 || isProgram ? [{ unit, count }] : [];
  });
  const owners = new Set(candidates.map(({ unit }) => `${unit.file} ${unit.name}`));
  return candidates
    .filter(({ unit }) => !owners.has(`${unit.file} ${ownerName(unit.name)}`))
    .map(({ unit, count }) => ({ unit, count, weight: Math.sqrt(countReached(unit)) * Math.log2(2 + count) }))
    .sort((a, b) => b.weight - a.weight || compareText(a.unit.id, b.unit.id))
    .map(({ unit: { file, anchor, doc }, count }) => ({ file, anchor, users: count, doc }));
}

/** A file or folder beside the target, or beside a folder above it. */
export interface Client {
  readonly path: string;
  /** How many of its files use the target. */
  readonly files: number;
}

/** The code outside that uses the target, that with the most such files first. */
export function rankClients(path: string, files: readonly string[], graph: Graph): Client[] {
  const users = files.flatMap((file) => graph.fileUnits(file)).flatMap((unit) => findUsers(graph, unit));
  const outside = unique(users.map(({ file }) => file)).filter((file) => !isWithin(file, path));
  const branchOf = (file: string): string =>
    [file, ...directoriesAbove(file)].findLast((each) => !isWithin(path, each)) ?? file;
  return [...Map.groupBy(outside, branchOf)]
    .map(([branch, group]) => ({ path: group.length === 1 ? (group[0] ?? branch) : branch, files: group.length }))
    .sort((a, b) => b.files - a.files || compareText(a.path, b.path));
}

/** The other units that certainly use this one, tests and examples aside. */
export function findUsers(graph: Graph, unit: GraphNode): GraphNode[] {
  const users = certainUses(graph, unit).map(({ from }) => from);
  const isExample = ({ file }: GraphNode): boolean => EXAMPLE_FILE.test(file) && !EXAMPLE_FILE.test(unit.file);
  return uniqueBy(users, ({ id }) => id).filter((user) => user.id !== unit.id && !isTest(user) && !isExample(user));
}
