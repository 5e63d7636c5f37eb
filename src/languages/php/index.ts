import wasm from "tree-sitter-php/tree-sitter-php.wasm" with { type: "file" };
import {
  declared,
  eachDeclared,
  respelling,
  rulesWith,
  testUnit,
  unescapeQuotes,
  withoutParentheses,
} from "../common.ts";
import type { Canonical, Declared, Language, SyntaxNode } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

const CLOSURES = ["anonymous_function", "arrow_function"];

function isPublic(node: SyntaxNode): boolean {
  return node.child("visibility_modifier")?.text !== "private";
}

const member = rulesWith(isPublic);

/** Constants and properties, the latter without their `$`. */
function elements(node: SyntaxNode): Declared[] {
  const type = node.type === "const_declaration" ? "constant" : "field";
  return eachDeclared(
    node.operands.filter((child) => child.type.endsWith("_element")),
    (element) => {
      const nameNode = (element.child("variable_name") ?? element).child("name");
      return declared(node, type, isPublic(node), {
        nameNode,
        body: element.child("=") ?? node.child("property_hook_list"),
      });
    },
  );
}

function namedClosure(node: SyntaxNode): Declared | undefined {
  const value = node.field("right");
  const target = node.field("left");
  if (!value || !CLOSURES.includes(value.type) || target?.type !== "variable_name") return undefined;
  return declared(value, "function", false, { nameNode: target.child("name"), node });
}

/** Pest's `it("title", function …)`. */
function testCase(node: SyntaxNode): Declared | undefined {
  if (!/^(?:it|test|describe)$/.test(node.fieldText("function"))) return undefined;
  const [title, callback] = node.field("arguments")?.operands.map((argument) => argument.operands[0]) ?? [];
  if (!title?.type.endsWith("string") || !callback || !CLOSURES.includes(callback.type)) return undefined;
  return testUnit(node, title, callback);
}

/** Quotes matter only where they change what a backslash or `$` means. */
function stringLiteral({ text }: SyntaxNode): Canonical {
  const content = unescapeQuotes(text.slice(1, -1));
  return (/\$|\\(?:[nrtvef0-7]|x[\da-fA-F]|u\{)/.test(content) ? text[0] : '"') + content;
}

/** The indentation of the closing delimiter is not part of the string. */
function unindented({ text }: SyntaxNode): Canonical {
  const [indentation = ""] = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n") + 1)) ?? [];
  return text.replaceAll(`\n${indentation}`, "\n");
}

export const php: Language = {
  id: "php",
  wasm,
  extensions: ["php", "phtml"],
  interpreters: ["php"],
  loadCalls: () => import("./calls.ts"),
  loadSignatures: () => import("./signature.ts"),
  words: { import: "use|require", visibility: "public|protected|private" },
  comments: { directive: /^\W*phpcs:/ },
  repair: { pairs: { "${": "}", "#[": "]" } },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    function_definition: member("function"),
    method_declaration: member("method"),
    class_declaration: member("class"),
    interface_declaration: member("interface"),
    trait_declaration: member("trait"),
    enum_declaration: member("enum"),
    enum_case: member("constant"),
    const_declaration: elements,
    property_declaration: elements,
    assignment_expression: namedClosure,
    function_call_expression: testCase,
  },
  functions: ["function_definition", "method_declaration", ...CLOSURES],
  decorators: ["attribute_list"],
  canonical: {
    parenthesized_expression: withoutParentheses,
    string: stringLiteral,
    encapsed_string: (node) => (node.text.includes("{$") ? undefined : stringLiteral(node)),
    array_creation_expression: (node) => ["[]", ...node.operands],
    arguments: (node) =>
      node.operands.length === 0 && node.within("object_creation_expression", "anonymous_class") ? [] : undefined,
    heredoc: unindented,
    nowdoc: unindented,
    boolean: (node) => node.text.toLowerCase(),
    null: () => "null",
  },
};
