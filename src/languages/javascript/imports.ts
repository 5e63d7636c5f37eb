import { posix } from "node:path";
import { isRecord } from "../../support/collections.ts";
import { type FactSource, foldersAbove, type Location, packageKey } from "../dialect.ts";

const SUFFIXES = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts"];
const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;
const ASSET = /\.(?:json|css|scss|less|svg|png|jpg|html|wasm|txt|md)(?:\?.*)?$/;
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|lib|out|esm|cjs)(?:\/(?:esm|cjs|es|types|modern|legacy))?\//;
const MAX_EXTENDS = 8;

type Json = Record<string, unknown>;

/** Follows an import as TypeScript and the bundlers do, preferring sources to what is built from them. */
export function locate(specifier: string, from: string, files: FactSource): Location {
  if (ASSET.test(specifier)) return "external";
  const path = /^\.\.?(?:\/|$)/.test(specifier)
    ? sourceAt(posix.join(posix.dirname(from), specifier), files)
    : (configured(specifier, from, files) ?? packaged(specifier, from, files));
  if (path !== undefined) return { path };
  // These are not valid package names, so they may be a bundler's aliases.
  const mayBeOurs =
    /^(?:[./~#$]|@\/)/.test(specifier) || files.publishers(packageKey("npm", packageName(specifier))).length > 0;
  return mayBeOurs ? "unknown" : "external";
}

function sourceAt(target: string, files: FactSource, followMain = true): string | undefined {
  const path = target.replace(/\/$/, "");
  const stem = path.replace(EXTENSION, "");
  if (/\.[cm]?tsx?$/.test(path) && files.has(path)) return path;
  const typed = path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
  const exact = stem === path ? [] : [typed, path];
  const candidates = [
    ...exact,
    ...[stem, posix.join(path, "index")].flatMap((base) => SUFFIXES.map((end) => base + end)),
  ];
  const found = candidates.find((candidate) => files.has(candidate));
  return found ?? (followMain ? findEntry(path, "", files) : undefined);
}

function manifestAt(path: string, files: FactSource): Json | undefined {
  const manifest = files.facts(path)?.manifest;
  return isRecord(manifest) ? manifest : undefined;
}

/** By `paths` and `baseUrl` of the configurations above the file, the nearest first. */
function configured(specifier: string, from: string, files: FactSource): string | undefined {
  for (const folder of foldersAbove(from)) {
    for (const name of ["tsconfig.json", "jsconfig.json"]) {
      const path = posix.join(folder, name);
      const references = asArray(manifestAt(path, files)?.references).flatMap((each) =>
        isRecord(each) && typeof each.path === "string" && each.path.endsWith(".json")
          ? posix.join(folder, each.path)
          : [],
      );
      for (const config of [path, ...references]) {
        const { paths, pathsFolder, baseUrl } = readOptions(config, files, 0);
        const targets = mapped(paths, specifier).map((target) => posix.join(baseUrl ?? pathsFolder ?? ".", target));
        const found = firstSource(
          baseUrl === undefined ? targets : [...targets, posix.join(baseUrl, specifier)],
          files,
        );
        if (found !== undefined) return found;
      }
    }
  }
  return undefined;
}

interface Options {
  paths?: unknown;
  pathsFolder?: string;
  baseUrl?: string;
}

function readOptions(path: string, files: FactSource, depth: number): Options {
  const config = depth < MAX_EXTENDS ? manifestAt(path, files) : undefined;
  const folder = posix.dirname(path);
  const options: Options = {};
  for (const base of asArray(config?.extends)) {
    if (typeof base !== "string") continue;
    Object.assign(options, readOptions(posix.join(folder, base.replace(/(?:\.json)?$/, ".json")), files, depth + 1));
  }
  const own = isRecord(config?.compilerOptions) ? config.compilerOptions : {};
  if (typeof own.baseUrl === "string") options.baseUrl = posix.join(folder, own.baseUrl);
  return own.paths ? { ...options, paths: own.paths, pathsFolder: folder } : options;
}

/** By the `imports` of the file's own package, or the `exports` of a package in this repository. */
function packaged(specifier: string, from: string, files: FactSource): string | undefined {
  if (specifier.startsWith("#")) {
    const targets = foldersAbove(from).flatMap((folder) =>
      mapped(manifestAt(posix.join(folder, "package.json"), files)?.imports, specifier).flatMap((target) =>
        withSources(folder, target),
      ),
    );
    return firstSource(targets, files);
  }
  const name = packageName(specifier);
  const [manifest, other] = files.publishers(packageKey("npm", name));
  return manifest && !other ? findEntry(posix.dirname(manifest), specifier.slice(name.length), files) : undefined;
}

function findEntry(folder: string, subpath: string, files: FactSource): string | undefined {
  const manifest = manifestAt(posix.join(folder, "package.json"), files);
  if (!manifest) return undefined;
  const { exports, source, types, module, main } = manifest;
  const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const declared = mapped(hasSubpaths ? exports : { ".": exports }, `.${subpath}`);
  const entries = subpath === "" ? stringsIn([source, module, main, types]) : [];
  const targets = [...declared, ...entries, `./src${subpath}`, `.${subpath}`];
  return firstSource(
    targets.flatMap((target) => withSources(folder, target)),
    files,
  );
}

function withSources(folder: string, target: string): string[] {
  return [target.replace(BUILD_FOLDER, "src/"), target].map((path) => posix.join(folder, path));
}

function firstSource(targets: readonly string[], files: FactSource): string | undefined {
  return targets
    .values()
    .map((target) => sourceAt(target, files, false))
    .find((path) => path !== undefined);
}

/** The targets of the keys that match, the most specific first. A `*` carries over from key to target. */
function mapped(table: unknown, name: string): string[] {
  const entries = isRecord(table) ? Object.entries(table) : [];
  return entries
    .sort(([a], [b]) => Number(b === name) - Number(a === name) || b.indexOf("*") - a.indexOf("*"))
    .flatMap(([key, targets]) => {
      const [before = "", after] = key.split("*");
      const matches = after === undefined ? key === name : name.startsWith(before) && name.endsWith(after);
      const middle = name.slice(before.length, name.length - (after?.length ?? 0));
      return matches ? stringsIn(targets).map((target) => target.split("*").join(middle)) : [];
    });
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

function packageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

export function readManifest(text: string, filename: string): { key?: string; manifest?: unknown } {
  const json = Bun.JSONC.parse(text);
  if (!isRecord(json)) return {};
  const pick = (...keys: string[]): object => Object.fromEntries(keys.map((key) => [key, json[key]]));
  if (filename !== "package.json") return { manifest: pick("extends", "references", "compilerOptions") };
  const manifest = pick("exports", "imports", "source", "module", "main", "types");
  return typeof json.name === "string" ? { key: packageKey("npm", json.name), manifest } : { manifest };
}
