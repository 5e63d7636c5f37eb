import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { GitConfig } from "../git/config.ts";
import type { Repository } from "../git/repository.ts";
import type { Environment } from "../support/environment.ts";
import type { Reporter } from "../support/reporter.ts";
import type { Cache } from "./cache.ts";
import type { Settings } from "./settings.ts";

/** One command's view of a repository. */
export interface Workspace {
  readonly repo: Repository;
  readonly config: GitConfig;
  readonly settings: Settings;
  readonly cache: Cache;
  readonly report: Reporter;
}

/** Where a repository's caches live. Anything in it may be deleted at any time. */
export function repositoryCacheDir(repo: Repository): string {
  return join(repo.commonDir, "ultragit");
}

/** Where the caches that belong to no repository live. */
export function userCacheDir(env: Environment): string {
  const configured = env.XDG_CACHE_HOME;
  return join(configured && isAbsolute(configured) ? configured : join(env.HOME || homedir(), ".cache"), "ultragit");
}
