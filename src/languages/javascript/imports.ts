import { posix } from "node:path";
import type { FactSource, Location } from "../dialect.ts";
import { applyFrameworkAliases } from "./frameworks.ts";
import {
  findLocalPackage,
  hasPlatformScheme,
  isProvided,
  type LocalImport,
  listEntries,
  listMappings,
} from "./packages.ts";
import { applyPaths, applyRootDirs, listSources } from "./tsconfig.ts";

const SUFFIXES = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue"];
const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;
const RELATIVE = /^\.\.?(?:\/|$)/;
const ASSET = /\.(?:json|css|scss|less|svg|png|jpg|html|wasm|txt|md)$/;
/** A bundler gives the file's text or address, and not its exports. */
const ASSET_QUERY = /\?(?:.*&)?(?:raw|url|inline|(?:shared)?worker)\b/;

/** Follows an import as TypeScript and the bundlers do, preferring sources to what is built from them. */
export function locate(written: string, from: string, files: FactSource): Location {
  if (hasPlatformScheme(written) || ASSET_QUERY.test(written)) return "external";
  const specifier = written.replace(/\?.*/, "");
  const toLocation = (targets: Iterable<string>): Location | undefined => {
    const path = firstSource(targets, files);
    return path === undefined ? undefined : { path };
  };
  const otherwise = ASSET.test(specifier) ? "external" : "unknown";
  if (RELATIVE.test(specifier)) {
    const path = posix.join(from, "..", specifier);
    const main = listPackageFiles({ manifest: posix.join(path, "package.json"), subpath: "" }, files);
    return toLocation([path]) ?? toLocation(main) ?? toLocation(applyRootDirs(path, from, files)) ?? otherwise;
  }
  const configured =
    toLocation(applyPaths(specifier, from, files)) ?? toLocation(applyFrameworkAliases(specifier, from, files));
  if (configured) return configured;
  const mappings = listMappings(specifier, from, files);
  const mapped = toLocation(mappings.values().flatMap(({ folder, target }) => listSources(folder, target, files)));
  if (mapped) return mapped;
  // A mapping may also name a package.
  const name = mappings.find(({ target }) => !RELATIVE.test(target))?.target ?? specifier;
  const local = findLocalPackage(name, from, files);
  if (local) return toLocation(listPackageFiles(local, files)) ?? otherwise;
  if (hasPlatformScheme(name) || isProvided(name, from, files) || otherwise === "external") return "external";
  const isMapped = mappings.length > 0 || !applyPaths(specifier, from, files).next().done;
  return !isMapped && /^@?\w/.test(name) ? "undeclared" : "unknown";
}

function* listPackageFiles(local: LocalImport, files: FactSource): Generator<string> {
  for (const entry of listEntries(local, files)) yield* listSources(posix.dirname(local.manifest), entry, files);
}

function firstSource(targets: Iterable<string>, files: FactSource): string | undefined {
  return Iterator.from(targets)
    .map((target) => sourceAt(target, files))
    .find((path) => path !== undefined);
}

function sourceAt(target: string, files: FactSource): string | undefined {
  const path = target.replace(/\/$/, "");
  const stem = path.replace(EXTENSION, "");
  if (/\.(?:[cm]?tsx?|vue|svelte|astro)$/.test(path) && files.has(path)) return path;
  const typed = path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
  const exact = stem === path ? [] : [typed, path];
  const candidates = [
    ...exact,
    ...[stem, posix.join(path, "index")].flatMap((base) => SUFFIXES.map((end) => base + end)),
  ];
  return candidates.find((candidate) => files.has(candidate));
}
