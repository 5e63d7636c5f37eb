import wasm from "tree-sitter-c/tree-sitter-c.wasm" with { type: "file" };
import { declared, eachDeclared, innermost, isUpperCase } from "../common.ts";
import type { Declared, Enclosing, Language, SyntaxNode, UnitRule, UnitType } from "../language.ts";
import { isBalanced } from "./conditionals.ts";
import { hideMacros, realErrors } from "./macros.ts";
import { findComments, significantTokens } from "./tokens.ts";

const RECORD_TYPES: Readonly<Record<string, UnitType>> = {
  struct_specifier: "struct",
  union_specifier: "struct",
  enum_specifier: "enum",
  class_specifier: "class",
};
const KEYWORDS = /^(?:if|else|for|while|do|switch|return|sizeof|void|int|char|struct|namespace|class)$/;

function innerDeclarator(node: SyntaxNode): SyntaxNode | undefined {
  if (!node.type.endsWith("_declarator")) return undefined;
  return node.field("declarator") ?? node.operands.find((child) => /declarator$|identifier$|_name$/.test(child.type));
}

/** The name within `*const (*name[4])(void)`. */
export function nameIn(declarator: SyntaxNode): SyntaxNode {
  return innermost(declarator, innerDeclarator);
}

/** The parameters, if the name is a function's and not that of a pointer to one. */
export function findParameters(name: SyntaxNode): SyntaxNode | undefined {
  const outer = innermost(name, (node) => node.within("parenthesized_declarator"));
  return outer.within("function_declarator")?.field("parameters");
}

function isStatic(node: SyntaxNode): boolean {
  return node.children.some(({ type, text }) => type === "storage_class_specifier" && text === "static");
}

function functionDefinition(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const declarator = node.field("declarator");
  // Within a function, this shape is a loop macro: `for_each(item, list) { … }`.
  if (!declarator || local) return undefined;
  const nameNode = nameIn(declarator);
  const type = node.field("type");
  if (KEYWORDS.test(nameNode.text)) return undefined;
  if (type && declarator.type === "parenthesized_declarator") return definedByMacro(node, type, declarator);
  if (!type && isUpperCase(nameNode.text) && !node.within("field_declaration_list")) {
    return definedByMacro(node, nameNode, findParameters(nameNode));
  }
  const isFunction = findParameters(nameNode) ?? nameNode.text.includes("operator");
  return isFunction ? declared(node, "function", !isStatic(node), { nameNode }) : undefined;
}

/** `TEST(Suite, name) { … }` is named by its arguments. `main(void) { … }` just lacks a return type. */
function definedByMacro(node: SyntaxNode, macro: SyntaxNode, list: SyntaxNode | undefined): Declared | undefined {
  const words = isUpperCase(macro.text) ? (list?.text.match(/"[^"]*"|\w+/g) ?? []) : [];
  const title = words[0]?.startsWith('"') ? words[0].slice(1, -1) : words.slice(0, 2).join("::");
  return declared(node, "function", false, { nameNode: macro, name: title || macro.text });
}

/** Prototypes, globals and fields. */
function declaration(node: SyntaxNode, scope: Enclosing): Declared[] {
  if (scope.local) return [];
  return eachDeclared(node.fields("declarator"), (declarator) => {
    const nameNode = nameIn(declarator);
    if (KEYWORDS.test(nameNode.text)) return undefined;
    const exported = !isStatic(node);
    if (findParameters(nameNode)) {
      // `static DEFINE_LOCK(name);` calls a macro.
      return /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(nameNode.text)
        ? undefined
        : { type: "function", nameNode, node, exported, stub: true };
    }
    const body = declarator.field("value") ?? node.field("default_value");
    // The fields of `struct { … } name;` belong to the name, and those of `struct tag { … } name;` to the tag.
    const common = { nameNode, node, body, exported, ownsNothing: node.field("type")?.name !== undefined };
    if (node.type === "field_declaration") return { ...common, type: "field" };
    if (declarator.type === "parenthesized_declarator") return undefined;
    return { ...common, type: "constant", stub: !body };
  });
}

/** A struct, union or enum. `typedef struct tag { … } name;` is one unit, under the name that code uses. */
function record(node: SyntaxNode): Declared | undefined {
  const type = RECORD_TYPES[node.type];
  if (!type || !node.field("body") || node.within("type_definition")) return undefined;
  return declared(node, type, true);
}

function typeDefinition(node: SyntaxNode): Declared[] {
  const definition = node.field("type");
  const body = definition?.field("body");
  return node.fields("declarator").map((declarator, index): Declared => {
    const type = (index === 0 && body && RECORD_TYPES[definition?.type ?? ""]) || "type";
    // `typedef struct a a;` is a forward declaration.
    return { type, nameNode: nameIn(declarator), node, body, exported: true, stub: !body };
  });
}

function macro(type: UnitType): UnitRule {
  // A macro with no value is a flag or an include guard.
  return (node, { local }) =>
    local || (type === "constant" && !node.field("value")) ? undefined : declared(node, type, true);
}

export const c: Language = {
  id: "c",
  wasm,
  extensions: ["c", "h"],
  loadCalls: () => import("./calls.ts"),
  loadSignatures: () => import("./signature.ts"),
  words: { import: "#\\s*include" },
  comments: { directive: /^\W*(?:NOLINT|clang-format )/, find: findComments },
  rules: {
    function_definition: functionDefinition,
    declaration,
    field_declaration: declaration,
    struct_specifier: record,
    union_specifier: record,
    enum_specifier: record,
    class_specifier: record,
    type_definition: typeDefinition,
    preproc_def: macro("constant"),
    preproc_function_def: macro("function"),
  },
  functions: ["compound_statement"],
  decorators: ["attribute_declaration", "attribute_specifier"],
  opaque: "compound_statement",
  hide: hideMacros,
  // Qt's `public slots:` is a label.
  repair: { isBalanced, realErrors, outdented: /^\w+ slots:/ },
  // Macros make the tree unreliable, and the tokens include the braces anyway.
  lexer: { tokens: significantTokens, always: true },
};
