import { DECLARED_NAME } from "../languages/patterns.ts";
import { isSingleUnit, type Scope, unitsIn } from "../source/scope.ts";
import type { SourceFile } from "../source/source-file.ts";
import { unique } from "../support/collections.ts";
import { isWithin } from "../support/paths.ts";
import { bareName } from "../syntax/anchors.ts";
import { significantLines } from "../syntax/lines.ts";
import type { Unit } from "../syntax/unit.ts";
import type { LineageContext } from "./context.ts";
import { type Arrival, MIN_LINE_LENGTH } from "./units/arrivals.ts";
import { RECENT_COMMITS } from "./units/history.ts";
import type { UnitName } from "./units/identity.ts";
import { findPredecessor } from "./units/match.ts";

/** A directory changes far more often than a file. */
const RECENT_DIRECTORY_COMMITS = 5 * RECENT_COMMITS;
/** When code has moved into a file with no more units than this, they are all followed. */
const FEW_UNITS = 12;

/**
 * Following every unit of a file or directory through history would be too slow. So only these are followed: the units
 * that the scope names, and those in it that may have come from another file lately.
 */
export async function findFormerNames(context: LineageContext, scope: Scope): Promise<UnitName[]> {
  // Nothing can move into the root from outside.
  if (scope.path === ".") return [];
  const named = scope.kind === "units" ? followUnits(context, scope.file, scope.units) : [];
  const arrived = isSingleUnit(scope) ? [] : followArrivals(context, scope);
  return (await Promise.all([named, arrived, followUncommittedMoves(context, scope)])).flat();
}

export async function findSourcesOfMoves(context: LineageContext, directory: string): Promise<string[]> {
  const arrivals = await findDirectoryArrivals(context, directory);
  const moves = await context.uncommittedMoves();
  return [...arrivals.map(({ from }) => from), ...moves.map(({ before }) => before.file.path)];
}

/** Includes what arrived in a file before that file was moved into the directory. */
async function findDirectoryArrivals({ units, paths }: LineageContext, directory: string): Promise<Arrival[]> {
  const movedIn = (await paths.uncommittedRenames()).filter(({ to }) => isWithin(to, directory));
  for (let former = movedIn.map(({ from }) => from); units; ) {
    const searched = unique([directory, ...former.filter((path) => !isWithin(path, directory))]);
    const arrivals = await units.findArrivals(searched, RECENT_DIRECTORY_COMMITS);
    const renamed = arrivals.filter(({ from, lines }) => lines.length === 0 && !isWithin(from, directory));
    if (renamed.every(({ from }) => former.includes(from))) return arrivals;
    former = [...former, ...renamed.map(({ from }) => from)];
  }
  return [];
}

async function followUnits(context: LineageContext, file: SourceFile, units: readonly Unit[]): Promise<UnitName[]> {
  const committed = units.length > 0 ? await context.paths.committedVersion(file) : undefined;
  if (!committed) return [];
  const names = units
    .map((unit) => findPredecessor(committed, file, unit))
    .map((unit) => (unit && context.units?.findNames(committed, unit)) ?? []);
  return (await Promise.all(names)).flat();
}

async function followUncommittedMoves(context: LineageContext, scope: Scope): Promise<UnitName[]> {
  let isInScope = (_: Unit): boolean => true;
  if (scope.kind !== "directory") {
    // Comparing the whole work tree is slow, and only needed if the scope has a unit that its commit does not.
    const committed = await context.paths.committedVersion(scope.file);
    const known = new Set(committed?.units.map(({ name }) => name));
    const fresh = new Set(unitsIn(scope).map(({ name }) => name)).difference(known);
    if (fresh.size === 0) return [];
    isInScope = ({ name }) => fresh.has(name);
  }
  const names = (await context.uncommittedMoves())
    .filter(({ after }) => isWithin(after.file.path, scope.path) && isInScope(after.unit))
    .map(({ before }) => context.units?.findNames(before.file, before.unit) ?? []);
  return (await Promise.all(names)).flat();
}

async function followArrivals(context: LineageContext, scope: Scope): Promise<UnitName[]> {
  const { units: history, paths } = context;
  const isDirectory = scope.kind === "directory";
  if (!history || (!isDirectory && scope.file.units.length === 0)) return [];
  const arrivals = isDirectory
    ? await findDirectoryArrivals(context, scope.path)
    : await history.findArrivals(await paths.formerPaths(scope.path), RECENT_COMMITS);
  const placed = arrivals
    .filter(({ lines }) => lines.length > 0)
    .map(async ({ file, commit, lines }) => ({
      path: isDirectory ? await paths.currentPath(file, commit) : scope.path,
      lines,
    }));
  const found: UnitName[] = [];
  for (const [path, group] of Map.groupBy(await Promise.all(placed), (arrival) => arrival.path)) {
    const file = isDirectory ? path && isWithin(path, scope.path) && (await context.file(path)) : scope.file;
    if (!file) continue;
    const units = isDirectory ? file.units : unitsIn(scope);
    const lines = new Set(group.flatMap((arrival) => arrival.lines));
    found.push(
      ...(await followUnits(context, file, units.length > FEW_UNITS ? unitsHolding(file, units, lines) : units)),
    );
  }
  return found;
}

/** The units whose declaration, or a third of whose code, is among the lines that arrived. */
function unitsHolding(file: SourceFile, units: readonly Unit[], arrived: ReadonlySet<string>): Unit[] {
  const lines = file.text.split("\n");
  const called = new Set([...arrived].flatMap((line) => DECLARED_NAME.exec(line)?.[1] ?? []));
  return units.filter((unit) => {
    const own = significantLines(lines.slice(unit.lines.start - 1, unit.lines.end).join("\n"), MIN_LINE_LENGTH);
    const shared = own.intersection(arrived).size;
    return called.has(bareName(unit.name)) || (shared > 0 && 3 * shared >= own.size);
  });
}
