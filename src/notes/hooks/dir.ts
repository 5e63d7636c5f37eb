import { accessSync, constants, existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { readIfPresent, replaceFile } from "../../support/files.ts";
import { type HookName, MOVED_SUFFIX } from "../hook-block.ts";

/** Where a repository's hooks are written. */
export interface HookDir {
  readonly folder: string;
  /** `private` is inside the git directory, `project` in the work tree, and `shared` may serve other repositories. */
  readonly kind: "private" | "project" | "shared";
  /** Husky runs these files with the shell, from stubs that it regenerates at every install. */
  readonly husky: boolean;
}

export interface HookFile {
  readonly path: string;
  /** Undefined if there is no such file. */
  readonly text: string | undefined;
  readonly isLink: boolean;
  /** Whether git would run it. */
  readonly runs: boolean;
}

export async function findHookDir(repo: Repository): Promise<HookDir> {
  const asked = (await repo.git.text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).slice(0, -1);
  const husky = basename(asked) === "_" && (existsSync(join(asked, "h")) || basename(dirname(asked)) === ".husky");
  const folder = husky ? dirname(asked) : asked;
  const real = existsSync(folder) ? realpathSync(folder) : folder;
  const isProject = repo.root !== undefined && isInside(real, repo.root);
  return { folder, husky, kind: isInside(real, repo.commonDir) ? "private" : isProject ? "project" : "shared" };
}

/** The folder that git uses unless core.hooksPath names another. */
export function defaultHookDir(repo: Repository): HookDir {
  return { folder: join(repo.commonDir, "hooks"), kind: "private", husky: false };
}

export function readHook({ folder, husky }: HookDir, hook: HookName): HookFile {
  const path = join(folder, hook);
  const runs = isExecutable(husky ? join(folder, "_", hook) : path);
  if (!isPresent(path)) return { path, text: undefined, isLink: false, runs };
  return { path, text: readIfPresent(path, "latin1"), isLink: lstatSync(path).isSymbolicLink(), runs };
}

/** The path of a hook that was moved for a wrapper. */
export function movedPath({ folder }: HookDir, name: string): string {
  return join(folder + MOVED_SUFFIX, name);
}

/** The relative link from the moved hooks to a file in the hooks folder. */
export function linkBack({ folder }: HookDir, name: string): string {
  return join("..", basename(folder), name);
}

/** Relative to the work tree, if the path is inside it. */
export function shownPath({ root }: Repository, path: string): string {
  return root !== undefined && isInside(path, root) ? relative(root, path) : path;
}

function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && !/^\.\.([/\\]|$)/.test(way);
}

/** Unlike `existsSync`, also true for a broken link. */
export function isPresent(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Hooks are read and written as Latin-1, which keeps any bytes unchanged. */
export function writeHook(path: string, text: string, mode: number): void {
  replaceFile(path, Buffer.from(text, "latin1"), mode);
}
