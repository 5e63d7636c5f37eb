import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname, join, sep } from "node:path";
import { hashObject, type Repository, readHead, resolveCommit } from "../git/repository.ts";
import { findPath, nameObject, SUBMODULE_MODE } from "../git/trees.ts";
import { compareText, unique } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";
import { memoize } from "../support/lazy.ts";
import { MAX_SOURCE_BYTES } from "../support/limits.ts";
import { isWithin } from "../support/paths.ts";

interface FileContent {
  /** The id that git gives these bytes; for a file that is too large, empty. */
  readonly blob: string;
  /** Undefined past the size limit. */
  readonly bytes: Uint8Array | undefined;
}

/** One version of the code: the work tree, the index or a commit. Paths are from the root, which is ".". */
export interface Snapshot {
  readonly kind: "worktree" | "index" | "commit";
  /** The commit itself, or HEAD for the other kinds. Undefined before the first commit. */
  readonly commit: string | undefined;
  kindOf(path: string): Promise<"file" | "directory" | undefined>;
  read(path: string): Promise<FileContent | undefined>;
  /** Every file below, sorted. In the work tree that includes the untracked files that are not ignored. */
  filesUnder(directory: string): Promise<string[]>;
  /** For each wanted file, a text that changes whenever its content does. Empty if only reading the file can tell. */
  stamps(isWanted: (path: string) => boolean): Promise<Map<string, string>>;
}

/** The commit that `revision` names, or else the work tree. */
export async function openSnapshot(repo: Repository, revision?: string): Promise<Snapshot> {
  if (revision !== undefined) return commitSnapshot(repo, await resolveCommit(repo, revision));
  const working = workingSnapshot(repo, requireWorkTree(repo), await readHead(repo));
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

function requireWorkTree({ root }: Repository): string {
  if (root !== undefined) return root;
  throw inputError("no_work_tree", "there is no work tree here", "Run it in a checkout, or name a commit with --rev.");
}

/** With no commit, the snapshot is empty. */
export function commitSnapshot(repo: Repository, commit: string | undefined): Snapshot {
  const nameOf = (path: string): Promise<string> => nameObject(repo, treeName(repo, commit), path);
  return {
    kind: "commit",
    commit,
    ...listStoredFiles(repo, ["ls-tree", "-r", "-z", "--full-tree", treeName(repo, commit)]),
    kindOf: memoize(async (path: string) => {
      const type = (await repo.objects.read(await nameOf(path), 0))?.type;
      if (type === "blob") return "file";
      if (type === "tree") return "directory";
      return commit && (await findPath(repo, commit, path))?.mode === SUBMODULE_MODE ? "directory" : undefined;
    }),
    read: async (path) => readBlob(repo, await nameOf(path)),
  };
}

/** A name for a commit's tree, which is the empty tree before the first commit. */
export function treeName(repo: Repository, commit: string | undefined): string {
  return commit ?? hashObject(repo, "tree", new Uint8Array());
}

export async function indexSnapshot(repo: Repository): Promise<Snapshot> {
  requireWorkTree(repo);
  const listing = listStoredFiles(repo, ["ls-files", "--stage", "-z"]);
  const [commit, blobs] = await Promise.all([readHead(repo), listing.stamps(() => true)]);
  const hasFilesUnder = (directory: string): boolean => blobs.keys().some((path) => isWithin(path, directory));
  return {
    kind: "index",
    commit,
    ...listing,
    kindOf: async (path) => (blobs.has(path) ? "file" : hasFilesUnder(path) ? "directory" : undefined),
    read: async (path) => (blobs.has(path) ? readBlob(repo, blobs.get(path) ?? "") : undefined),
  };
}

/** Lists the regular files that `ls-tree` or `ls-files --stage` prints. A file's stamp is its blob. */
function listStoredFiles({ git }: Repository, args: readonly string[]): Pick<Snapshot, "filesUnder" | "stamps"> {
  const list = memoize(
    async (directory: string): Promise<[path: string, blob: string][]> =>
      (await git.list([...args, "--", directory], "\0")).flatMap((entry) => {
        const [, blob, path] = /^100\d+ (?:blob )?([0-9a-f]+)[^\t]*\t(.*)$/s.exec(entry) ?? [];
        return blob && path ? [[path, blob]] : [];
      }),
  );
  return {
    filesUnder: async (directory) => unique((await list(directory)).map(([path]) => path)).sort(compareText),
    stamps: async (isWanted) => new Map((await list(".")).filter(([path]) => isWanted(path))),
  };
}

async function readBlob({ objects }: Repository, name: string): Promise<FileContent | undefined> {
  const object = await objects.read(name, MAX_SOURCE_BYTES);
  return object?.type === "blob" ? { blob: object.id, bytes: object.bytes } : undefined;
}

function workingSnapshot(repo: Repository, root: string, commit: string | undefined): Snapshot {
  // Like git, we follow no symbolic link, so nothing outside the repository is ever read.
  const isInside = memoize((folder: string) => (realpathSync(join(root, folder)) + sep).startsWith(join(root, sep)));
  const statOf = (path: string): Stats | undefined => {
    try {
      return isInside(dirname(path)) ? lstatSync(join(root, path)) : undefined;
    } catch {
      return undefined;
    }
  };
  const list = (directory: string): Promise<string[]> =>
    repo.git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", directory], "\0");
  return {
    kind: "worktree",
    commit,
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
      return { blob: hashObject(repo, "blob", bytes), bytes };
    },
    async filesUnder(directory) {
      return unique(await list(directory))
        .filter((path) => statOf(path)?.isFile())
        .sort(compareText);
    },
    async stamps(isWanted) {
      const stamps = new Map<string, string>();
      for (const path of (await list(".")).filter(isWanted)) {
        const stats = statOf(path);
        if (stats?.isFile()) stamps.set(path, makeStamp(stats));
      }
      return stamps;
    },
  };
}

function makeStamp({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  // A file could change again within one tick of its file system's clock, and keep its stamp.
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 50;
  return Date.now() - ctimeMs < tickMs ? "" : `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}
