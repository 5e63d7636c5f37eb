import grammar from "tree-sitter-ruby/tree-sitter-ruby.wasm" with { type: "file" };
import type { Canonical, Declared, Language, Enclosing } from "../../syntax/grammar.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import type { UnitType } from "../../syntax/unit.ts";
import { declared, eachDeclared, labelFinder, titleOf, unescapeQuotes, without } from "../common.ts";

const TEST_CALL = /^(?:[fx]?(?:describe|context|it)|specify|test|feature|scenario|shared_examples(?:_for)?)$/;

const visibilityAbove = labelFinder(
  (node) => node.type === "identifier" && /^(?:private|protected|public)$/.test(node.text),
);

/** By `private def …`, or by the last bare `private` or `public` above. */
function isPublic(node: SyntaxNode): boolean {
  if (node.within("argument_list")) return !node.parent?.parent?.field("method")?.text.startsWith("private");
  return visibilityAbove(node)?.text !== "private";
}

function definition(node: SyntaxNode, type: UnitType, exported: boolean): Declared | undefined {
  const name = node.field("name")?.text.replace(/^::/, "");
  const whole = node.within("argument_list")?.parent ?? node;
  return declared(node, type, exported, { name, node: whole, body: node.field("body") ?? node.child("end") });
}

function assignment(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const nameNode = node.field("left");
  const value = node.field("right");
  const isLambda = value?.type === "lambda" || /^(?:lambda|proc)$/.test(value?.field("method")?.text ?? "");
  if (nameNode?.type !== "constant" && !(isLambda && nameNode?.type === "identifier")) return undefined;
  const body = isLambda ? (value?.field("body") ?? value?.field("block")) : value;
  const next = value?.text.includes("<<") ? node.parent?.children.find((child) => child.previous === node) : undefined;
  const last = next?.type === "heredoc_body" ? next : undefined;
  return { type: isLambda ? "function" : "constant", nameNode, node, last, body, exported: !local };
}

/** Attributes, `define_method`, and tests named by their titles. */
function call(node: SyntaxNode): Declared | Declared[] | undefined {
  const method = node.field("method")?.text ?? "";
  const values = node.field("arguments")?.operands ?? [];
  const symbols = values.filter((value) => value.type === "simple_symbol");
  const body = node.field("block");
  if (/^attr_(?:reader|writer|accessor)$/.test(method) || (method === "define_method" && body)) {
    const type = body ? "method" : "field";
    return eachDeclared(symbols, (nameNode) => ({
      type,
      name: nameNode.text.slice(1),
      nameNode,
      node,
      body,
      exported: isPublic(node),
    }));
  }
  const [title] = values;
  if (!body || !title || !TEST_CALL.test(method) || !["string", "constant", "scope_resolution"].includes(title.type))
    return undefined;
  const name = title.type === "string" ? titleOf(title) : title.text;
  return { type: "function", name, nameNode: title, node, body, exported: false };
}

/** Quotes matter only where they change what a backslash or `#{` means. */
function stringLiteral(node: SyntaxNode): Canonical {
  if (node.child("interpolation")) return undefined;
  const { text } = node;
  if (!/^["']/.test(text)) return text;
  const content = unescapeQuotes(text.slice(1, -1));
  return (/\\|#\{/.test(content) ? text[0] : '"') + content;
}

export const ruby: Language = {
  id: "ruby",
  grammar,
  extensions: ["rb", "rake", "gemspec", "ru"],
  filenames: ["Rakefile", "Gemfile", "Guardfile", "Vagrantfile", "Podfile", "Fastfile", "Brewfile", "Capfile"],
  interpreters: ["ruby", "jruby"],
  rules: {
    method: (node, { type }) =>
      definition(node, type === "class" || type === "module" ? "method" : "function", isPublic(node)),
    singleton_method: (node) => definition(node, "method", true),
    class: (node) => definition(node, "class", true),
    module: (node) => definition(node, "module", true),
    assignment,
    call,
  },
  functions: ["method", "singleton_method", "lambda"],
  keywordPairs: Object.fromEntries(
    ["def", "class", "module", "do", "begin", "case", "if", "unless", "while", "until"].map((keyword) => [
      keyword,
      "end",
    ]),
  ),
  optionalSemicolons: true,
  canonical: {
    string: stringLiteral,
    regex: (node) => node.text,
    parenthesized_statements: without("(", ")"),
    argument_list: (node) => ["(", ...without("(", ")")(node)],
    method_parameters: without("(", ")"),
    block: (node) => ["do", ...without("{", "}")(node)],
    do_block: (node) => ["do", ...without("do", "end")(node)],
    // biome-ignore lint/suspicious/noThenProperty: the grammar's name for a branch
    then: without("then"),
    empty_statement: () => [],
    heredoc_content: (node) => node.text.replace(/\n[ \t]+/g, "\n"),
  },
};
