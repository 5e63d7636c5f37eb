import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { failure, inputError } from "../support/errors.ts";
import { Git } from "./git.ts";
import { ObjectReader } from "./objects.ts";

export interface Repository {
  /** Runs at the root of the work tree, so paths are relative to the root. */
  readonly git: Git;
  readonly objects: ObjectReader;
  /** The work tree, or undefined in a bare repository. */
  readonly root: string | undefined;
  /** The current directory relative to the root: empty, or ending in a slash. */
  readonly prefix: string;
  /** This worktree's own git directory. */
  readonly gitDir: string;
  /** The git directory that all worktrees share. */
  readonly commonDir: string;
  readonly objectFormat: "sha1" | "sha256";
  readonly shallow: boolean;
}

const FACTS = [
  "--path-format=absolute",
  "--git-dir",
  "--git-common-dir",
  "--show-object-format",
  "--is-shallow-repository",
  "--is-inside-work-tree",
  "--show-prefix",
  // Last, because it fails where there is no work tree, after the others were printed.
  "--show-toplevel",
];

/** The repository around the directory in which `here` runs, if there is one. */
export async function findRepository(here: Git): Promise<Repository | undefined> {
  const { stdout, stderr } = await here.attempt(["rev-parse", ...FACTS]);
  const [gitDir, commonDir, format, shallow, inWorkTree, prefix = "", top] = stdout.split("\n");
  if (!gitDir || !commonDir) {
    if (stderr.includes("not a git repository")) return undefined;
    throw failure("git_failed", `git cannot open this repository: ${stderr.trim()}`, "Check that `git status` works.");
  }
  const root = top || undefined;
  // Git gives hooks these as relative paths, which would not survive our change of directory.
  const relocated = ["GIT_DIR", "GIT_WORK_TREE"].flatMap((name) => {
    const path = here.env[name];
    return path ? [[name, resolve(here.cwd, path)]] : [];
  });
  const git = new Git(root ?? here.cwd, { ...here.env, ...Object.fromEntries(relocated) });
  return {
    git,
    objects: new ObjectReader(git),
    root,
    prefix: inWorkTree === "true" ? prefix : "",
    gitDir,
    commonDir,
    objectFormat: format === "sha256" ? "sha256" : "sha1",
    shallow: shallow === "true",
  };
}

/** The commit that HEAD names, or undefined before the first one. */
export function headOf(repo: Repository): Promise<string | undefined> {
  return repo.objects.idOf("HEAD^{commit}");
}

/** The full id of a revision that the user typed. It goes in on stdin, so it is never taken for an option. */
export async function resolveCommit(repo: Repository, revision: string): Promise<string> {
  // In two steps, since a suffix would become part of a `:/text` search.
  const object = revision === "" ? undefined : await repo.objects.idOf(revision);
  const commit = object && (await repo.objects.idOf(`${object}^{commit}`));
  if (commit) return commit;
  const hint = repo.shallow
    ? "This clone is shallow; `git fetch --unshallow` brings older commits."
    : "Name a commit, branch or tag, as `git log` shows them.";
  throw inputError("unknown_revision", `no commit is named "${revision}"`, hint);
}

/** The id that git would give these bytes. */
export function objectIdOf(repo: Repository, type: "blob" | "tree", bytes: Uint8Array): string {
  return new Bun.CryptoHasher(repo.objectFormat).update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

/** Changes when a shallow clone is deepened, which changes the history of commits that it already had. */
export function shallowBoundaryOf(repo: Repository): string {
  return repo.shallow ? Bun.hash(readFileSync(join(repo.commonDir, "shallow"))).toString(36) : "";
}
