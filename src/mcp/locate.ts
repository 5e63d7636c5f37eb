import { isAbsolute } from "node:path";
import { cachedDiscovery, type Discovery } from "../git/discovery.ts";
import { findWorkTree } from "../git/find-root.ts";
import { Git } from "../git/git.ts";
import type { Environment } from "../support/environment.ts";

interface Location {
  readonly cwd: string;
  readonly discovery: () => Promise<Discovery>;
}

/** Chooses where a call runs, given its path argument. */
export type Locator = (path: unknown, listRoots: () => Promise<string[]>) => Promise<Location>;

/**
 * A server that starts in a repository serves that one alone. Any other takes the repository of an absolute path, or
 * else the one that it served last, or else the first of the client's roots that is in one.
 */
export function createLocator(start: string, env: Environment): Locator {
  const discoveries = new Map<string, Location["discovery"]>();
  const at = (cwd: string): Location => ({
    cwd,
    discovery: discoveries.getOrInsertComputed(cwd, () => cachedDiscovery(new Git(cwd, env))),
  });
  let named: string | undefined;
  return async (path, listRoots) => {
    if (findWorkTree(start) || (await at(start).discovery()).repo) return at(start);
    if (typeof path === "string" && isAbsolute(path)) named = findWorkTree(path) ?? named;
    return at(named ?? (await listRoots()).find(findWorkTree) ?? start);
  };
}
