import type { GitObject } from "./objects.ts";
import type { Repository } from "./repository.ts";

export const TREE_MODE = "40000";
export const FILE_MODE = "100644";
export const SUBMODULE_MODE = "160000";

const MODES = [TREE_MODE, FILE_MODE, "100755", "100664", "120000", SUBMODULE_MODE, "040000"];

interface TreeEntry {
  readonly mode: string;
  readonly name: string;
  readonly id: string;
}

/** The entries of one tree, or undefined if this clone has no such tree. */
export async function readTree(repo: Repository, name: string): Promise<TreeEntry[] | undefined> {
  const object = await repo.objects.read(name);
  if (object?.type !== "tree" || !object.bytes) return undefined;
  const { bytes } = object;
  const idLength = object.id.length / 2;
  const entries: TreeEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(0x20, at);
    const nul = bytes.indexOf(0, space);
    if (space < 0 || nul < 0) return undefined;
    entries.push({
      mode: bytes.toString("latin1", at, space),
      name: bytes.toString("utf8", space + 1, nul),
      id: bytes.toString("hex", nul + 1, nul + 1 + idLength),
    });
    at = nul + 1 + idLength;
  }
  return entries;
}

/** The entry for a path in a commit. Its object is not read, and need not be in this clone. */
export async function findPath(repo: Repository, commit: string, path: string): Promise<TreeEntry | undefined> {
  const cut = path.lastIndexOf("/") + 1;
  const tree = await repo.objects.read(await nameObject(repo, commit, path.slice(0, Math.max(cut - 1, 0))));
  if (tree?.type !== "tree") return undefined;
  return path === "." ? { mode: TREE_MODE, name: path, id: tree.id } : findEntry(tree, path.slice(cut));
}

/** A name for the object at a path. The reader takes one name a line, so a path with a line end is looked up here. */
export async function nameObject(repo: Repository, commit: string, path: string): Promise<string> {
  if (!/[\n\r]/.test(path)) return `${commit}:${path === "." ? "" : path}`;
  return (await findPath(repo, commit, path))?.id ?? "";
}

/** The id of a regular file's blob. */
export async function findBlob(repo: Repository, commit: string, path: string): Promise<string | undefined> {
  const entry = await findPath(repo, commit, path);
  return entry?.mode.startsWith("100") ? entry.id : undefined;
}

/** Finds one entry of a tree object without decoding the others. */
export function findEntry({ id, bytes }: GitObject, name: string): TreeEntry | undefined {
  const needle = Buffer.from(` ${name}\0`);
  const idLength = id.length / 2;
  for (let at = bytes?.indexOf(needle) ?? -1; bytes && at >= 0; at = bytes.indexOf(needle, at + 1)) {
    // The same bytes could end a longer name, or lie within an id, so the entry must start where another ends.
    for (const mode of MODES) {
      const start = at - mode.length;
      const isBoundary = start === 0 || bytes[start - idLength - 1] === 0;
      if (!isBoundary || bytes.toString("latin1", start, at) !== mode) continue;
      return { mode, name, id: bytes.toString("hex", at + needle.length, at + needle.length + idLength) };
    }
  }
  return undefined;
}
