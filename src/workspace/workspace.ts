/**
 * A workspace is what one command needs of a repository: git, settings, the cache and a reporter. This folder also has
 * snapshots of files, locks and SQLite. A fact is a cached value that can be computed again.
 */

import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { GitConfig } from "../git/config.ts";
import type { Repository } from "../git/repository.ts";
import type { Environment } from "../support/environment.ts";
import type { Reporter } from "../support/reporter.ts";
import type { Cache } from "./cache.ts";
import type { Settings } from "./settings.ts";

export interface Workspace {
  readonly repo: Repository;
  readonly config: GitConfig;
  readonly settings: Settings;
  readonly cache: Cache;
  /** The entries of the history index, which only `index build` writes. */
  readonly historyIndex: Cache;
  readonly report: Reporter;
}

/** A repository's caches, which may be deleted at any time. */
export function repositoryCacheDir(repo: Repository): string {
  return join(repo.commonDir, "ultragit");
}

/** The caches that belong to no repository. */
export function userCacheDir(env: Environment): string {
  const configured = env.XDG_CACHE_HOME;
  return join(configured && isAbsolute(configured) ? configured : join(env.HOME || homedir(), ".cache"), "ultragit");
}
