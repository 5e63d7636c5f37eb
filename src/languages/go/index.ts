import wasm from "tree-sitter-go/tree-sitter-go.wasm" with { type: "file" };
import {
  declared,
  eachDeclared,
  innermost,
  keeping,
  plainNumber,
  respelling,
  testUnit,
  withoutParentheses,
} from "../common.ts";
import type { Declared, Enclosing, Language, SyntaxNode } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

function isPublic(name: SyntaxNode | undefined): boolean {
  return name !== undefined && /^\p{Lu}/u.test(name.text);
}

/** A specification with its keyword, unless it is one of a parenthesized group. */
function wholeStatement(spec: SyntaxNode): SyntaxNode {
  const { parent } = spec;
  return parent?.type.endsWith("_declaration") && parent.children[1]?.type !== "(" ? parent : spec;
}

function method(node: SyntaxNode): Declared | undefined {
  const nameNode = node.name;
  const receiver = node.items("receiver")[0]?.field("type");
  const owner = receiver && innermost(receiver, (type) => type.operands[0]);
  return declared(node, "method", isPublic(nameNode), { name: owner && `${owner.text}::${nameNode?.text}` });
}

function typeSpec(node: SyntaxNode): Declared | undefined {
  const definition = node.field("type");
  const type =
    definition?.type === "struct_type" ? "struct" : definition?.type === "interface_type" ? "interface" : "type";
  const body = type === "type" ? undefined : definition?.children[1];
  return declared(node, type, isPublic(node.name), { node: wholeStatement(node), body });
}

function values(node: SyntaxNode, { local }: Enclosing): Declared[] {
  const list = node.field("value") ?? node.field("right");
  const names = (node.field("left")?.operands ?? node.fields("name")).filter((name) => name.text !== "_");
  const literal = names.length === 1 ? list?.child("func_literal") : undefined;
  if (local && !literal) return [];
  const rest = { node: wholeStatement(node), body: literal?.field("body") ?? list };
  return eachDeclared(names, (nameNode) =>
    declared(node, literal ? "function" : "constant", isPublic(nameNode), { ...rest, nameNode }),
  );
}

function fields(node: SyntaxNode): Declared[] {
  if (!node.parent?.parent?.within("type_spec")) return [];
  return eachDeclared(node.fields("name"), (nameNode) =>
    declared(node, "field", isPublic(nameNode), { nameNode, body: node.field("tag") }),
  );
}

/** `t.Run("title", func …)`. */
function subtest(node: SyntaxNode): Declared | undefined {
  if (node.field("function")?.field("field")?.text !== "Run") return undefined;
  const [title, callback] = node.items("arguments");
  if (!title?.type.endsWith("string_literal") || callback?.type !== "func_literal") return undefined;
  return testUnit(node, title, callback);
}

export const go: Language = {
  id: "go",
  wasm,
  extensions: ["go"],
  loadCalls: () => import("./calls.ts"),
  loadTests: () => import("./tests.ts"),
  loadSignatures: () => import("./signature.ts"),
  manifests: /^go\.(?:mod|work)$/,
  words: { import: "import|package" },
  comments: { directive: /^(?:\/\/go:|\W*nolint)/ },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    function_declaration: (node) => declared(node, "function", isPublic(node.name)),
    method_declaration: method,
    method_elem: (node) => node.parent?.within("type_spec") && declared(node, "method", isPublic(node.name)),
    type_spec: typeSpec,
    type_alias: typeSpec,
    const_spec: values,
    var_spec: values,
    short_var_declaration: values,
    field_declaration: fields,
    call_expression: subtest,
  },
  functions: ["function_declaration", "method_declaration", "func_literal"],
  optionalSemicolons: true,
  canonical: {
    parenthesized_expression: withoutParentheses,
    for_clause: keeping(";"),
    empty_statement: () => [],
    int_literal: plainNumber,
    float_literal: plainNumber,
  },
};
