import wasm from "tree-sitter-c-sharp/tree-sitter-c_sharp.wasm" with { type: "file" };
import { hideConditionals } from "../c/conditionals.ts";
import { significantTokens } from "../c/tokens.ts";
import { concatenation, declared, eachDeclared, respelling, withoutParentheses } from "../common.ts";
import type { Declared, Language, SyntaxNode, UnitRule, UnitType } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

function has(node: SyntaxNode, modifier: string): boolean {
  return node.children.some((child) => child.type === "modifier" && child.text === modifier);
}

function isPublic(node: SyntaxNode): boolean {
  if (has(node, "private")) return false;
  const isContract = node.parent?.within("interface_declaration") ?? node.child("explicit_interface_specifier");
  return isContract !== undefined || has(node, "public") || has(node, "protected");
}

function member(type: UnitType, naming?: (node: SyntaxNode) => Partial<Declared>): UnitRule {
  return (node) => {
    const body = node.field("accessors") ?? node.field("body") ?? node.field("value");
    return declared(node, type, isPublic(node), { body, ...naming?.(node) });
  };
}

/** A property with code in it is an accessor; one that only stores a value is a field. */
function property(node: SyntaxNode): Declared | undefined {
  const accessors = node.field("accessors");
  const stores = accessors?.operands.every((accessor) => !accessor.field("body"));
  return declared(node, stores ? "field" : "method", isPublic(node), { body: accessors ?? node.field("value") });
}

function fields(node: SyntaxNode): Declared[] {
  const isConstant = has(node, "const") || (has(node, "static") && has(node, "readonly"));
  const declarators = node
    .child("variable_declaration")
    ?.operands.filter((child) => child.type === "variable_declarator");
  return eachDeclared(declarators ?? [], (declarator) =>
    declared(declarator, isConstant ? "constant" : "field", isPublic(node), { node, body: declarator.child("=") }),
  );
}

/** `operator+`, or `operator int` for a conversion. */
function operatorName(node: SyntaxNode): Partial<Declared> {
  const symbol = node.child("parameter_list")?.previous?.text ?? "";
  return { nameNode: node.child("operator"), name: `operator${/^\w/.test(symbol) ? " " : ""}${symbol}` };
}

export const csharp: Language = {
  id: "csharp",
  wasm,
  extensions: ["cs", "csx"],
  loadCalls: () => import("./calls.ts"),
  loadSignatures: () => import("./signature.ts"),
  words: { import: "using", visibility: "public|protected|private|internal" },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    class_declaration: member("class"),
    record_declaration: (node, ...rest) => member(node.child("struct") ? "struct" : "class")(node, ...rest),
    struct_declaration: member("struct"),
    interface_declaration: member("interface"),
    enum_declaration: member("enum"),
    delegate_declaration: member("type"),
    method_declaration: member("method"),
    constructor_declaration: member("method", (node) => ({
      body: node.child("constructor_initializer") ?? node.field("body"),
    })),
    destructor_declaration: member("method", (node) => ({ name: `~${node.name?.text}` })),
    indexer_declaration: member("method", (node) => ({ nameNode: node.child("this") })),
    operator_declaration: member("method", operatorName),
    conversion_operator_declaration: member("method", operatorName),
    event_declaration: member("method"),
    local_function_statement: member("function"),
    property_declaration: property,
    field_declaration: fields,
    event_field_declaration: fields,
  },
  functions: ["block", "arrow_expression_clause", "lambda_expression"],
  decorators: ["attribute_list"],
  hide: hideConditionals,
  lexer: { tokens: significantTokens, always: false },
  canonical: {
    string_literal: (node) => node.text,
    interpolation_format_clause: (node) => node.text,
    binary_expression: concatenation,
    parenthesized_expression: withoutParentheses,
    preproc_region: () => [],
    preproc_endregion: () => [],
  },
};
