import type { Repository } from "./repository.ts";

export const TREE_MODE = "40000";
export const FILE_MODE = "100644";

export interface TreeEntry {
  readonly mode: string;
  readonly name: string;
  readonly id: string;
}

/** The entries of one tree, or undefined if `name` is no tree in this clone. */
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

/** The id of a regular file's blob, which is not read and need not be in this clone. */
export async function blobAt(repo: Repository, commit: string, path: string): Promise<string | undefined> {
  const cut = path.lastIndexOf("/") + 1;
  const entries = await readTree(repo, `${commit}:${path.slice(0, cut)}`);
  return entries?.find(({ name, mode }) => name === path.slice(cut) && mode.startsWith("100"))?.id;
}
