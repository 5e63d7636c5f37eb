import wasm from "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm" with { type: "file" };
import { respelling } from "../common.ts";
import type { Declared, Enclosing, Language, SyntaxNode, UnitType } from "../language.ts";
import { CLASS_BODIES, findClassBody, findName, hasModifier, plainName } from "./declarations.ts";
import { GAPS } from "./gaps.ts";
import { significantTokens } from "./tokens.ts";

function declare(node: SyntaxNode, type: UnitType, body?: SyntaxNode, nameNode = findName(node)): Declared | undefined {
  // Only this module can use what is `internal`, so the graph sees all of its uses.
  const exported = !hasModifier(node, "private") && !hasModifier(node, "internal");
  return nameNode && { type, node, body, nameNode, name: plainName(nameNode), exported };
}

function classDeclaration(node: SyntaxNode): Declared | undefined {
  const body = findClassBody(node);
  const found = declare(
    node,
    node.child("interface") ? "interface" : hasModifier(node, "enum") ? "enum" : "class",
    body,
  );
  // The parser is shown a shorter word in place of `annotation`.
  const signature = /(?:\w+ )*annotation class [\s\S]*/.exec(
    node.source.slice(node.start, (node.child("primary_constructor") ?? node.name)?.end),
  )?.[0];
  const isAnnotation = found && signature && node.source.endsWith("annotation class ", found.nameNode.start);
  return isAnnotation
    ? { ...found, type: "interface", signature: signature.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "").replace(/\s+/g, " ") }
    : found;
}

/** A property with code in it is an accessor; one that only stores a value is a field or a constant. */
function property(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const isMember = node.within(...CLASS_BODIES) !== undefined;
  if (local && !isMember) return undefined;
  const body = node.children.find(({ type }) => /^(?:=|property_delegate|getter|setter)$/.test(type));
  if (node.operands.some((accessor) => accessor.child("function_body")))
    return declare(node, isMember ? "method" : "function", body);
  return declare(node, isMember && !hasModifier(node, "const") ? "field" : "constant", body);
}

/** As in Java, a constructor is named after its class. */
function secondaryConstructor(node: SyntaxNode): Declared | undefined {
  const owner = node.parent?.parent?.name;
  const found = declare(node, "method", node.child(":") ?? node.child("block"), node.child("constructor"));
  return found && owner && { ...found, name: plainName(owner) };
}

export const kotlin: Language = {
  id: "kotlin",
  wasm,
  extensions: ["kt", "kts"],
  interpreters: ["kotlin"],
  loadTests: () => import("../java/tests.ts"),
  loadCalls: () => import("./calls/index.ts"),
  words: { import: "import|package", visibility: "public|protected|private|internal" },
  comments: { directive: /^\W*(?:ktlint-|noinspection\b)/ },
  repair: { pairs: { "${": "}" } },
  rules: {
    class_declaration: classDeclaration,
    object_declaration: (node) => declare(node, "class", findClassBody(node)),
    function_declaration: (node) =>
      declare(node, node.within(...CLASS_BODIES) ? "method" : "function", node.child("function_body")),
    secondary_constructor: secondaryConstructor,
    property_declaration: property,
    class_parameter: (node) =>
      node.child("val") || node.child("var") ? declare(node, "field", node.child("=")) : undefined,
    enum_entry: (node) => declare(node, "constant", node.child("value_arguments") ?? findClassBody(node)),
    type_alias: (node) => declare(node, "type", node.child("=")),
  },
  // An anonymous object is named after the type that it extends.
  owners: {
    object_literal: (node) => node.child("delegation_specifiers")?.text.match(/(\w+)\s*(?:[<(,]|by\b|$)/)?.[1],
  },
  functions: ["function_body", "block", "lambda_literal"],
  decorators: ["annotation"],
  disguise: respelling(GAPS),
  // The grammar often groups an expression wrongly, and differently when the layout changes.
  lexer: { tokens: significantTokens, always: true },
};
