import { lstatSync } from "node:fs";
import type { Repository } from "../../git/repository.ts";
import { isManifest, mayBeSource } from "../../languages/index.ts";
import { MAX_SOURCE_BYTES } from "../../support/limits.ts";
import { type FileContent, openSnapshot } from "../../workspace/snapshot.ts";

/** Which code a graph describes: the working tree, what is staged, or a commit. */
export type Version = "worktree" | "staged" | { readonly commit: string };

export interface Listing {
  /** By path, a text that changes whenever the content does. Empty if only reading the file can tell. */
  readonly stamps: ReadonlyMap<string, string>;
  read(path: string): Promise<FileContent | undefined>;
}

export function listVersion(repo: Repository, version: Version): Promise<Listing> {
  if (version === "worktree") return listWorktree(repo);
  return listBlobs(
    repo,
    version === "staged" ? ["ls-files", "--stage", "-z"] : ["ls-tree", "-r", "-z", "--full-tree", version.commit],
  );
}

async function listWorktree(repo: Repository): Promise<Listing> {
  const paths = await repo.git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], "\0");
  const stamps = new Map<string, string>();
  for (const path of paths.filter((path) => mayBeSource(path) || isManifest(path))) {
    const stamp = stampOf(`${repo.root}/${path}`);
    if (stamp !== undefined) stamps.set(path, stamp);
  }
  let snapshot: ReturnType<typeof openSnapshot> | undefined;
  return {
    stamps,
    async read(path) {
      snapshot ??= openSnapshot(repo);
      return (await snapshot).read(path);
    },
  };
}

function stampOf(absolute: string): string | undefined {
  try {
    const stats = lstatSync(absolute);
    if (!stats.isFile()) return undefined;
    // A file could change again within one tick of its file system's clock, and keep its stamp.
    const tickMs = stats.ctimeMs % 1000 === 0 ? 2000 : 50;
    return Date.now() - stats.ctimeMs < tickMs ? "" : `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`;
  } catch {
    return undefined;
  }
}

async function listBlobs(repo: Repository, args: readonly string[]): Promise<Listing> {
  const stamps = new Map<string, string>();
  for (const entry of await repo.git.list(args, "\0")) {
    const [, blob, path] = /^100\d+ (?:blob )?([0-9a-f]+)[^\t]*\t(.*)$/s.exec(entry) ?? [];
    if (blob && path && (mayBeSource(path) || isManifest(path))) stamps.set(path, blob);
  }
  return {
    stamps,
    async read(path) {
      const object = await repo.objects.read(stamps.get(path) ?? "", MAX_SOURCE_BYTES);
      return object && { blob: object.id, bytes: object.bytes };
    },
  };
}
