import { linkCounterparts } from "../../counterparts.ts";
import { byWord, type Dialect, recipe, t } from "../../dialect.ts";
import { readManifest } from "../dependencies.ts";
import { listImports, locate, PACKAGE_FILE } from "../imports.ts";
import { clues, listModuleKeys, nameModule } from "./clues.ts";
import { DEFINITION_RULES } from "./definitions.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { PythonWalker } from "./walker.ts";

const RULES = byWord(DEFINITION_RULES, EXPRESSION_RULES);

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
    values: recipe.values,
    keys: recipe.keys,
    items: recipe.entries,
  }),
  factories: ["new"],
  iteratesKeys: true,
};

export const dialect: Dialect = {
  family: "python",
  hoisted: true,
  library,
  clues,
  listImports,
  locate,
  readManifest,
  submodule: (path, name) => (PACKAGE_FILE.test(path) ? `.${name}` : undefined),
  extract(root, file) {
    new PythonWalker(file, RULES).visitParts(root);
    file.fileScope.exportTo(file.root);
    const hasWildcard = file.root.bases.length > 0;
    file.fileScope.fallback = (name) =>
      hasWildcard ? t.first(t.member(t.superOf(file.root), name), t.external(name)) : t.external(name);

    const keys = listModuleKeys(file.path);
    file.publish(keys.name, t.NOTHING);
    file.publish(keys.folder, t.NOTHING);
    file.publish(keys.member, file.root);
    if (file.path.endsWith(".pyi"))
      linkCounterparts(file, t.moduleOf(PACKAGE_FILE.test(file.path) ? "." : `.${nameModule(file.path)}`));
  },
};
