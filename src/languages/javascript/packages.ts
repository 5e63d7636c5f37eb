/** Finds the package that an import names, and the files that its manifest offers. */

import { builtinModules } from "node:module";
import { posix } from "node:path";
import { isRecord } from "../../support/collections.ts";
import { type FactSource, foldersAbove, nearestTo, packageKey } from "../dialect.ts";
import { applyMap, manifestAt, stringsIn } from "./manifests.ts";

/** Bun also lists the packages that it replaces. Two of Node's modules are obsolete, and common names for a folder. */
const PLATFORM_MODULES = new Set(builtinModules).difference(new Set(["ws", "undici", "constants", "domain"]));
const PLATFORM_SCHEME = /^(?:node|bun|npm|jsr|https?|data|cloudflare|astro):/;
const LOCAL_PATH = /^(?:(?:file|link|portal):|workspace:(?=\.))(.+)/;
const ALIAS = /^(?:workspace|npm):(@?[\w-][^@]*)@/;

/** A package in this repository, and the rest of the import, such as `/util`. */
export interface LocalImport {
  readonly manifest: string;
  readonly subpath: string;
}

export function hasPlatformScheme(specifier: string): boolean {
  return PLATFORM_SCHEME.test(specifier);
}

/** Whether the platform provides the module, or a manifest above the file declares its package. */
export function isProvided(specifier: string, from: string, files: FactSource): boolean {
  const name = packageName(specifier);
  const typings = `@types/${name.replace(/^@(.+)\//, "$1__")}`;
  const declared = findDependency(name, from, files) ?? findDependency(typings, from, files);
  // A local package that was not found, such as one in a submodule, may lead back here.
  return declared ? !/^(?:workspace|file|link|portal):/.test(declared.version) : PLATFORM_MODULES.has(specifier);
}

export function findLocalPackage(specifier: string, from: string, files: FactSource): LocalImport | undefined {
  const name = packageName(specifier);
  const { version = "", folder = "." } = findDependency(name, from, files) ?? {};
  const path = LOCAL_PATH.exec(version)?.[1];
  const manifest = path
    ? posix.join(folder, path, "package.json")
    : nearestTo(from, files.publishers(packageKey("npm", ALIAS.exec(version)?.[1] ?? name)));
  return manifest && files.has(manifest) ? { manifest, subpath: specifier.slice(name.length) } : undefined;
}

/** The paths, from the package's folder, that an import may mean. Some are build outputs. */
export function listEntries({ manifest, subpath }: LocalImport, files: FactSource): string[] {
  const settings = manifestAt(manifest, files);
  if (!settings) return [];
  const { exports, source, types, module, main } = settings;
  const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const declared = applyMap(hasSubpaths ? exports : { ".": exports }, `.${subpath}`);
  const entries = subpath === "" ? stringsIn([source, module, main, types]) : [];
  return [...declared, ...entries, `./src${subpath}`, `.${subpath}`];
}

/** Where the `imports` of the manifests above a file send a specifier, the nearest first. */
export function listMappings(specifier: string, from: string, files: FactSource): { folder: string; target: string }[] {
  const names = specifier.startsWith("#") ? ["package.json", "deno.json", "deno.jsonc"] : ["deno.json", "deno.jsonc"];
  return foldersAbove(from)
    .flatMap((folder) => names.map((name) => posix.join(folder, name)))
    .flatMap((path) => [
      path,
      ...stringsIn(manifestAt(path, files)?.importMap).map((map) => posix.join(path, "..", map)),
    ])
    .flatMap((path) => {
      const { imports } = manifestAt(path, files) ?? {};
      const name = packageName(specifier);
      // Deno lets `"x": "npm:x"` stand for the package's subpaths too.
      const targets = [...applyMap(imports, specifier), ...applyMap(imports, name).filter(hasPlatformScheme)];
      return targets.map((target) => ({ folder: posix.dirname(path), target }));
    });
}

function findDependency(
  name: string,
  from: string,
  files: FactSource,
): { version: string; folder: string } | undefined {
  for (const folder of foldersAbove(from)) {
    const dependencies = manifestAt(posix.join(folder, "package.json"), files)?.dependencies;
    const version = isRecord(dependencies) && dependencies[name];
    if (typeof version === "string") return { version, folder };
  }
  return undefined;
}

function packageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}
