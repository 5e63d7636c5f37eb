import { posix } from "node:path";
import { type FactSource, foldersAbove, type Location, t } from "../dialect.ts";
import { crateRoots, locateCrate } from "./crates.ts";

/** Files whose submodules are in the same folder. */
const FOLDER_OWNERS = ["mod.rs", "lib.rs", "main.rs"];

export function submoduleFolder(path: string): string {
  return FOLDER_OWNERS.includes(posix.basename(path)) ? posix.dirname(path) : path.replace(/\.rs$/, "");
}

/** The key that a file publishes if it declares a module with `#[path]`. */
export function parentKey(module: string): string {
  return `parent of ${module}`;
}

/** The key that a file publishes for each `mod` that may be found in its own folder. */
export function siblingKey(stem: string): string {
  return `declares ${stem}`;
}

/** The file that declares this one as a module. A crate's root has none. */
function findParent(path: string, files: FactSource): string | undefined {
  const { dir, name } = posix.parse(path.replace(/\/mod\.rs$/, ".rs"));
  const [explicit] = files.publishers(parentKey(path));
  if (explicit) return explicit;
  const roots = foldersAbove(path)
    .flatMap((folder) => crateRoots(folder, files))
    .filter((root) => posix.dirname(root) === dir);
  const candidates = [
    ...FOLDER_OWNERS.map((file) => posix.join(dir, file)),
    `${dir}.rs`,
    posix.join(dir, "tests.rs"),
    ...roots,
    // A file that `#[path]` names has its submodules beside it, and so does the root of a test or an example.
    ...files.publishers(siblingKey(posix.join(dir, name))),
  ];
  return candidates.find((file) => file !== path && files.facts(file)?.root.members.has(t.typeKey(name)));
}

export function locate(specifier: string, from: string, files: FactSource): Location {
  const [kind, name = ""] = specifier.split(" ");
  let path: string | undefined = from;
  if (kind === "path") {
    path = [specifier.slice("path ".length)].find((file) => files.has(file));
  } else if (kind === "mod") {
    const bases = [submoduleFolder(from), posix.dirname(from)].map((folder) => posix.join(folder, name));
    path = bases.flatMap((base) => [`${base}.rs`, `${base}/mod.rs`]).find((file) => files.has(file));
  } else if (kind === "super" || kind === "crate") {
    const chain = [from];
    for (let parent = findParent(from, files); parent && !chain.includes(parent); parent = findParent(parent, files))
      chain.push(parent);
    path = kind === "crate" ? chain.at(-1) : chain[Number(name)];
  } else {
    return locateCrate(specifier, from, files);
  }
  return path ? { path } : "unknown";
}
