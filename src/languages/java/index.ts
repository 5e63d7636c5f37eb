import wasm from "tree-sitter-java/tree-sitter-java.wasm" with { type: "file" };
import { concatenation, declared, eachDeclared, respelling, rulesWith, withoutParentheses } from "../common.ts";
import type { Declared, Language, SyntaxNode } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

function has(node: SyntaxNode, modifier: string): boolean {
  return node.child("modifiers")?.child(modifier) !== undefined;
}

function isPublic(node: SyntaxNode): boolean {
  if (node.within("interface_body", "annotation_type_body")) return !has(node, "private");
  return has(node, "public") || has(node, "protected");
}

const member = rulesWith(isPublic);

function fields(node: SyntaxNode): Declared[] {
  const isConstant = node.type === "constant_declaration" || (has(node, "static") && has(node, "final"));
  return eachDeclared(node.fields("declarator"), (declarator) =>
    declared(declarator, isConstant ? "constant" : "field", isPublic(node), { node }),
  );
}

/** An anonymous class is named after the type that it extends. */
function anonymousClass(body: SyntaxNode): string | undefined {
  const type = body.within("object_creation_expression")?.field("type");
  return type && /(\w+)\s*(?:<|$)/.exec(type.text)?.[1];
}

/** The indentation of a text block is not part of it. */
function stringLiteral({ text }: SyntaxNode): string {
  return text.startsWith('"""') ? text.replace(/^[ \t]+/gm, "") : text;
}

export const java: Language = {
  id: "java",
  wasm,
  extensions: ["java"],
  loadCalls: () => import("./calls.ts"),
  loadTests: () => import("./tests.ts"),
  loadSignatures: () => import("./signature.ts"),
  words: { import: "import|package", visibility: "public|protected|private" },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    class_declaration: member("class"),
    record_declaration: member("class"),
    interface_declaration: member("interface"),
    annotation_type_declaration: member("interface"),
    enum_declaration: member("enum"),
    method_declaration: member("method"),
    constructor_declaration: member("method"),
    compact_constructor_declaration: member("method"),
    annotation_type_element_declaration: member("method"),
    enum_constant: (node) => declared(node, "constant", true),
    field_declaration: fields,
    constant_declaration: fields,
  },
  owners: { class_body: anonymousClass },
  functions: ["method_declaration", "constructor_declaration", "lambda_expression"],
  decorators: ["annotation", "marker_annotation"],
  canonical: {
    parenthesized_expression: withoutParentheses,
    binary_expression: concatenation,
    string_literal: stringLiteral,
    enum_body: (node) => node.operands,
    enum_body_declarations: (node) => node.operands,
  },
};
