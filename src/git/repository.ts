/**
 * This folder runs git and parses its output. A `Repository` has `git`, which starts one process for each call, and
 * `objects`, which reads all objects through one process.
 */

import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { failure, inputError } from "../support/errors.ts";
import { listFolder, readIfPresent } from "../support/files.ts";
import type { GitConfig } from "./config.ts";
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
  /** The commits whose parents a shallow clone lacks. */
  readonly boundary: ReadonlySet<string>;
  /** Empty unless the clone is shallow or has replace refs or grafts. Then it is a digest that changes with them. */
  readonly alteredHistory: string;
  /** Parents set by `info/grafts`. Git applies them in `log`, but not in `cat-file`. */
  readonly grafts: ReadonlyMap<string, readonly string[]>;
}

const REV_PARSE = [
  "rev-parse",
  "--path-format=absolute",
  "--git-dir",
  "--git-common-dir",
  "--show-object-format",
  "--is-shallow-repository",
  "--is-inside-work-tree",
  "--show-prefix",
];

/** The repository that contains the directory of `here`, if any. */
export async function findRepository(here: Git, config: Promise<GitConfig>): Promise<Repository | undefined> {
  const glob = `--glob=${replaceRefBase(here)}*`;
  // The ids of the replace refs, then their names. The root is last, because it fails where there is no work tree.
  const { stdout, stderr } = await here.attempt([...REV_PARSE, glob, "--symbolic", glob, "--show-toplevel"]);
  const [gitDir, commonDir, format, shallow, inWorkTree, prefix = "", ...rest] = stdout.split("\n");
  if (!gitDir || !commonDir) {
    if (stderr.includes("not a git repository")) return undefined;
    throw failure("git_failed", `git cannot open this repository: ${stderr.trim()}`, "Check that `git status` works.");
  }
  const root = rest.find(isAbsolute);
  // Git gives hooks these as relative paths, which would not survive our change of directory.
  const relocated = ["GIT_DIR", "GIT_WORK_TREE"].flatMap((name) => {
    const path = here.env[name];
    return path ? [[name, resolve(here.cwd, path)]] : [];
  });
  const git = new Git(root ?? here.cwd, { ...here.env, ...Object.fromEntries(relocated) });
  const replacements = rest.filter((line) => line !== "" && line !== root);
  if (replacements.length > 0) {
    replacements.push(JSON.stringify([here.env.GIT_NO_REPLACE_OBJECTS, (await config).get("core.usereplacerefs")]));
  }
  const [boundary, grafts = ""] = graftFiles(git, commonDir).map((file) => readIfPresent(file));
  const alterations = [...replacements, boundary, grafts];
  const graftLines = grafts.split("\n").map((line) => line.trim().split(/\s+/));
  return {
    git,
    objects: new ObjectReader(git),
    root,
    prefix: inWorkTree === "true" ? prefix : "",
    gitDir,
    commonDir,
    objectFormat: format === "sha256" ? "sha256" : "sha1",
    shallow: shallow === "true",
    boundary: new Set(boundary?.match(/\w+/g)),
    alteredHistory: alterations.some(Boolean) ? Bun.hash(alterations.join("\0")).toString(36) : "",
    grafts: new Map(graftLines.map(([commit = "", ...parents]) => [commit, parents])),
  };
}

export function replaceRefBase({ env }: Git): string {
  return env.GIT_REPLACE_REF_BASE ?? "refs/replace/";
}

/** The files that override commits' parents: the shallow boundary and the grafts. */
export function graftFiles({ cwd, env }: Git, commonDir: string): string[] {
  return [join(commonDir, "shallow"), resolve(cwd, env.GIT_GRAFT_FILE ?? join(commonDir, "info/grafts"))];
}

/** The git directory of each worktree, this one's first. */
export function listGitDirs({ gitDir, commonDir }: Repository): string[] {
  const linked = listFolder(join(commonDir, "worktrees"))
    .map((name) => join(commonDir, "worktrees", name))
    .filter((path) => existsSync(join(path, "HEAD")));
  return [gitDir, ...[commonDir, ...linked].filter((each) => resolve(each) !== resolve(gitDir))];
}

/** HEAD's commit, or undefined before the first commit. */
export function readHead(repo: Repository): Promise<string | undefined> {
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
export function hashObject(repo: Repository, type: "blob" | "tree", bytes: Uint8Array): string {
  return new Bun.CryptoHasher(repo.objectFormat).update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

/** Changes whenever a partial clone fetches, since git keeps each fetch from a promisor remote as a pack. */
export function digestPacks({ commonDir }: Repository): string {
  return Bun.hash(listFolder(join(commonDir, "objects/pack")).join()).toString(36);
}
