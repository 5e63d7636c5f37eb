import type { Lineage } from "../../lineage/index.ts";
import type { UnitName } from "../../lineage/units/identity.ts";
import type { NoteSource } from "../../notes/source/index.ts";
import type { DirectoryScope, FileScope, GoneTarget } from "../../source/scope.ts";
import { unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { directoriesAbove, isWithin } from "../../support/paths.ts";
import type { Part } from "../scope/index.ts";

/** The names under which notes may speak of a part. There may be too many: filter has the last word. */
export interface Names {
  /** The paths whose notes are worth reading: present ones, former ones, and the directories above. */
  readonly paths: readonly string[];
  /** The names that the part's units have had, at these paths or others. */
  readonly units: readonly UnitName[];
}

export interface NameOptions {
  /** The kinds of note that are wanted: those that describe the code, those that depend on it, or both. */
  readonly roles: readonly ("describes" | "depends")[];
  /**
   * For a directory that is split by file: lets each file's notes wait for that file's part, so that the first part
   * comes soon. Without this, all notes are read with the directory's own part.
   */
  readonly stream?: boolean;
}

export interface NamePorts {
  readonly lineage: Lineage;
  readonly notes: Pick<NoteSource, "isEmpty" | "files">;
}

export const NO_NAMES: Names = { paths: [], units: [] };

/** Gives each path of a directory to one part only, so that no note is read twice. */
export function createNameFinder(options: NameOptions, ports: NamePorts): (part: Part) => Promise<Names> {
  const directoryNames = memoize((target: DirectoryScope) => findDirectoryNames(target, options, ports));
  return async ({ target, path, isListed }) => {
    if (options.roles.length === 0 || (await ports.notes.isEmpty())) return NO_NAMES;
    if (target.kind !== "directory") return findFileNames(target, ports);
    const { own, waiting } = await directoryNames(target);
    if (!isListed) return own;
    return waiting.has(path) ? { paths: [path], units: [] } : NO_NAMES;
  };
}

async function findFileNames(target: FileScope | GoneTarget, { lineage }: NamePorts): Promise<Names> {
  const [paths, units] = await Promise.all([
    lineage.formerPaths(target.path),
    target.kind === "gone" ? [] : lineage.formerNames(target),
  ]);
  return { paths: unique([...paths, ...paths.flatMap(directoriesAbove)]), units };
}

/** A directory's `own` names include every path whose notes may belong to another file by now. */
async function findDirectoryNames(
  directory: DirectoryScope,
  { roles, stream }: NameOptions,
  { lineage, notes }: NamePorts,
): Promise<{ own: Names; waiting: ReadonlySet<string> }> {
  const noted = unique((await Promise.all(roles.map((role) => notes.files(role)))).flat());
  const inside = new Set(noted.filter((path) => isWithin(path, directory.path)));
  const [unsettled, units, sources] = await Promise.all([
    lineage.unsettledAmong(noted, directory.path),
    lineage.formerNames(directory),
    stream && inside.size > 0 ? lineage.sourcesOfMoves(directory.path) : [],
  ]);
  const early = new Set([...unsettled, ...sources, ...units.map(({ file }) => file)]);
  const waiting = stream ? inside.difference(early) : new Set<string>();
  const paths = unique([...inside.difference(waiting), ...unsettled, ...directoriesAbove(directory.path)]);
  return { own: { paths, units }, waiting };
}
