/** What a language needs to write its dialect. `t` builds terms, and a `recipe` describes a built-in. */

import { posix } from "node:path";
import { isWithin } from "../support/paths.ts";

export * from "../syntax/facts/clues.ts";
export type * from "../syntax/facts/extraction.ts";
export type * from "../syntax/facts/index.ts";
export { keptKey } from "../syntax/facts/index.ts";
export * as recipe from "../syntax/facts/library.ts";
export * from "../syntax/facts/scope.ts";
export type * from "../syntax/facts/terms.ts";
export * as t from "../syntax/facts/terms.ts";
export * from "../syntax/facts/walker.ts";
export type { SyntaxNode } from "../syntax/tree.ts";

/** The key under which a package's name is published. */
export function packageKey(registry: string, name: string): string {
  return `${registry} ${name}`;
}

/** The folders that hold a file, the nearest first and "." last. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [folder] : [folder, ...foldersAbove(folder)];
}

/** Of several packages with one name, the one that shares the most folders with a file. Undefined if two are as near. */
export function nearestTo(path: string, manifests: readonly string[]): string | undefined {
  for (const folder of foldersAbove(path)) {
    const below = manifests.filter((manifest) => isWithin(manifest, folder));
    const own = below.find((manifest) => posix.dirname(manifest) === folder);
    if (below.length > 0) return own ?? (below.length === 1 ? below[0] : undefined);
  }
  return undefined;
}
