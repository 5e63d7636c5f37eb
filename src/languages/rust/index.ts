import grammar from "tree-sitter-rust/tree-sitter-rust.wasm" with { type: "file" };
import type { Canonical, Declared, Language } from "../../syntax/grammar.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import { declared, innermost, keeping, rulesWith, without, withoutParentheses } from "../common.ts";

const JUMPS = ["return_expression", "break_expression", "continue_expression"];

function containerOf(node: SyntaxNode): SyntaxNode | undefined {
  return node.parent?.within("impl_item", "trait_item");
}

/** `pub(crate)` stops short of the crate's users. The items of a trait are as public as the trait. */
function isPublic(node: SyntaxNode): boolean {
  const container = containerOf(node);
  if (container?.type === "trait_item" || container?.field("trait")) return true;
  return node.child("visibility_modifier")?.text === "pub";
}

const item = rulesWith(isPublic);

function callable(node: SyntaxNode): Declared | undefined {
  return declared(node, containerOf(node) ? "method" : "function", isPublic(node));
}

/** `Stack` of `impl<T> Trait for &'a mut path::Stack<T>`. */
function implementedType(node: SyntaxNode): string | undefined {
  const type = node.field("type");
  const bare = type && innermost(type, (inner) => inner.field("type") ?? inner.field("name") ?? inner.field("trait"));
  return bare?.text.replace(/\s+/g, " ");
}

function isMacroExport(node: SyntaxNode): boolean {
  for (let above = node.previous; above?.type === "attribute_item" || above?.isComment; above = above.previous) {
    if (above.text.startsWith("#[macro_export")) return true;
  }
  return false;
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

/** The same within a macro's arguments, which the grammar leaves as nested tokens. */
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
  grammar,
  extensions: ["rs"],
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
    or_pattern: (node) => (node.operands.length === 1 ? node.operands : undefined),
    tuple_type: tuple,
    tuple_pattern: tuple,
    token_repetition: repetition,
    token_repetition_pattern: repetition,
    string_literal: (node) => node.text,
    raw_string_literal: (node) => node.text,
  },
};
