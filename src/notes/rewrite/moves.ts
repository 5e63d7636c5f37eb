/** Finds the new paths of a note after a rewrite that moved files throughout history. */

import { posix } from "node:path";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { comparePaths, renamesAmong } from "../../lineage/files/renames.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { isWithin } from "../../support/paths.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Note, Region } from "../format.ts";
import type { Versions } from "../match/versions.ts";
import type { Moves } from "./copies.ts";

const MAX_FILES_SEARCHED = 200;

/**
 * The new paths of a note, if the history of `to` never had its old ones, as after `git filter-repo`. A rename within
 * that history is no move, since queries follow it. `changed` are the files that `to` changed.
 */
export async function findMoves(
  versions: Versions,
  note: Note,
  to: string,
  changed: readonly string[],
): Promise<Moves | undefined> {
  const { workspace } = versions;
  const { repo } = workspace;
  // A note may pass through a commit that was itself rewritten, and that git has deleted since.
  if (!(await repo.objects.idOf(`${to}^{commit}`))) return undefined;
  const snapshot = versions.at(to);
  const lost: string[] = [];
  for (const path of unique(note.regions.map(({ file }) => file))) {
    if (!(await snapshot.kindOf(path)) && !(await repo.git.line(["rev-list", "-1", to, "--", path]))) lost.push(path);
  }
  if (lost.length === 0) return undefined;
  const isHere = await repo.objects.idOf(note.commit);
  const byGit = isHere ? renamesAmong(await unlessUnreadable(comparePaths(workspace, note.commit, snapshot), [])) : [];
  const renames = new Map(byGit.map((rename) => [rename.from, rename.to]));
  for (const path of lost.filter((each) => !renames.has(each))) {
    const regions = note.regions.filter(({ file }) => file === path);
    const moved = findNamesake(path, changed) ?? (await findByFingerprint(versions, regions, snapshot, changed));
    // A file that the old commit had too is another file.
    if (moved && !(await versions.at(note.commit).kindOf(moved))) renames.set(path, moved);
  }
  const moves = inferMoves(note, renames, await snapshot.filesUnder("."));
  return Object.keys(moves).length > 0 ? moves : undefined;
}

/** The only one of the files that has a unit exactly as one of the regions describes it. */
async function findByFingerprint(
  versions: Versions,
  regions: readonly Region[],
  snapshot: Snapshot,
  files: readonly string[],
): Promise<string | undefined> {
  const fingerprints = new Set(regions.flatMap(({ fingerprint }) => fingerprint ?? []));
  const found: string[] = [];
  for (const path of fingerprints.size > 0 ? files.slice(0, MAX_FILES_SEARCHED) : []) {
    const units = (await versions.file(snapshot, path))?.units ?? [];
    if (units.some(({ fingerprint }) => fingerprints.has(fingerprint))) found.push(path);
  }
  return found.length === 1 ? found[0] : undefined;
}

/** The one file that ends in more of the same folders and name than any other. */
export function findNamesake(path: string, files: readonly string[]): string | undefined {
  const name = posix.basename(path);
  const [best, next] = files
    .filter((file) => posix.basename(file) === name)
    .map((file) => ({ file, shared: countSharedEnd(path, file) }))
    .sort((a, b) => b.shared - a.shared);
  return best?.shared === next?.shared ? undefined : best?.file;
}

/**
 * Where the paths of a note are among `files`, for those that are not there any more. `renames` are the moves that are
 * known. A dependency or a directory is taken to have moved with the same folder.
 */
function inferMoves(note: Note, renames: ReadonlyMap<string, string>, files: readonly string[]): Moves {
  const exists = (path: string): boolean => files.some((file) => isWithin(file, path));
  const folders = [...renames].map(([from, to]) => {
    const shared = countSharedEnd(from, to);
    return [from, to].map((path) => posix.join(...path.split("/").slice(0, -shared || undefined)));
  });
  const paths = [
    ...note.regions.flatMap((region) => [region, ...(region.semantic_dependencies ?? [])]),
    ...(note.cross_cutting ?? []).flatMap(({ regions }) => regions),
  ].map(({ file }) => file);
  const moves = unique(paths).flatMap((path) => {
    const withFolder = folders.map(([from = "", to = ""]) =>
      isWithin(path, from) ? posix.join(to, posix.relative(from, path)) : undefined,
    );
    const moved = exists(path) ? undefined : [renames.get(path), ...withFolder].filter(isDefined).find(exists);
    return moved === undefined ? [] : [[path, moved] as const];
  });
  return Object.fromEntries(moves);
}

function countSharedEnd(a: string, b: string): number {
  const [first, second] = [a.split("/").reverse(), b.split("/").reverse()];
  const differing = first.findIndex((segment, index) => segment !== second[index]);
  return differing < 0 ? first.length : differing;
}
