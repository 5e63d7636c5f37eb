import { posix } from "node:path";
import {
  type FactSource,
  foldersAbove,
  type Location,
  type Manifest,
  nearestTo,
  packageKey,
  type SyntaxNode,
} from "../dialect.ts";

const STANDARD_ROOTS = new Set(
  `C archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go
  hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv strings
  structs sync syscall testing text time unicode unique unsafe weak`.split(/\s+/),
);

/** What a `go.mod` or `go.work` says. Folders are from its own. */
interface ModuleFile {
  readonly name: string | undefined;
  readonly required: readonly string[];
  readonly used: readonly string[];
  readonly replaced: readonly (readonly [module: string, folder: string])[];
}

export function readManifest(text: string): Manifest {
  const lines = text.replace(/\/\/.*|"/g, "");
  const entries = (verb: string): string[][] =>
    [...lines.matchAll(new RegExp(String.raw`^\s*${verb}\b\s*(?:\(([^)]*)\)|(.+))`, "gm"))]
      .flatMap(([, block, single]) => (block ?? single ?? "").trim().split("\n"))
      .map((line) => line.trim().split(/\s+/));
  const firstWords = (verb: string): string[] => entries(verb).flatMap(([word]) => word || []);
  const [name] = firstWords("module");
  const replaced = entries("replace").flatMap(([module = "", ...rest]) => {
    const folder = rest.at(-1) ?? "";
    return folder.startsWith(".") ? [[module, folder] as const] : [];
  });
  const settings: ModuleFile = { name, required: firstWords("require"), used: firstWords("use"), replaced };
  return { keys: name ? [packageKey("go", name)] : [], settings };
}

/** The prefix of the keys that the package in a folder publishes. */
export function packagePrefix(folder: string): string {
  return `package ${folder} `;
}

/** The key that the files of a package publish, after its prefix, to tell its name. */
export function nameKey(name: string): string {
  return `named ${name}`;
}

/** The specifier of whichever of these imports has a package of this name. */
export function importNamed(name: string, paths: readonly string[]): string {
  return [name, ...paths].join(" ");
}

export function locate(specifier: string, from: string, files: FactSource): Location {
  const [name = "", ...paths] = specifier.split(" ");
  if (paths.length === 0) return locatePath(specifier, from, files);
  const found = paths.map((path) => ({ path, location: locatePath(path, from, files) }));
  const isOursAndNamed = (location: Location): boolean =>
    typeof location === "object" &&
    "prefix" in location &&
    files.publishers(location.prefix + nameKey(name)).length > 0;
  const ours = found.find(({ location }) => isOursAndNamed(location));
  // A dependency's package is never read, but its name is nearly always a part of its path.
  const isExternal = found.some(
    ({ path, location }) => location === "external" && path.replaceAll("-", "").includes(name),
  );
  return ours?.location ?? (isExternal ? "external" : "unknown");
}

/** By the longest module path that the import starts with. */
function locatePath(path: string, from: string, files: FactSource): Location {
  const above = (filename: string): (ModuleFile & { folder: string })[] =>
    foldersAbove(from).flatMap((folder) => {
      const settings = files.facts(posix.join(folder, filename))?.manifest as ModuleFile | undefined;
      return settings ? { ...settings, folder } : [];
    });
  const [[own], [workspace]] = [above("go.mod"), above("go.work")];
  const used = workspace?.used.map((folder) => posix.join(workspace.folder, folder, "go.mod")) ?? [];
  const findFolder = (module: string): string | undefined => {
    if (own?.name === module) return own.folder;
    const namesakes = files.publishers(packageKey("go", module));
    const inWorkspace = namesakes.find((manifest) => used.includes(manifest));
    if (inWorkspace) return posix.dirname(inWorkspace);
    for (const file of [workspace, own]) {
      const replacement = file?.replaced.find(([replaced]) => replaced === module);
      if (file && replacement) return posix.join(file.folder, replacement[1]);
    }
    const nearest = nearestTo(from, namesakes);
    return nearest && posix.dirname(nearest);
  };
  const inFolder = (...parts: string[]): Location => ({ prefix: packagePrefix(posix.join(...parts, ".")) });
  for (let module = path; module !== "." && module !== "/"; module = posix.dirname(module)) {
    const folder = findFolder(module);
    if (folder !== undefined) return inFolder(folder, `.${path.slice(module.length)}`);
    if (!own?.required.includes(module)) continue;
    const vendored = posix.join(own.folder, "vendor", path);
    return files.publishers(packagePrefix(vendored)).length > 0 ? inFolder(vendored) : "external";
  }
  return STANDARD_ROOTS.has(path.split("/")[0] ?? "") ? "external" : "undeclared";
}

export function listImports(nodes: readonly SyntaxNode[]): string[] {
  return nodes.filter(({ type }) => type === "import_spec").map((node) => node.fieldText("path").slice(1, -1));
}
