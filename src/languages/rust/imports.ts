import { posix } from "node:path";
import { isRecord } from "../../support/collections.ts";
import { type FactSource, foldersAbove, type Location, packageKey, t } from "../dialect.ts";

/** Files whose submodules are in the same folder. */
const FOLDER_OWNERS = ["mod.rs", "lib.rs", "main.rs"];

/** The roots that a manifest names, and the usual ones. */
function crateRoots(manifest: string, files: FactSource): string[] {
  const named = files.facts(manifest)?.manifest;
  const roots = [...(Array.isArray(named) ? named.map(String) : []), "src/lib.rs", "src/main.rs"];
  return roots.map((root) => posix.join(posix.dirname(manifest), root));
}

/** The file that declares this one as a module. A crate's root has none. */
function findParent(path: string, files: FactSource): string | undefined {
  const { dir, name } = posix.parse(path.replace(/\/mod\.rs$/, ".rs"));
  const manifests = foldersAbove(path).map((folder) => posix.join(folder, "Cargo.toml"));
  const roots = manifests
    .flatMap((manifest) => crateRoots(manifest, files))
    .filter((root) => posix.dirname(root) === dir);
  const candidates = [
    ...FOLDER_OWNERS.map((file) => posix.join(dir, file)),
    `${dir}.rs`,
    posix.join(dir, "tests.rs"),
    ...roots,
  ];
  return candidates.find((file) => file !== path && files.facts(file)?.root.members.has(t.typeKey(name)));
}

export function locate(specifier: string, from: string, files: FactSource): Location {
  const [kind, name = ""] = specifier.split(" ");
  let path: string | undefined = from;
  if (kind === "mod") {
    const own = FOLDER_OWNERS.includes(posix.basename(from)) ? [] : [from.replace(/\.rs$/, "")];
    const bases = [...own, posix.dirname(from)].map((folder) => posix.join(folder, name));
    path = bases.flatMap((base) => [`${base}.rs`, `${base}/mod.rs`]).find((file) => files.has(file));
  } else if (kind === "super" || kind === "crate") {
    const chain = [from];
    for (let parent = findParent(from, files); parent && !chain.includes(parent); parent = findParent(parent, files))
      chain.push(parent);
    path = kind === "crate" ? chain.at(-1) : chain[Number(name)];
  } else {
    const [manifest] = files.publishers(packageKey("cargo", specifier));
    if (!manifest) return "external";
    const roots = crateRoots(manifest, files).filter((file) => files.has(file));
    path = roots.find((file) => file.endsWith("lib.rs")) ?? roots[0];
  }
  return path ? { path } : "unknown";
}

/** The crate's name and the root files that `Cargo.toml` names. */
export function readManifest(text: string): { key: string; manifest: unknown } {
  const { package: crate, lib, bin } = Bun.TOML.parse(text) as Record<string, unknown>;
  const name = [lib, crate].map((table) => isRecord(table) && table.name).find(Boolean);
  const roots = [lib, bin].flat().flatMap((target) => (isRecord(target) && target.path) || []);
  return { key: packageKey("cargo", String(name).replaceAll("-", "_")), manifest: roots };
}
