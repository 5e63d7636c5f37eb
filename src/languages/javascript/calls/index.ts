import type { Dialect } from "../../../syntax/facts/dialect.ts";
import * as recipe from "../../../syntax/facts/library.ts";
import { finalValue } from "../../../syntax/facts/scope.ts";
import * as t from "../../../syntax/facts/terms.ts";
import { across } from "../../../syntax/facts/values.ts";
import { byWord } from "../../../syntax/facts/walker.ts";
import { locateScript } from "../imports.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { FUNCTION_RULES } from "./functions.ts";
import { MODULE_RULES } from "./modules.ts";
import { TYPE_RULES } from "./types.ts";
import { VARIABLE_RULES } from "./variables.ts";
import { ScriptWalker } from "./walker.ts";

const RULES = byWord(EXPRESSION_RULES, FUNCTION_RULES, MODULE_RULES, TYPE_RULES, VARIABLE_RULES);

const settled: recipe.Recipe = ({ subject }) =>
  across(subject(), (value) =>
    value.kind === "container" && value.of === "promise" ? recipe.itemsOf(value) : [value],
  );

const library: recipe.Library = {
  types: byWord({
    "Array ReadonlyArray ArrayLike Set ReadonlySet Iterable Iterator IterableIterator": recipe.holding("list"),
    "Generator AsyncIterable AsyncIterableIterator AsyncGenerator": recipe.holding("list"),
    "Map ReadonlyMap WeakMap": recipe.holding("map"),
    Record: recipe.holding("record"),
    "Promise PromiseLike": recipe.holding("promise"),
    "Readonly Partial Required NonNullable Pick Omit Exclude Extract NoInfer": recipe.same,
    Awaited: settled,
    "ReturnType InstanceType": recipe.result,
    "Object Parameters ConstructorParameters": recipe.anything,
  }),
  functions: byWord({
    "Object.freeze Object.seal Object.create structuredClone Proxy": recipe.same,
    "Object.assign": recipe.union,
    "Array.from Set": recipe.listed,
    "Object.values": recipe.wrapped("list", recipe.item),
    "Object.entries": recipe.entries,
    "Object.keys": recipe.wrapped("list", recipe.primitive),
    "Promise.resolve": recipe.wrapped("promise", settled),
    "JSON.stringify String Number Boolean encodeURIComponent decodeURIComponent": recipe.primitive,
  }),
  methods: byWord({
    "get at pop shift find findLast": recipe.item,
    "filter slice splice concat sort toSorted reverse toReversed finally catch bind": recipe.same,
    "map then": recipe.mapped,
    values: recipe.wrapped("list", recipe.item),
    keys: recipe.wrapped("list", recipe.key),
    entries: recipe.entries,
    join: recipe.primitive,
  }),
  mapsYield: "entries",
  forwarders: ["call", "apply"],
};

function globalKey(key: string): string {
  return `global ${key}`;
}

export const javascript: Dialect = {
  family: "javascript",
  hoisted: true,
  library,
  locate: locateScript,
  extract(root, file) {
    new ScriptWalker(file, RULES).visitParts(root);
    const isModule = root.child("import_statement") ?? root.child("export_statement");
    const isScript = !isModule && !/\b(?:require\(|exports\b)/.test(root.source);
    // Scripts share their names, but only with those that are loaded into the same page.
    if (isScript)
      for (const [key, binding] of file.fileScope.bindings) file.publish(globalKey(key), finalValue(binding));
    const isAmbient = (key: string): boolean => key !== t.nameOfKey(key) || isScript;
    file.fileScope.fallback = (key) => {
      const builtIn = t.external(t.nameOfKey(key));
      return isAmbient(key) ? t.first(t.like(t.published(globalKey(key))), builtIn) : builtIn;
    };
  },
};
