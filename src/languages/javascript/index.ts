import wasm from "tree-sitter-javascript/tree-sitter-javascript.wasm" with { type: "file" };
import { keeping, plainNumber, quotedString, readTitle, respelling, withoutParentheses } from "../common.ts";
import type { Canonical, Language, SyntaxNode } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";
import {
  assignment,
  defaultExport,
  FUNCTION_VALUES,
  member,
  objectOwner,
  statement,
  testCase,
  variable,
} from "./units.ts";

/** `(a) => …` is `a => …`. */
function arrowFunction(node: SyntaxNode): Canonical {
  return node.children.flatMap((child) => (child.role === "parameters" ? child.operands : child));
}

/** `{ "a": 1 }` is `{ a: 1 }`. */
function stringLiteral(node: SyntaxNode): Canonical {
  const literal = quotedString(node);
  return node.role === "key" || node.role === "name" ? literal.slice(1) : literal;
}

/** Markup text counts word by word, since formatters wrap it and turn the spaces at its ends into `{" "}`. */
function jsxElement(node: SyntaxNode): Canonical {
  return node.children.flatMap((child): (SyntaxNode | string)[] => {
    if (child.type === "jsx_text") return child.text.match(/\S+/g) ?? [];
    if (child.type !== "jsx_expression") return [child];
    const [value] = child.operands;
    return !value || (value.type === "string" && readTitle(value) === "") ? [] : [child];
  });
}

/** A comma after another, or first in the list, leaves a hole. */
function arrayLiteral(node: SyntaxNode): Canonical {
  return node.children.map((child) =>
    child.type === "," && [",", "["].includes(child.previous?.type ?? "") ? "," : child,
  );
}

export const javascript: Language = {
  id: "javascript",
  wasm,
  extensions: ["js", "jsx", "mjs", "cjs"],
  filenames: ["Jakefile"],
  interpreters: ["node", "nodejs"],
  loadCalls: () => import("./calls/index.ts"),
  loadTests: () => import("./tests.ts"),
  loadSignatures: () => import("./signature.ts"),
  manifests: /(?<!-lock)\.jsonc?$/,
  words: { import: "import|require", visibility: "export" },
  comments: {
    directive: /^(?:\/\/\/ <reference|\W*(?:eslint-|biome-ignore|prettier-ignore|deno-lint|@ts-|tslint:|istanbul ))/,
  },
  repair: { pairs: { "${": "}" } },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    function_declaration: statement("function"),
    generator_function_declaration: statement("function"),
    class_declaration: statement("class"),
    method_definition: member,
    field_definition: member,
    pair: member,
    variable_declarator: variable,
    assignment_expression: assignment,
    export_statement: defaultExport,
    call_expression: testCase,
  },
  owners: { object: objectOwner },
  functions: [
    ...FUNCTION_VALUES,
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "class_static_block",
  ],
  decorators: ["decorator"],
  optionalSemicolons: true,
  canonical: {
    parenthesized_expression: withoutParentheses,
    arrow_function: arrowFunction,
    string: stringLiteral,
    number: (node) => plainNumber(node).replace(/\.(?!\d)/, ""),
    regex_flags: (node) => [...node.text].sort().join(""),
    array: arrayLiteral,
    array_pattern: arrayLiteral,
    jsx_element: jsxElement,
    for_statement: keeping(";"),
    empty_statement: (node) => (node.within("for_statement") ? ";" : []),
    new_expression: (node) => node.children.filter((child) => child.role !== "arguments" || child.operands.length > 0),
  },
};
