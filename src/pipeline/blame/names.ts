import { posix } from "node:path";
import { committedUnit } from "../../lineage/commits/changes.ts";
import { committedVersion } from "../../lineage/lines/blame.ts";
import { RECENT_COMMITS } from "../../lineage/units/history.ts";
import type { UnitName } from "../../lineage/units/identity.ts";
import { tellingLines } from "../../lineage/units/similarity.ts";
import type { Mention, Role } from "../../notes/catalog.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { anchorMatches, bareName, findUnits } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { adviseOfOrphans } from "../../upkeep/repair/advice.ts";
import type { Query } from "../query.ts";
import { type FileScope, isMember, isWithin, type Scope, unitsIn } from "../scope/resolve.ts";

/** Where notes may speak of a scope. It errs on the side of too much, and `locate` has the last word. */
export interface Sources {
  readonly mentions: readonly Mention[];
  has(file: string, anchor: string): boolean;
  /** Whether a unit of the scope is known to have had this name. */
  wasNamed(file: string, anchor: string): boolean;
}

/** A directory changes far more often than a file. */
const RECENT_DIRECTORY_COMMITS = 5 * RECENT_COMMITS;
/** A name that a unit had only for a moment, such as on a branch, is not among those that a walk back finds. */
const NEWEST_MENTIONS_TRIED = 16;
const MANY_PATHS = 30;

/** Found in the index alone, so that a query on one function reads only its own notes. */
export async function sourcesOf(query: Query, role: Role, scope: Scope): Promise<Sources> {
  if (query.notebook.isEmpty) return sourcesFrom([], []);
  const mentionsOf = async (paths: readonly string[]): Promise<Mention[]> =>
    (await Promise.all(paths.map((path) => query.notebook.mentions(role, path)))).flat();
  const [[paths, own], names] = await Promise.all([
    pathsOf(query, role, scope).then(async (found) => [found, await mentionsOf(found)] as const),
    earlierNames(query, scope),
  ]);
  await adviseOfOrphans(query, role, scope, paths);
  const { wasNamed } = sourcesFrom([], names);
  const elsewhere = await mentionsOf(unique(names.map(({ file }) => file)).filter((file) => !paths.includes(file)));
  const kept = isOneUnit(scope) ? await bearingOnUnit(query, scope, own, wasNamed) : own;
  return sourcesFrom([...kept, ...elsewhere.filter(({ file, anchor }) => wasNamed(file, anchor))], names);
}

/** For a file that is gone, and so has no units to go by. */
export async function sourcesOfPath(query: Query, role: Role, path: string): Promise<Sources> {
  const paths = await pathsOf(query, role, { kind: "file", path });
  return sourcesFrom((await Promise.all(paths.map((each) => query.notebook.mentions(role, each)))).flat(), []);
}

function sourcesFrom(mentions: readonly Mention[], names: readonly UnitName[]): Sources {
  const keys = new Set(mentions.map(({ file, anchor }) => `${file}\0${anchor}`));
  const byFile = Map.groupBy(names, ({ file }) => file);
  const isNamed = memoize((file: string) =>
    memoize((anchor: string) => byFile.get(file)?.some((name) => namesOrOwns(anchor, name.anchor)) ?? false),
  );
  return {
    mentions,
    has: (file, anchor) => keys.has(`${file}\0${anchor}`),
    wasNamed: (file, anchor) => isNamed(file)(anchor),
  };
}

function namesOrOwns(anchor: string, name: string): boolean {
  if (name.startsWith(`${anchor}::`)) return true;
  return anchor.includes(bareName(name)) && anchorMatches(name, anchor);
}

/** The paths under which notes may speak of a scope: its own, earlier ones, and the directories above. */
async function pathsOf(query: Query, role: Role, { kind, path }: Pick<Scope, "kind" | "path">): Promise<string[]> {
  if (query.notebook.isEmpty) return [];
  if (kind !== "directory") {
    const paths = await query.names.namesOf(path);
    return unique([...paths, ...paths.flatMap(directoriesAbove)]);
  }
  const { names, notebook, snapshot } = query;
  const noted = await notebook.files(role);
  const present = new Set(await snapshot.filesUnder("."));
  // A file that is no longer there may have moved here.
  const absent = noted.filter((file) => !present.has(file));
  if (absent.length > MANY_PATHS) names.expectMany();
  return unique([...noted.filter((file) => isWithin(file, path)), ...absent, ...directoriesAbove(path)]);
}

function directoriesAbove(path: string): string[] {
  return path === "." ? [] : [posix.dirname(path), ...directoriesAbove(posix.dirname(path))];
}

function isOneUnit(scope: Scope): scope is FileScope & { kind: "units" } {
  return scope.kind === "units" && unitsIn(scope).length === scope.units.length;
}

/** Leaves out the mentions of the file's other units, and of names that it no longer has unless they are recent. */
async function bearingOnUnit(
  query: Query,
  { file, units }: FileScope & { kind: "units" },
  mentions: readonly Mention[],
  wasNamed: Sources["wasNamed"],
): Promise<Mention[]> {
  const near = file.units.filter((each) => units.some((unit) => unit === each || isMember(unit, each, file.units)));
  const isNear = memoize((anchor: string) => anchor === "" || near.some(({ name }) => namesOrOwns(anchor, name)));
  const kept = mentions.filter((mention) => isNear(mention.anchor) || wasNamed(mention.file, mention.anchor));
  const rest = [...new Set(mentions).difference(new Set(kept))];
  const generations = await Promise.all(rest.map(({ commit }) => query.notebook.generationOf(commit)));
  const newestFirst = [...rest.keys()].sort((a, b) => (generations[b] ?? 0) - (generations[a] ?? 0));
  const newest = newestFirst.slice(0, NEWEST_MENTIONS_TRIED).map((index) => rest[index] as Mention);
  return [...kept, ...newest.filter(({ anchor }) => findUnits(file.units, anchor).length === 0)];
}

/** The names of the units that the scope names, and of those within it that may have come from another file lately. */
async function earlierNames(query: Query, scope: Scope): Promise<UnitName[]> {
  const named = scope.kind === "units" ? namesOf(query, scope.file, scope.units) : [];
  const arrived = isOneUnit(scope) || scope.path === "." ? [] : namesOfArrivals(query, scope);
  const moved = scope.kind === "directory" ? [] : namesBeforeMoving(query, scope);
  return (await Promise.all([named, arrived, moved])).flat();
}

/** The names of the scope's units that the last commit has in another file. */
async function namesBeforeMoving(query: Query, scope: FileScope): Promise<UnitName[]> {
  const { lineage, moves } = query;
  const committed = await committedVersion(query, scope.file);
  if (!lineage || committed?.blob === scope.file.blob) return [];
  const known = new Set(committed?.units.map(({ name }) => name));
  const fresh = new Set(unitsIn(scope).map(({ name }) => name)).difference(known);
  if (fresh.size === 0) return [];
  const names = (await moves.all())
    .filter(({ after }) => after.file.path === scope.path && fresh.has(after.unit.name))
    .map(({ before: { file, unit } }) => lineage.namesOf({ file: file.path, blob: file.blob }, file.text, unit));
  return (await Promise.all(names)).flat();
}

async function namesOf(query: Query, file: SourceFile, units: readonly Unit[]): Promise<UnitName[]> {
  const committed = units.length > 0 ? await committedVersion(query, file) : undefined;
  const { lineage } = query;
  if (!committed || !lineage) return [];
  const names = units
    .map((unit) => committedUnit(committed, file, unit))
    .filter(isDefined)
    .map((unit) => lineage.namesOf({ file: committed.path, blob: committed.blob }, committed.text, unit));
  return (await Promise.all(names)).flat();
}

async function namesOfArrivals(query: Query, scope: Scope): Promise<UnitName[]> {
  const { lineage, names } = query;
  if (!lineage || (scope.kind !== "directory" && scope.file.units.length === 0)) return [];
  const isDirectory = scope.kind === "directory";
  const paths = isDirectory ? [scope.path] : await names.namesOf(scope.path);
  const arrivals = await lineage.arrivalsIn(paths, isDirectory ? RECENT_DIRECTORY_COMMITS : RECENT_COMMITS);
  const placed = arrivals.map(async ({ file, commit, lines }) => ({
    path: isDirectory ? await names.today(file, commit) : scope.path,
    lines,
  }));
  const found: UnitName[] = [];
  for (const [path, group] of Map.groupBy(await Promise.all(placed), (arrival) => arrival.path)) {
    const file = isDirectory ? path && isWithin(path, scope.path) && (await query.file(path)) : scope.file;
    if (!file) continue;
    const lines = new Set(group.flatMap((arrival) => arrival.lines));
    found.push(...(await namesOf(query, file, unitsHolding(file, isDirectory ? file.units : unitsIn(scope), lines))));
  }
  return found;
}

/** The units that seem to have come with some lines: by their declaration, or by a good part of their code. */
function unitsHolding(file: SourceFile, units: readonly Unit[], arrived: ReadonlySet<string>): Unit[] {
  const lines = file.text.split("\n");
  const called = new Set(
    [...arrived].flatMap((line) => /([\w$]+)\s*(?:[(<]|=\s*(?:async|function|\())/.exec(line)?.[1] ?? []),
  );
  return units.filter((unit) => {
    const own = tellingLines(lines.slice(unit.lines.start - 1, unit.lines.end).join("\n"));
    const shared = own.intersection(arrived).size;
    return called.has(bareName(unit.name)) || (shared > 0 && 3 * shared >= own.size);
  });
}
