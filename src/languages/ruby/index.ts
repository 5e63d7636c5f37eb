import wasm from "tree-sitter-ruby/tree-sitter-ruby.wasm" with { type: "file" };
import { declared, eachDeclared, labelFinder, readTitle, testUnit, unescapeQuotes, without } from "../common.ts";
import type { Canonical, Declared, Enclosing, Language, SyntaxNode, UnitType } from "../language.ts";

const BLOCK_KEYWORDS = ["def", "class", "module", "do", "begin", "case", "if", "unless", "while", "until"];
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
  const name = node.name?.text.replace(/^::/, "");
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
  const method = node.fieldText("method");
  const values = node.items("arguments");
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
  return testUnit(node, title, body, title.type === "string" ? readTitle(title) : title.text);
}

/** Quotes matter only where they change what a backslash or `#{` means. */
function stringLiteral(node: SyntaxNode): Canonical {
  if (node.child("interpolation")) return undefined;
  const { text } = node;
  if (!/^["']/.test(text)) return text;
  const content = unescapeQuotes(text.slice(1, -1));
  return (/\\|#\{/.test(content) ? text[0] : '"') + content;
}

/** A modifier, as in `return if done`, and the `do` of a `while` have no `end` of their own. */
function opensNothing({ text, parent }: SyntaxNode, startsStatement: boolean, open: string): boolean {
  if (text === "do") return /^(?:while|until)$/.test(open) && parent?.type === "do";
  return /^(?:if|unless|while|until|class)$/.test(text) && !startsStatement;
}

export const ruby: Language = {
  id: "ruby",
  wasm,
  extensions: ["rb", "rake", "gemspec", "ru"],
  filenames: ["Rakefile", "Gemfile", "Guardfile", "Vagrantfile", "Podfile", "Fastfile", "Brewfile", "Capfile"],
  interpreters: ["ruby", "jruby"],
  loadCalls: () => import("./calls.ts"),
  loadSignatures: () => import("./signature.ts"),
  words: { import: "require", closer: "end", continuation: "end|rescue|ensure" },
  comments: {
    directive: /^\W*(?:rubocop:|frozen_string_literal)/,
    unwrap: (text) => text.replace(/^=begin|=end$/g, ""),
  },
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
  repair: {
    pairs: { "#{": "}", ...Object.fromEntries(BLOCK_KEYWORDS.map((keyword) => [keyword, "end"])) },
    opensNothing,
    outdented: /^(?:when|in|elsif|rescue|ensure|then)\b/,
  },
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
