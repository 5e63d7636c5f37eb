import { posix } from "node:path";
import { type FactSource, foldersAbove, type Location, packageKey, type SyntaxNode } from "../dialect.ts";
import { isProvided } from "./dependencies.ts";

export const PACKAGE_FILE = /(?:^|\/)__init__\.pyi?$/;

function moduleAt(base: string, files: FactSource): string | undefined {
  const candidates = [posix.join(base, "__init__.py"), `${base}.py`, posix.join(base, "__init__.pyi"), `${base}.pyi`];
  return candidates.find((path) => files.has(path));
}

/** The folders from which absolute imports may start: those above the file that are not packages, and their `src`. */
function rootsFor(from: string, files: FactSource): string[] {
  const folders = foldersAbove(from).filter((folder) => !files.has(posix.join(folder, "__init__.py")));
  return folders.flatMap((folder) => [folder, posix.join(folder, "src")]);
}

export function locate(specifier: string, from: string, files: FactSource): Location {
  const [, dots = "", dotted = ""] = /^(\.*)(.*)$/s.exec(specifier) ?? [];
  const names = dotted.split(".");
  const foundIn = (roots: readonly string[]): string[] =>
    roots.flatMap((root) => moduleAt(posix.join(root, ...names), files) ?? []);
  if (dots !== "") {
    const folder = posix.join(posix.dirname(from), "../".repeat(dots.length - 1));
    const [path] = foundIn([folder]);
    if (path) return { path };
    const key = packageKey("folder", posix.join(folder, ...names, "."));
    return files.publishers(key).length > 0 ? { prefix: `${key} ` } : "unknown";
  }
  const roots = rootsFor(from, files);
  const [near] = foundIn(roots).filter((path) => path !== from || PACKAGE_FILE.test(path));
  if (near) return { path: near };
  // A package elsewhere in the repository may be installed or on the module path.
  const namesakes = files
    .publishers(packageKey("python", names[0] ?? ""))
    .map((path) => ({ path, root: posix.dirname(path.replace(PACKAGE_FILE, "")) }))
    .filter(({ root }) => !files.has(posix.join(root, "__init__.py")));
  const [far, other] = foundIn(namesakes.filter(({ path }) => PACKAGE_FILE.test(path)).map(({ root }) => root));
  if (far && !other) return { path: far };
  const folderKeys = roots.map((root) => packageKey("folder", posix.join(root, ...names)));
  const namespace = folderKeys.find((key) => files.publishers(key).length > 0);
  if (namespace) return { prefix: `${namespace} ` };
  if (namesakes.some(({ path }) => path !== from)) return "unknown";
  return isProvided(names[0] ?? "", files) ? "external" : "undeclared";
}

/** Importing `a.b` runs `a` first, as a module's own package runs before it. In `from a import b`, `b` may be a module. */
export function listImports(nodes: readonly SyntaxNode[]): string[] {
  const modules = nodes.flatMap((node) => {
    if ((node.type !== "import_statement" && node.type !== "import_from_statement") || isForTypes(node)) return [];
    const source = node.fieldText("module_name").replace(/\s/g, "");
    const prefix = /[^.]$/.test(source) ? `${source}.` : source;
    return [source, ...node.fields("name").map((item) => prefix + (item.name ?? item).text)];
  });
  const withPackages = (module: string): string[] =>
    [...module.matchAll(/^\.+|[^.]+/g)].map(({ index, 0: part }) => module.slice(0, index + part.length));
  return [...new Set([".", ...modules.flatMap(withPackages)])];
}

function isForTypes(node: SyntaxNode): boolean {
  return /^(?:\w+\.)?TYPE_CHECKING$/.test(node.within("block")?.within("if_statement")?.fieldText("condition") ?? "");
}
