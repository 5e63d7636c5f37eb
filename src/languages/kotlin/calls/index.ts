import { posix } from "node:path";
import {
  byWord,
  type ClueRules,
  type Dialect,
  listWords,
  recipe,
  type SyntaxNode,
  t,
  wordOfKey,
} from "../../dialect.ts";
import { dialect as java } from "../../java/calls.ts";
import { clues as javaClues, typeTag } from "../../java/clues.ts";
import { classKey } from "../../java/jvm.ts";
import { plainName } from "../declarations.ts";
import { DEFINITION_RULES, findJavaName } from "./definitions.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { TYPE_RULES } from "./types.ts";
import { accessorKey, KotlinWalker } from "./walker.ts";

function importDirective(walker: KotlinWalker, node: SyntaxNode): undefined {
  const path = node.child("qualified_identifier")?.operands.map(plainName) ?? [];
  const name = node.child("*") ? undefined : path.pop();
  walker.imports.push({ container: path.join("."), name, alias: node.child("identifier")?.text ?? name });
}

const RULES = byWord(DEFINITION_RULES, EXPRESSION_RULES, TYPE_RULES, { import: importDirective });

const library: recipe.Library = {
  types: new Map([
    ...java.library.types,
    ...byWord({
      "MutableList MutableSet MutableCollection MutableIterable Sequence Array ArrayDeque": recipe.holding("list"),
      "listOf mutableListOf setOf mutableSetOf emptyList": recipe.holding("list"),
      "MutableMap mapOf mutableMapOf": recipe.holding("map"),
      Any: recipe.anything,
    }),
  ]),
  functions: byWord({
    "requireNotNull checkNotNull": recipe.same,
    "listOf mutableListOf setOf mutableSetOf arrayOf": recipe.wrapped("list", recipe.same),
    lazy: recipe.result,
  }),
  methods: byWord({
    "get getValue getOrPut getOrNull first firstOrNull last lastOrNull single find next removeFirst removeLast":
      recipe.item,
    "filter filterNot filterNotNull sorted sortedBy reversed distinct take drop iterator asSequence": recipe.same,
    "toList toMutableList toSet toMutableSet": recipe.same,
    "map mapNotNull": recipe.mapped,
  }),
  folds: /fold|reduce|Indexed|zip|mapValues|mapKeys/,
};

/** `UtilKt` for `util.kt`, unless `@file:JvmName` says otherwise. */
function nameFacade(annotations: string, path: string): string {
  const stem = posix.basename(path, ".kt").replace(/\W/g, "_");
  return findJavaName(annotations, "file:") ?? `${stem.charAt(0).toUpperCase()}${stem.slice(1)}Kt`;
}

const clues: ClueRules = {
  *scan(text, path) {
    yield* javaClues.scan(text);
    yield* [typeTag(nameFacade("", path)), typeTag(nameFacade(text, path)), "invoke"];
    // A property may stand for an accessor in Java.
    for (const name of new Set(listWords(text)))
      yield* [accessorKey(name, "get"), accessorKey(name, "set")].map(wordOfKey);
  },
  ofPublisher(key) {
    const [, packageName] = /^kotlin (\S*) /.exec(key) ?? [];
    return packageName === undefined ? javaClues.ofPublisher(key) : [...listWords(packageName), wordOfKey(key)];
  },
};

export const dialect: Dialect = {
  family: java.family,
  hoisted: false,
  library,
  clues,
  extract(root, file) {
    const packageName = root.child("package_header")?.child("qualified_identifier")?.operands.map(plainName).join(".");
    const walker = new KotlinWalker(file, RULES, packageName ?? "");
    file.fileScope.fallback = (key) => (key.startsWith(t.typeKey("")) ? walker.findType(t.nameOfKey(key)) : undefined);
    walker.visitParts(root);
    const annotations = root.operands.filter(({ type }) => type === "file_annotation").map(({ text }) => text);
    if (walker.facade.members.size > 0)
      file.publish(classKey(walker.qualify(nameFacade(annotations.join(), file.path))), walker.facade);
  },
};
