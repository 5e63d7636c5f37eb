import tsxWasm from "tree-sitter-typescript/tree-sitter-tsx.wasm" with { type: "file" };
import wasm from "tree-sitter-typescript/tree-sitter-typescript.wasm" with { type: "file" };
import { soleOperand, without, withoutParentheses } from "../common.ts";
import { javascript } from "../javascript/index.ts";
import { member, statement } from "../javascript/units.ts";
import type { Declared, Enclosing, Language, SyntaxNode } from "../language.ts";
import { respell } from "./gaps.ts";

/** The members of a named type are units; those of a type written inline, as for a parameter, are not. */
function typeMember(node: SyntaxNode, scope: Enclosing): Declared | undefined {
  const owner = node.within("class_body", "interface_body") ?? node.parent?.within("type_alias_declaration");
  const found = owner && member(node, scope);
  return found && { ...found, stub: found.type === "method" };
}

/** Whether only a line break separates two members of a type that is written in braces. */
function needsSemicolon(left: SyntaxNode, right: SyntaxNode): boolean {
  if (["{", ";", ","].includes(left.type)) return false;
  let member = right;
  while (member.parent && !member.previous) member = member.parent;
  return member.named && member.parent?.type === "object_type";
}

export const typescript: Language = {
  ...javascript,
  id: "typescript",
  wasm,
  extensions: ["ts", "mts", "cts"],
  filenames: [],
  interpreters: ["bun", "deno", "ts-node", "tsx"],
  loadTests: () => import("../javascript/tests.ts"),
  loadSignatures: async () => ({ rules: (await import("../javascript/signature.ts")).typedRules }),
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
  repair: { ...javascript.repair, respell },
  signatures: {
    omits: (node) => node.type === "|" && !node.previous && node.parent?.type === "union_type",
    needsSemicolon,
  },
  canonical: {
    ...javascript.canonical,
    parenthesized_type: withoutParentheses,

    union_type: soleOperand,
    intersection_type: soleOperand,
    object_type: without(","),
    interface_body: without(","),
  },
};

export const tsx: Language = { ...typescript, id: "tsx", wasm: tsxWasm, extensions: ["tsx"], interpreters: [] };
