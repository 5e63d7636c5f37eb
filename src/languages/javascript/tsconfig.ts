/** The options of TypeScript's configurations that say where an import leads. */

import { posix } from "node:path";
import { isRecord } from "../../support/collections.ts";
import { type FactSource, foldersAbove } from "../dialect.ts";
import { applyMap, manifestAt, stringsIn } from "./manifests.ts";
import { findLocalPackage, listEntries } from "./packages.ts";

const MAX_EXTENDS = 8;
const CONFIG_FOLDER = /^\$\{configDir\}/;
const FOLDER_OPTIONS = ["baseUrl", "rootDir", "outDir", "declarationDir"] as const;
const USUAL_OUTPUT = /^(?:\.\/)?(?:dist|build|lib|out|esm|cjs)(?:\/(?:esm|cjs|es|types|modern|legacy))?\//;

/** Folders are from the repository's root. */
interface Options extends Partial<Record<(typeof FOLDER_OPTIONS)[number], string>> {
  /** The folder of the configuration that was asked for, and not of one that it extends. */
  readonly folder: string;
  rootDirs?: string[];
  paths?: unknown;
  pathsFolder?: string;
}

/** The paths that `paths` and `baseUrl` give a specifier, by the configurations above a file, the nearest first. */
export function* applyPaths(specifier: string, from: string, files: FactSource): Generator<string> {
  for (const { folder, paths, pathsFolder = ".", baseUrl } of optionsAbove(from, files)) {
    for (const target of applyMap(paths, specifier)) yield resolveOption(target, baseUrl ?? pathsFolder, folder);
    if (baseUrl !== undefined) yield posix.join(baseUrl, specifier);
  }
}

/** The same path in each of the folders that `rootDirs` merges. */
export function* applyRootDirs(path: string, from: string, files: FactSource): Generator<string> {
  for (const { rootDirs = [] } of optionsAbove(from, files)) {
    for (const own of rootDirs) yield* rootDirs.flatMap((other) => moveFolder(path, own, other));
  }
}

/** The sources from which a package may build one of its files, and then that file. */
export function* listSources(folder: string, target: string, files: FactSource): Generator<string> {
  const path = posix.join(folder, target);
  for (const { rootDir, outDir, declarationDir } of optionsIn(
    folder,
    ["tsconfig.build.json", "tsconfig.json"],
    files,
  )) {
    for (const output of stringsIn([outDir, declarationDir])) {
      const sources = rootDir === undefined ? [posix.join(folder, "src"), folder] : [rootDir];
      yield* sources.flatMap((source) => moveFolder(path, output, source));
    }
    if (rootDir !== undefined && USUAL_OUTPUT.test(target)) yield posix.join(rootDir, target.replace(USUAL_OUTPUT, ""));
  }
  yield posix.join(folder, target.replace(USUAL_OUTPUT, "src/"));
  yield path;
}

function moveFolder(path: string, from: string, to: string): string[] {
  const rest = posix.relative(`/${from}`, `/${path}`);
  return rest.startsWith("..") ? [] : [posix.join(to, rest)];
}

function* optionsAbove(path: string, files: FactSource): Generator<Options> {
  for (const folder of foldersAbove(path)) yield* optionsIn(folder, ["tsconfig.json", "jsconfig.json"], files);
}

/** Of these configurations in a folder, and of those that they refer to. */
function* optionsIn(folder: string, names: readonly string[], files: FactSource): Generator<Options> {
  for (const path of names.map((name) => posix.join(folder, name))) {
    const config = manifestAt(path, files);
    if (!config) continue;
    const references = stringsIn(config.references).filter((each) => each.endsWith(".json"));
    for (const each of [path, ...references.map((reference) => posix.join(folder, reference))])
      yield readOptions(each, { folder: posix.dirname(each) }, files, 0);
  }
}

/** Adds to `options` what a configuration inherits, and then what it sets. */
function readOptions(path: string, options: Options, files: FactSource, depth: number): Options {
  const config = depth < MAX_EXTENDS ? manifestAt(path, files) : undefined;
  for (const base of stringsIn(config?.extends)) {
    const found = listBases(base, path, files).find((candidate) => manifestAt(candidate, files));
    if (found) readOptions(found, options, files, depth + 1);
  }
  const own = isRecord(config?.compilerOptions) ? config.compilerOptions : {};
  const resolve = (value: string): string => resolveOption(value, posix.dirname(path), options.folder);
  for (const name of FOLDER_OPTIONS) if (typeof own[name] === "string") options[name] = resolve(own[name]);
  if (own.rootDirs) options.rootDirs = stringsIn(own.rootDirs).map(resolve);
  return own.paths ? Object.assign(options, { paths: own.paths, pathsFolder: posix.dirname(path) }) : options;
}

function resolveOption(value: string, base: string, configFolder: string): string {
  return posix.join(CONFIG_FOLDER.test(value) ? configFolder : base, value.replace(CONFIG_FOLDER, "."), ".");
}

/** The files that `extends` may mean: a path, or a file of a package in this repository. */
function listBases(base: string, from: string, files: FactSource): string[] {
  const installed = base.replace(/^.*node_modules\//, "");
  const local = installed.startsWith(".") ? undefined : findLocalPackage(installed, from, files);
  const named = local?.subpath === "" ? stringsIn(manifestAt(local.manifest, files)?.tsconfig) : [];
  const paths = local
    ? [...named, ...listEntries(local, files)].map((entry) => posix.join(local.manifest, "..", entry))
    : [posix.join(from, "..", base)];
  return paths.flatMap((path) => [path, `${path}.json`, posix.join(path, "tsconfig.json")]);
}
