import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The nearest folder at or above an absolute path that holds `.git`. It starts no process, and the path need not exist. */
export function findWorkTree(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : findWorkTree(dirname(path));
}
