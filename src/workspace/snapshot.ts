import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname, join, sep } from "node:path";
import { headOf, objectIdOf, type Repository, resolveCommit } from "../git/repository.ts";
import { compareText, unique } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";
import { memoize } from "../support/lazy.ts";
import { MAX_SOURCE_BYTES } from "../support/limits.ts";

export interface FileContent {
  /** The id that git gives these bytes; for a file that is too large, empty. */
  readonly blob: string;
  /** Undefined past the size limit. */
  readonly bytes: Uint8Array | undefined;
}

/** The code that a query looks at: the working tree, or one commit. Paths are from the root, which is ".". */
export interface Snapshot {
  /** The commit, or the one under the working tree. Undefined before the first. */
  readonly commit: string | undefined;
  /** Whether it may differ from that commit, as the working tree and the index do. */
  readonly isWorkingTree: boolean;
  kindOf(path: string): Promise<"file" | "directory" | undefined>;
  read(path: string): Promise<FileContent | undefined>;
  /** Every file below, sorted. In the working tree that includes the untracked ones that are not ignored. */
  filesUnder(directory: string): Promise<string[]>;
}

export async function openSnapshot(repo: Repository, revision?: string): Promise<Snapshot> {
  if (revision !== undefined) return commitSnapshot(repo, await resolveCommit(repo, revision));
  const working = workingSnapshot(repo, requireWorkTree(repo), await headOf(repo));
  return existsSync(join(repo.gitDir, "info/sparse-checkout")) ? withSparseFiles(repo, working) : working;
}

/** What a sparse checkout leaves out is not deleted: asked for by name, it is as the commit has it. */
function withSparseFiles(repo: Repository, working: Snapshot): Snapshot {
  if (!working.commit) return working;
  const committed = commitSnapshot(repo, working.commit);
  const isLeftOut = memoize(async (path: string): Promise<boolean> => {
    if (!(await committed.kindOf(path))) return false;
    return (await repo.git.list(["ls-files", "-t", "-z", "--", path], "\0")).some((entry) => entry.startsWith("S "));
  });
  return {
    ...working,
    kindOf: async (path) =>
      (await working.kindOf(path)) ?? ((await isLeftOut(path)) ? committed.kindOf(path) : undefined),
    read: async (path) => (await working.read(path)) ?? ((await isLeftOut(path)) ? committed.read(path) : undefined),
  };
}

export function requireWorkTree({ root }: Repository): string {
  if (root !== undefined) return root;
  throw inputError("no_work_tree", "there is no work tree here", "Run it in a checkout, or name a commit with --rev.");
}

export function commitSnapshot(repo: Repository, commit: string): Snapshot {
  const nameOf = (path: string): string => `${commit}:${path === "." ? "" : path}`;
  return {
    commit,
    isWorkingTree: false,
    async kindOf(path) {
      const type = (await repo.objects.read(nameOf(path), 0))?.type;
      return type === "blob" ? "file" : type === "tree" ? "directory" : undefined;
    },
    async read(path) {
      const object = await repo.objects.read(nameOf(path), MAX_SOURCE_BYTES);
      return object?.type === "blob" ? { blob: object.id, bytes: object.bytes } : undefined;
    },
    async filesUnder(directory) {
      const entries = await repo.git.list(["ls-tree", "-r", "-z", "--full-tree", commit, "--", directory], "\0");
      const files = entries.filter((entry) => entry.startsWith("100"));
      return files.map((entry) => entry.slice(entry.indexOf("\t") + 1)).sort(compareText);
    },
  };
}

/** What is staged. */
export async function indexSnapshot(repo: Repository): Promise<Snapshot> {
  requireWorkTree(repo);
  const [commit, entries] = await Promise.all([headOf(repo), repo.git.list(["ls-files", "--stage", "-z"], "\0")]);
  const blobs = new Map<string, string>();
  for (const entry of entries) {
    const [, blob, path] = /^100\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    if (blob && path) blobs.set(path, blob);
  }
  const filesUnder = (directory: string): string[] =>
    [...blobs.keys()].filter((path) => directory === "." || `${path}/`.startsWith(`${directory}/`));
  return {
    commit,
    isWorkingTree: true,
    kindOf: async (path) => (blobs.has(path) ? "file" : filesUnder(path).length > 0 ? "directory" : undefined),
    async read(path) {
      const blob = blobs.get(path);
      const object = blob === undefined ? undefined : await repo.objects.read(blob, MAX_SOURCE_BYTES);
      return object && { blob: object.id, bytes: object.bytes };
    },
    filesUnder: async (directory) => filesUnder(directory).sort(compareText),
  };
}

function workingSnapshot(repo: Repository, root: string, commit: string | undefined): Snapshot {
  // Like git, we follow no symbolic link, so nothing outside the repository is ever read.
  const statOf = (path: string): Stats | undefined => {
    try {
      const stats = lstatSync(join(root, path));
      const folder = realpathSync(join(root, dirname(path)));
      return (folder + sep).startsWith(join(root, sep)) ? stats : undefined;
    } catch {
      return undefined;
    }
  };
  return {
    commit,
    isWorkingTree: true,
    async kindOf(path) {
      const stats = statOf(path);
      if (stats?.isDirectory()) return "directory";
      return stats?.isFile() || stats?.isSymbolicLink() ? "file" : undefined;
    },
    async read(path) {
      const stats = statOf(path);
      if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
      if (stats.size > MAX_SOURCE_BYTES) return { blob: "", bytes: undefined };
      const absolute = join(root, path);
      const bytes = stats.isFile() ? readFileSync(absolute) : readlinkSync(absolute, "buffer");
      return { blob: objectIdOf(repo, "blob", bytes), bytes };
    },
    async filesUnder(directory) {
      const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", directory];
      const listed = unique(await repo.git.list(args, "\0"));
      return listed.filter((path) => statOf(path)?.isFile()).sort(compareText);
    },
  };
}
