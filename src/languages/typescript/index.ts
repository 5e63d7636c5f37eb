import tsxGrammar from "tree-sitter-typescript/tree-sitter-tsx.wasm" with { type: "file" };
import grammar from "tree-sitter-typescript/tree-sitter-typescript.wasm" with { type: "file" };
import type { Declared, Language, Enclosing } from "../../syntax/grammar.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import { without, withoutParentheses } from "../common.ts";
import { javascript, member, statement } from "../javascript/index.ts";
import { respell } from "./gaps.ts";

/** The members of a named type are units; those of a type written inline, as for a parameter, are not. */
function typeMember(node: SyntaxNode, scope: Enclosing): Declared | undefined {
  const owner = node.within("class_body", "interface_body") ?? node.parent?.within("type_alias_declaration");
  const found = owner && member(node, scope);
  return found && { ...found, stub: found.type === "method" };
}

export const typescript: Language = {
  ...javascript,
  id: "typescript",
  grammar,
  extensions: ["ts", "mts", "cts"],
  filenames: [],
  interpreters: ["bun", "deno", "ts-node", "tsx"],
  rules: {
    ...javascript.rules,
    function_signature: statement("function", true),
    abstract_class_declaration: statement("class"),
    interface_declaration: statement("interface"),
    enum_declaration: statement("enum"),
    type_alias_declaration: statement("type"),
    internal_module: statement("module"),
    module: statement("module"),
    public_field_definition: member,
    method_signature: typeMember,
    abstract_method_signature: typeMember,
    property_signature: typeMember,
  },
  respell,
  canonical: {
    ...javascript.canonical,
    parenthesized_type: withoutParentheses,
    // A wrapped union gains a leading bar.
    union_type: (node) => (node.operands.length === 1 ? node.operands : undefined),
    intersection_type: (node) => (node.operands.length === 1 ? node.operands : undefined),
    object_type: without(","),
    interface_body: without(","),
  },
};

export const tsx: Language = { ...typescript, id: "tsx", grammar: tsxGrammar, extensions: ["tsx"], interpreters: [] };
