import { posix } from "node:path";
import type { Dialect, Location } from "../../../syntax/facts/dialect.ts";
import type { FactSource } from "../../../syntax/facts/index.ts";
import * as recipe from "../../../syntax/facts/library.ts";
import * as t from "../../../syntax/facts/terms.ts";
import { byWord } from "../../../syntax/facts/walker.ts";
import { foldersAbove, packageKey } from "../../packages.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { exportAll, ITEM_RULES, macroKey } from "./items.ts";
import { RustWalker } from "./walker.ts";

const RULES = byWord(EXPRESSION_RULES, ITEM_RULES);
/** Files whose submodules lie beside them, and not in a folder of their own name. */
const FOLDER_OWNERS = ["mod.rs", "lib.rs", "main.rs"];

const optional = recipe.wrapped("option", recipe.item);

const library: recipe.Library = {
  types: byWord({
    "Vec VecDeque HashSet BTreeSet BinaryHeap Iterator IntoIterator": recipe.holding("list"),
    "HashMap BTreeMap": recipe.holding("map"),
    "Option Result": recipe.holding("option"),
    "Box Rc Arc Cow Pin RefCell Ref RefMut Mutex RwLock MutexGuard": recipe.same,
    String: recipe.primitive,
  }),
  functions: byWord({
    "Some Ok": recipe.wrapped("option", recipe.same),
    "Box.new Rc.new Arc.new RefCell.new Mutex.new Arc.clone Rc.clone": recipe.same,
  }),
  methods: byWord({
    "unwrap expect unwrap_or unwrap_or_else unwrap_or_default or_insert or_insert_with or_default": recipe.item,
    "get get_mut first last pop next find": optional,
    "iter iter_mut into_iter drain filter rev skip take cloned copied as_deref as_slice entry": recipe.same,
    "ok ok_or ok_or_else map_err context with_context": recipe.same,
    "values values_mut": recipe.wrapped("list", recipe.item),
    map: recipe.mapped,
    and_then: recipe.callbackResult,
    enumerate: recipe.enumerated,
  }),
  mapsYield: "entries",
  identities: ["clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "lock", "unwrap"],
};

function firstOf(paths: readonly string[], files: FactSource): string | undefined {
  return paths.find((path) => files.has(path));
}

/** The roots that a manifest names, and the usual ones. */
function rootsOf(manifest: string, files: FactSource): string[] {
  const named = files.facts(manifest)?.manifest;
  const roots = [...(Array.isArray(named) ? named.map(String) : []), "src/lib.rs", "src/main.rs"];
  return roots.map((root) => posix.join(posix.dirname(manifest), root));
}

/** The file that declares this one as a module. A crate's root has none. */
function parentOf(path: string, files: FactSource): string | undefined {
  const { dir, name } = posix.parse(path.replace(/\/mod\.rs$/, ".rs"));
  const manifests = foldersAbove(path).map((folder) => posix.join(folder, "Cargo.toml"));
  const roots = manifests.flatMap((manifest) => rootsOf(manifest, files)).filter((root) => posix.dirname(root) === dir);
  const candidates = [
    ...FOLDER_OWNERS.map((file) => posix.join(dir, file)),
    `${dir}.rs`,
    posix.join(dir, "tests.rs"),
    ...roots,
  ];
  return candidates.find((file) => file !== path && files.facts(file)?.root.members.has(t.typeKey(name)));
}

function locate(specifier: string, from: string, files: FactSource): Location {
  const [kind, name = ""] = specifier.split(" ");
  let path: string | undefined = from;
  if (kind === "mod") {
    const own = FOLDER_OWNERS.includes(posix.basename(from)) ? [] : [from.replace(/\.rs$/, "")];
    const bases = [...own, posix.dirname(from)].map((folder) => posix.join(folder, name));
    path = firstOf(
      bases.flatMap((base) => [`${base}.rs`, `${base}/mod.rs`]),
      files,
    );
  } else if (kind === "super" || kind === "crate") {
    const chain = [from];
    for (let parent = parentOf(from, files); parent && !chain.includes(parent); parent = parentOf(parent, files))
      chain.push(parent);
    path = kind === "crate" ? chain.at(-1) : chain[Number(name)];
  } else {
    const [manifest] = files.publishers(packageKey("cargo", specifier));
    if (!manifest) return "external";
    path = firstOf(
      rootsOf(manifest, files).sort((a, b) => Number(b.endsWith("lib.rs")) - Number(a.endsWith("lib.rs"))),
      files,
    );
  }
  return path ? { path } : "unknown";
}

export const rust: Dialect = {
  family: "rust",
  hoisted: false,
  library,
  locate,
  extract(root, file) {
    new RustWalker(file, RULES).visitParts(root);
    exportAll(file.fileScope, file.root);
    const globs = file.fileScope.fallback;
    file.fileScope.fallback = (key) => {
      const name = t.nameOfKey(key);
      if (key === macroKey(name)) return t.first(t.published(key), t.external(name));
      const isCrate = key === t.typeKey(name) && /^[a-z]/.test(name);
      return t.first(globs?.(key) ?? t.NOTHING, isCrate ? t.moduleOf(name) : t.external(name));
    };
  },
};
