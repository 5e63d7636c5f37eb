import { posix } from "node:path";
import { type FactSource, foldersAbove } from "../dialect.ts";

/** Aliases that a framework writes to a generated `tsconfig.json`, which is not committed. */
const ALIASES: readonly (readonly [prefix: RegExp, config: string, folders: readonly string[]])[] = [
  [/^\$lib(?:\/|$)/, "svelte.config", ["src/lib"]],
  [/^[~@]\//, "nuxt.config", ["app", ".", "src"]],
  [/^(?:~~|@@)\//, "nuxt.config", ["."]],
  [/^#shared\//, "nuxt.config", ["shared"]],
];

/** The paths that a specifier may mean in the SvelteKit or Nuxt project around a file. */
export function applyFrameworkAliases(specifier: string, from: string, files: FactSource): string[] {
  const [prefix, config, folders] = ALIASES.find(([each]) => each.test(specifier)) ?? [];
  if (!prefix || !folders) return [];
  const root = foldersAbove(from).find((folder) =>
    ["js", "ts", "mjs"].some((extension) => files.has(posix.join(folder, `${config}.${extension}`))),
  );
  return root === undefined ? [] : folders.map((folder) => posix.join(root, folder, specifier.replace(prefix, "")));
}
