/** Reads `package.json`, `deno.json`, import maps and TypeScript's configurations, which may have any name. */

import { isRecord } from "../../support/collections.ts";
import { type FactSource, type Manifest, packageKey } from "../dialect.ts";

export type Json = Record<string, unknown>;

const PACKAGE_FILE = /^(?:package|deno|jsr)\.jsonc?$/;
const CONFIG_FILE = /^[tj]sconfig\.json$/;
const CONFIG_KEY = /"(?:compilerOptions|extends|references|imports)"/;
const DEPENDENCY_TABLES = ["peerDependencies", "optionalDependencies", "devDependencies", "dependencies"];

export function readManifest(text: string, filename: string): Manifest | undefined {
  const isPackage = PACKAGE_FILE.test(filename);
  const isKnown = isPackage || CONFIG_FILE.test(filename);
  if (!isKnown && !CONFIG_KEY.test(text)) return undefined;
  const json = Bun.JSONC.parse(text);
  if (!isRecord(json)) {
    if (isKnown) throw new Error("it is not a JSON object");
    return undefined;
  }
  const pick = (...keys: string[]): Json => Object.fromEntries(keys.map((key) => [key, json[key]]));
  if (!isPackage) return { settings: pick("extends", "references", "compilerOptions", "imports") };
  const settings = {
    ...pick("exports", "imports", "importMap", "source", "module", "main", "types", "tsconfig"),
    dependencies: Object.assign({}, ...DEPENDENCY_TABLES.map((table) => json[table])),
  };
  return { keys: typeof json.name === "string" ? [packageKey("npm", json.name)] : [], settings };
}

export function manifestAt(path: string, files: FactSource): Json | undefined {
  const manifest = files.facts(path)?.manifest;
  return isRecord(manifest) ? manifest : undefined;
}

/** The targets of the keys that match, the most specific first. A `*` carries over from key to target. */
export function applyMap(table: unknown, name: string): string[] {
  const withStar = (text: string): string => text.replace(/\/$/, "/*");
  return Object.entries(isRecord(table) ? table : {})
    .map(([key, targets]) => ({ key: withStar(key), targets, isFolder: key.endsWith("/") }))
    .sort((a, b) => Number(b.key === name) - Number(a.key === name) || b.key.indexOf("*") - a.key.indexOf("*"))
    .flatMap(({ key, targets, isFolder }) => {
      const [before = "", after] = key.split("*");
      const matches = after === undefined ? key === name : name.startsWith(before) && name.endsWith(after);
      const middle = name.slice(before.length, name.length - (after?.length ?? 0));
      const fill = (target: string): string => (isFolder ? withStar(target) : target).split("*").join(middle);
      return matches ? stringsIn(targets).map(fill) : [];
    });
}

/** Every string in a value. For `exports` these are the targets under all conditions, since all platforms count. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
