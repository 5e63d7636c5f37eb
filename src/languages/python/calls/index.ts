import { posix } from "node:path";
import type { Dialect, Location } from "../../../syntax/facts/dialect.ts";
import type { FactSource } from "../../../syntax/facts/index.ts";
import * as recipe from "../../../syntax/facts/library.ts";
import { finalValue } from "../../../syntax/facts/scope.ts";
import * as t from "../../../syntax/facts/terms.ts";
import { byWord } from "../../../syntax/facts/walker.ts";
import { foldersAbove, packageKey } from "../../packages.ts";
import { DEFINITION_RULES } from "./definitions.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { PythonWalker } from "./walker.ts";

const RULES = byWord(DEFINITION_RULES, EXPRESSION_RULES);
const PACKAGE_FILE = /(?:^|\/)__init__\.pyi?$/;

const library: recipe.Library = {
  types: byWord({
    "list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence Collection": recipe.holding("list"),
    "Iterable Iterator Generator AsyncIterable AsyncIterator AsyncGenerator Queue": recipe.holding("list"),
    "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict WeakValueDictionary": recipe.holding("map"),
    "ContextVar ContextManager AbstractContextManager AsyncContextManager": recipe.holding("option"),
    "tuple Tuple": recipe.holding("tuple"),
    "Awaitable Future Task": recipe.holding("promise"),
    "Optional Union ClassVar Final Required NotRequired": recipe.union,
    "type Type": recipe.classOf,
    "Any object Callable": recipe.anything,
    "str bytes int float bool": recipe.primitive,
  }),
  functions: byWord({
    "list set frozenset tuple sorted reversed iter deque chain islice": recipe.listed,
    "next min max": recipe.next,
    "dict copy deepcopy replace proxy": recipe.same,
    enumerate: recipe.enumerated,
    "zip zip_longest": recipe.zipped,
    type: recipe.classOf,
    "str bytes int float bool len repr": recipe.primitive,
  }),
  methods: byWord({
    "get pop popleft setdefault __enter__ __aenter__": recipe.item,
    copy: recipe.same,
    values: recipe.wrapped("list", recipe.item),
    keys: recipe.wrapped("list", recipe.key),
    items: recipe.entries,
  }),
  mapsYield: "keys",
};

function moduleAt(base: string, files: FactSource): string | undefined {
  const candidates = [posix.join(base, "__init__.py"), `${base}.py`, posix.join(base, "__init__.pyi"), `${base}.pyi`];
  return candidates.find((path) => files.has(path));
}

/** The folders from which absolute imports may start: those above the file that are not packages, and their `src`. */
function rootsFor(from: string, files: FactSource): string[] {
  const folders = foldersAbove(from).filter((folder) => !files.has(posix.join(folder, "__init__.py")));
  return folders.flatMap((folder) => [folder, posix.join(folder, "src")]);
}

function locate(specifier: string, from: string, files: FactSource): Location {
  const [, dots = "", dotted = ""] = /^(\.*)(.*)$/s.exec(specifier) ?? [];
  const names = dotted.split(".");
  const foundIn = (roots: readonly string[]): string[] =>
    roots.flatMap((root) => moduleAt(posix.join(root, ...names), files) ?? []);
  if (dots !== "") {
    const folder = posix.join(posix.dirname(from), "../".repeat(dots.length - 1));
    const [path] = foundIn([folder]);
    return path ? { path } : { prefix: `${packageKey("folder", posix.join(folder, ...names, "."))} ` };
  }
  const roots = rootsFor(from, files);
  const [near] = foundIn(roots).filter((path) => path !== from || PACKAGE_FILE.test(path));
  if (near) return { path: near };
  // A package elsewhere in the repository is installed, or put on the path, by means that we cannot see.
  const namesakes = files
    .publishers(packageKey("python", names[0] ?? ""))
    .map((path) => ({ path, root: posix.dirname(path.replace(PACKAGE_FILE, "")) }))
    .filter(({ root }) => !files.has(posix.join(root, "__init__.py")));
  const [far, other] = foundIn(namesakes.filter(({ path }) => PACKAGE_FILE.test(path)).map(({ root }) => root));
  if (far && !other) return { path: far };
  const folderKeys = roots.map((root) => packageKey("folder", posix.join(root, ...names)));
  const namespace = folderKeys.find((key) => files.publishers(key).length > 0);
  if (namespace) return { prefix: `${namespace} ` };
  return namesakes.some(({ path }) => path !== from) ? "unknown" : "external";
}

export const python: Dialect = {
  family: "python",
  hoisted: true,
  library,
  locate,
  submodule: (path, name) => (PACKAGE_FILE.test(path) ? `.${name}` : undefined),
  extract(root, file) {
    new PythonWalker(file, RULES).visitParts(root);
    for (const [name, binding] of file.fileScope.bindings) t.put(file.root.members, name, finalValue(binding));
    const hasWildcard = file.root.bases.length > 0;
    file.fileScope.fallback = (name) =>
      hasWildcard ? t.first(t.member(t.superOf(file.root), name), t.external(name)) : t.external(name);

    // A folder without `__init__.py` is a package too, whose members are its modules.
    const { dir, name } = posix.parse(file.path.replace(PACKAGE_FILE, ".py"));
    const folderKey = packageKey("folder", dir || ".");
    file.publish(packageKey("python", name), t.NOTHING);
    file.publish(folderKey, t.NOTHING);
    file.publish(`${folderKey} ${name}`, file.root);
  },
};
