/** Reads `Cargo.toml`, and finds the crate that a name means. */

import { posix } from "node:path";
import { isRecord } from "../../support/collections.ts";
import { type FactSource, foldersAbove, type Location, type Manifest, nearestTo, packageKey } from "../dialect.ts";

/** Primitive types are written like crates, as in `u32::MAX`. */
const BUILT_IN = /^(?:std|core|alloc|proc_macro|test|bool|char|str|[iu]size|[iuf]\d+)$/;
const DEPENDENCY_TABLES = ["build-dependencies", "dev-dependencies", "dependencies"];

interface Dependency {
  /** The name in the code, unless the crate's library has a name of its own. */
  readonly name: string;
  readonly crate: string;
  /** From the manifest's folder. */
  readonly path: string | undefined;
  readonly isInherited: boolean;
}

interface Crate {
  /** The library's name in code. */
  readonly name: string | undefined;
  readonly library: string;
  readonly binaries: readonly string[];
  readonly dependencies: readonly Dependency[];
  /** What a workspace declares for its members, and its patches. */
  readonly shared: readonly Dependency[];
}

export function readManifest(text: string): Manifest {
  const toml = asTable(Bun.TOML.parse(text));
  const lib = asTable(toml.lib);
  const name = asText(lib.name) ?? asText(asTable(toml.package).name)?.replaceAll("-", "_");
  const platforms = [toml, ...Object.values(asTable(toml.target)).map(asTable)];
  const targets = [toml.bin, toml.test, toml.example, toml.bench].flat();
  const settings: Crate = {
    name,
    library: asText(lib.path) ?? "src/lib.rs",
    binaries: [...targets.flatMap((target) => asText(asTable(target).path) ?? []), "src/main.rs"],
    dependencies: platforms.flatMap((tables) => DEPENDENCY_TABLES.flatMap((key) => readDependencies(tables[key]))),
    shared: [...Object.values(asTable(toml.patch)), asTable(toml.workspace).dependencies].flatMap(readDependencies),
  };
  return { keys: name ? [packageKey("cargo", name)] : [], settings };
}

function readDependencies(table: unknown): Dependency[] {
  return Object.entries(asTable(table)).map(([key, value]) => {
    const { package: crate, path, workspace } = asTable(value);
    const [name = "", inCode = ""] = [key, asText(crate) ?? key].map((each) => each.replaceAll("-", "_"));
    return { name, crate: inCode, path: asText(path), isInherited: workspace === true };
  });
}

function asTable(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function crateIn(folder: string, files: FactSource): Crate | undefined {
  return files.facts(posix.join(folder, "Cargo.toml"))?.manifest as Crate | undefined;
}

/** The root files that the manifest in a folder names, and the usual ones. The library's comes first. */
export function crateRoots(folder: string, files: FactSource): string[] {
  const { library = "src/lib.rs", binaries = ["src/main.rs"] } = crateIn(folder, files) ?? {};
  return [library, ...binaries].map((root) => posix.join(folder, root));
}

export function locateCrate(name: string, from: string, files: FactSource): Location {
  const above = foldersAbove(from).flatMap((folder) => {
    const crate = crateIn(folder, files);
    return crate ? { ...crate, folder } : [];
  });
  const [own] = above;
  const sharedAs = (wanted: string): (Dependency & { folder: string })[] =>
    above.flatMap(({ shared, folder }) => shared.flatMap((each) => (each.name === wanted ? { ...each, folder } : [])));
  const dependencies = (own?.dependencies ?? []).map((written) => {
    const declared = { ...written, folder: own?.folder ?? "." };
    const inherited = (written.isInherited && sharedAs(written.name).at(-1)) || declared;
    const { path, folder } = [inherited, ...sharedAs(inherited.crate)].find((each) => each.path) ?? inherited;
    return { ...inherited, path: path && posix.join(folder, path) };
  });
  const dependency =
    dependencies.find((each) => each.name === name) ??
    dependencies.find(({ path }) => path && crateIn(path, files)?.name === name);
  const rootIn = (folder: string): Location => {
    const path = crateRoots(folder, files).find((root) => files.has(root));
    return path ? { path } : "unknown";
  };
  if (dependency?.path) return rootIn(dependency.path);
  if (!dependency && own?.name === name) return rootIn(own.folder);
  if (!dependency && BUILT_IN.test(name)) return "external";
  const namesake = nearestTo(from, files.publishers(packageKey("cargo", dependency?.crate ?? name)));
  // A published version of one of our crates is not the code that is here, but may be one day.
  if (dependency) return namesake ? "unknown" : "external";
  return namesake ? rootIn(posix.dirname(namesake)) : "undeclared";
}
