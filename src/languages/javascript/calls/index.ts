import { memoize } from "../../../support/lazy.ts";
import {
  byWord,
  type Dialect,
  type Extraction,
  finalValue,
  type Rule,
  recipe,
  type SyntaxNode,
  type Term,
  t,
} from "../../dialect.ts";
import { locate } from "../imports.ts";
import { listImports } from "../loads.ts";
import { readManifest } from "../manifests.ts";
import { clues, MODULE_TEXT } from "./clues.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { FUNCTION_RULES } from "./functions.ts";
import { PLATFORM_GLOBALS } from "./globals.ts";
import { useJsdocTypes } from "./jsdoc.ts";
import { defaultKey, linkVariant, MODULE_RULES } from "./modules.ts";
import { TYPE_RULES } from "./types.ts";
import { VARIABLE_RULES } from "./variables.ts";
import { hasModuleSyntax, ScriptWalker } from "./walker.ts";

export const RULES: ReadonlyMap<string, Rule<ScriptWalker>> = byWord(
  EXPRESSION_RULES,
  FUNCTION_RULES,
  MODULE_RULES,
  TYPE_RULES,
  VARIABLE_RULES,
);

const library: recipe.Library = {
  types: byWord({
    "Array ReadonlyArray ArrayLike Set ReadonlySet Iterable Iterator IterableIterator": recipe.holding("list"),
    "Generator AsyncIterable AsyncIterableIterator AsyncGenerator": recipe.holding("list"),
    "Map ReadonlyMap WeakMap": recipe.holding("map"),
    Record: recipe.holding("record"),
    "Promise PromiseLike": recipe.holding("promise"),
    "Readonly Partial Required NonNullable Pick Omit Exclude Extract NoInfer": recipe.same,
    Awaited: recipe.awaited,
    "ReturnType InstanceType": recipe.result,
    "Object Parameters ConstructorParameters": recipe.anything,
  }),
  functions: byWord({
    "Object.freeze Object.seal Object.create structuredClone Proxy": recipe.same,
    "Object.assign": recipe.union,
    "Array.from Set": recipe.listed,
    "Object.values": recipe.values,
    "Object.entries": recipe.entries,
    "Object.keys": recipe.wrapped("list", recipe.primitive),
    "Promise.resolve": recipe.wrapped("promise", recipe.awaited),
    "JSON.stringify String Number Boolean encodeURIComponent decodeURIComponent": recipe.primitive,
  }),
  methods: byWord({
    "get at pop shift find findLast": recipe.item,
    "filter slice splice concat sort toSorted reverse toReversed finally catch bind": recipe.same,
    "map then": recipe.mapped,
    values: recipe.values,
    keys: recipe.keys,
    entries: recipe.entries,
    join: recipe.primitive,
  }),
  folds: /reduce|catch/,
  factories: ["from", "default"],
  forwarders: ["call", "apply"],
};

function globalKey(key: string): string {
  return `global ${key}`;
}

/** A language that embeds scripts passes its own `walk`. */
export const dialect: Dialect & { extract(root: SyntaxNode, file: Extraction, walk: () => void): void } = {
  family: "javascript",
  hoisted: true,
  library,
  clues,
  listImports,
  locate,
  readManifest,
  extract(root: SyntaxNode, file: Extraction, walk?: () => void) {
    if (walk) walk();
    else new ScriptWalker(file, RULES).visitParts(root);
    if (!/\.[cm]?tsx?$/.test(file.path)) useJsdocTypes(file);
    linkVariant(file);
    const isModule = hasModuleSyntax(root) || file.root.members.has("default");
    const isScript = !isModule && !MODULE_TEXT.test(file.text);
    // Scripts share globals only within one page, so such calls are never certain.
    if (isScript)
      for (const [key, binding] of file.fileScope.bindings) file.publish(globalKey(key), finalValue(binding));
    const defaultExport = file.root.members.get("default");
    if (defaultExport) file.publish(defaultKey(file.path), defaultExport);
    file.fileScope.fallback = memoize((key: string): Term => {
      const isType = key !== t.nameOfKey(key);
      const isBuiltIn = isType || PLATFORM_GLOBALS.has(key);
      // Any other name may be a global of ours, or be imported automatically by a framework.
      const otherwise = isBuiltIn ? t.external(t.nameOfKey(key)) : t.unbound(key);
      const global = t.published(globalKey(key));
      return isType || isScript ? t.first(t.either(t.like(global), t.maybe(global)), otherwise) : otherwise;
    });
  },
};
