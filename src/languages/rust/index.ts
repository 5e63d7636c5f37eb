import wasm from "tree-sitter-rust/tree-sitter-rust.wasm" with { type: "file" };
import {
  declared,
  innermost,
  keeping,
  respelling,
  rulesWith,
  soleOperand,
  without,
  withoutParentheses,
} from "../common.ts";
import type { Canonical, Declared, Language, SyntaxNode } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

const JUMPS = ["return_expression", "break_expression", "continue_expression"];

function implOrTrait(node: SyntaxNode): SyntaxNode | undefined {
  return node.parent?.within("impl_item", "trait_item");
}

/** `pub(crate)` is not public. The items of a trait are as public as the trait. */
function isPublic(node: SyntaxNode): boolean {
  const container = implOrTrait(node);
  if (container?.type === "trait_item" || container?.field("trait")) return true;
  return node.child("visibility_modifier")?.text === "pub";
}

const item = rulesWith(isPublic);

function callable(node: SyntaxNode): Declared | undefined {
  return declared(node, implOrTrait(node) ? "method" : "function", isPublic(node));
}

/** `Stack` of `impl<T> Trait for &'a mut path::Stack<T>`. */
function implementedType(node: SyntaxNode): string | undefined {
  const type = node.field("type");
  const bare = type && innermost(type, (inner) => inner.field("type") ?? inner.name ?? inner.field("trait"));
  return bare?.text.replace(/\s+/g, " ");
}

export function attributesAbove(node: SyntaxNode): string[] {
  const attributes: string[] = [];
  for (let above = node.previous; above?.type === "attribute_item" || above?.isComment; above = above.previous)
    attributes.push(above.text);
  return attributes;
}

function isMacroExport(node: SyntaxNode): boolean {
  return attributesAbove(node).some((text) => text.startsWith("#[macro_export"));
}

function jumpIn(statement: SyntaxNode): SyntaxNode | undefined {
  const [expression] = statement.type === "expression_statement" ? statement.operands : [];
  return expression && JUMPS.includes(expression.type) ? expression : undefined;
}

/** rustfmt adds and drops the braces around the sole expression of a closure or match arm. */
function block(node: SyntaxNode): Canonical {
  if (!node.within("closure_expression", "match_arm")) return undefined;
  const [only, other] = node.operands;
  return only && !other && (!only.child(";") || jumpIn(only)) ? [only] : undefined;
}

/** Like `block`, for a macro's arguments, which the grammar leaves as tokens. */
function macroArguments(node: SyntaxNode): Canonical {
  return node.children.flatMap((child) => {
    const isClosureBody = child.children[0]?.type === "{" && child.previous?.type.endsWith("|") && !child.child(";");
    return isClosureBody ? child.children.slice(1, -1) : child;
  });
}

/** The grammar has no node for the separator in `$(…),*`. */
function repetition({ children, text }: SyntaxNode): Canonical {
  return [...children, text.slice(text.lastIndexOf(")")).replace(/\s/g, "")];
}

/** A comma is what makes a tuple of one. */
function tuple(node: SyntaxNode): Canonical {
  return node.operands.length === 1 ? keeping(",")(node) : undefined;
}

export const rust: Language = {
  id: "rust",
  wasm,
  extensions: ["rs"],
  loadCalls: () => import("./calls/index.ts"),
  loadTests: () => import("./tests.ts"),
  loadSignatures: () => import("./signature.ts"),
  manifests: /^Cargo\.toml$/,
  words: { import: "use", continuation: "where", visibility: String.raw`pub(?:\s*\([^)]*\))?`, testModule: "tests?" },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    function_item: callable,
    function_signature_item: callable,
    struct_item: item("struct"),
    union_item: item("struct"),
    enum_item: item("enum"),
    trait_item: item("trait"),
    const_item: item("constant"),
    static_item: item("constant"),
    associated_type: item("type"),
    type_item: (node) => declared(node, "type", isPublic(node), { body: node.field("type") }),
    mod_item: (node) => node.field("body") && declared(node, "module", isPublic(node)),
    field_declaration: (node) =>
      node.parent?.within("enum_variant") ? undefined : declared(node, "field", isPublic(node)),
    macro_definition: (node) =>
      declared(node, "function", isMacroExport(node), { body: node.child("macro_rule")?.previous }),
  },
  owners: { impl_item: implementedType },
  functions: ["function_item", "closure_expression"],
  decorators: ["attribute_item"],
  canonical: {
    parenthesized_expression: withoutParentheses,
    block,
    expression_statement: (node) => (jumpIn(node) ? node.operands : undefined),
    token_tree: macroArguments,
    match_arm: without(","),
    or_pattern: soleOperand,
    tuple_type: tuple,
    tuple_pattern: tuple,
    token_repetition: repetition,
    token_repetition_pattern: repetition,
    string_literal: (node) => node.text,
    raw_string_literal: (node) => node.text,
  },
};
