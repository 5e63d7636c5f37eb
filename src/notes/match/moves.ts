import { posix } from "node:path";
import { isDefined, unique } from "../../support/collections.ts";
import { isWithin } from "../../support/paths.ts";
import type { Note } from "../format.ts";

/** The new path for each path of a note that a rewrite has moved. */
export type Moves = Readonly<Record<string, string>>;

export function movePath(path: string, moves: Moves | null | undefined): string {
  return (moves && Object.hasOwn(moves, path) ? moves[path] : undefined) ?? path;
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
export function inferMoves(note: Note, renames: ReadonlyMap<string, string>, files: readonly string[]): Moves {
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
