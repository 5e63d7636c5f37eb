import wasm from "tree-sitter-python/tree-sitter-python.wasm" with { type: "file" };
import {
  declared,
  innermost,
  keeping,
  plainNumber,
  respelling,
  unescapeQuotes,
  without,
  withoutParentheses,
} from "../common.ts";
import type { Canonical, Declared, Enclosing, Language, SyntaxNode, UnitType } from "../language.ts";
import { NEWER_SYNTAX } from "./newer.ts";

function isPublic(name: SyntaxNode | undefined): boolean {
  return name !== undefined && /^(?:[^_]|__\w+__$)/.test(name.text);
}

/** The string that a statement consists of, which does nothing when run and so is documentation. */
function bareString(statement: SyntaxNode | undefined): SyntaxNode | undefined {
  const [only, other] = statement?.type === "expression_statement" ? statement.children : [];
  return only?.type === "string" && !other && !only.child("interpolation") ? only : undefined;
}

function definition(node: SyntaxNode, type: UnitType): Declared | undefined {
  const whole = node.within("decorated_definition") ?? node;
  return declared(node, type, isPublic(node.name), {
    node: whole,
    docstring: bareString(node.items("body")[0]),
    stub: whole.children.some((child) => child.type === "decorator" && /^@(?:\w+\.)?overload\b/.test(child.text)),
  });
}

function assignment(node: SyntaxNode, scope: Enclosing): Declared | Declared[] | undefined {
  const whole = node.within("expression_statement");
  const nameNode = node.field("left");
  const value = node.field("right");
  if (scope.local && nameNode && nameNode.type !== "identifier") return attributes(node, nameNode);
  if (!whole || nameNode?.type !== "identifier") return undefined;
  const common = { nameNode, node: whole, exported: isPublic(nameNode) };
  const inClass = scope.type === "class" && !scope.local;
  if (value?.type === "lambda") return { ...common, type: inClass ? "method" : "function", body: value.field("body") };
  if (scope.local || isInScript(whole)) return undefined;
  return { ...common, type: inClass ? "field" : "constant", body: value };
}

/** `self.size = …` or `self.x, self.y = …`, directly in a method. */
function attributes(node: SyntaxNode, left: SyntaxNode): Declared[] {
  const whole = innermost(node, (inner) => inner.within("assignment", "expression_statement"));
  let method = whole.parent;
  while (method && !method.type.endsWith("_definition")) method = method.parent;
  const holder = (method?.within("decorated_definition") ?? method)?.parent;
  if (method?.type !== "function_definition" || !holder?.within("class_definition")) return [];
  const common = { type: "field", node: whole, body: node.field("right"), implicit: true, ownsNothing: true } as const;
  return (left.type.includes("pattern") ? left.operands : [left]).flatMap((target) => {
    const nameNode = target.fieldText("object") === "self" ? target.field("attribute") : undefined;
    return nameNode ? { ...common, nameNode, exported: isPublic(nameNode) } : [];
  });
}

/** Variables in a loop, a `with` or under `if __name__ == …` are a script's working state. */
function isInScript(statement: SyntaxNode): boolean {
  for (let node = statement.parent; node && node.type !== "class_definition"; node = node.parent) {
    if (["for_statement", "while_statement", "with_statement"].includes(node.type)) return true;
    if (node.type === "if_statement" && node.field("condition")?.text.startsWith("__name__")) return true;
  }
  return false;
}

function typeAlias(node: SyntaxNode): Declared | undefined {
  const left = node.items("left")[0];
  const nameNode = left?.type === "generic_type" ? left.operands[0] : left;
  return declared(node, "type", isPublic(nameNode), { nameNode, body: node.field("right") });
}

/** With or without parentheses, and marked so that `(a,)` is not `a`. */
function tuple(node: SyntaxNode): Canonical {
  const items = node.operands;
  return items.length === 1 && !node.child(",") ? items : ["(,)", ...items];
}

/** The grammar reads an annotation one way, and another once it is wrapped in parentheses. Its tokens are the same. */
function annotation(node: SyntaxNode): Canonical {
  const tokens: SyntaxNode[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const parts = next.type === "parenthesized_expression" ? next.operands : next.children;
    if (parts.length === 0 || next.type === "string") tokens.push(next);
    else for (const part of parts.toReversed()) pending.push(part);
  }
  return tokens;
}

function stringPrefix(node: SyntaxNode): string {
  return `${[...node.text.toLowerCase().replace(/["'u]/g, "")].sort().join("")}"`;
}

function stringContent(node: SyntaxNode): string {
  const isRaw = /r/i.test(node.parent?.children[0]?.text ?? "");
  return isRaw ? node.text : unescapeQuotes(node.text);
}

export const python: Language = {
  id: "python",
  wasm,
  extensions: ["py", "pyi", "pyw"],
  filenames: ["SConstruct", "SConscript"],
  interpreters: ["python", "pypy"],
  loadCalls: () => import("./calls/index.ts"),
  loadTests: () => import("./tests.ts"),
  loadSignatures: () => import("./signature.ts"),
  manifests: /^(?:pyproject\.toml|Pipfile|setup\.cfg|.*requirements.*\.(?:txt|in))$/,
  words: { import: "import|from", clause: "else|try|finally|except" },
  comments: {
    directive: /^\W*(?:noqa|pylint:|type: )/,
    unwrap: (text) => text.replace(/^\w*("""|'''|"|')(.*)\1$/s, "$2"),
  },
  signatures: { omits: (node) => node.type === "line_continuation" },
  repair: { outdented: /^elif\b/ },
  backdate: respelling(NEWER_SYNTAX),
  rules: {
    function_definition: (node, scope) => definition(node, scope.type === "class" ? "method" : "function"),
    class_definition: (node) => definition(node, "class"),
    type_alias_statement: typeAlias,
    assignment,
  },
  functions: ["function_definition", "lambda"],
  decorators: ["decorator"],
  optionalSemicolons: true,
  canonical: {
    expression_statement: (node) => (bareString(node) ? [] : node.child(",") && tuple(node)),
    parenthesized_expression: withoutParentheses,
    type: annotation,
    tuple,
    tuple_pattern: tuple,
    expression_list: tuple,
    pattern_list: tuple,
    subscript: (node) => (node.fields("subscript").length === 1 ? keeping(",")(node) : undefined),
    import_from_statement: without("(", ")", ","),
    with_clause: without("(", ")", ","),
    argument_list: (node) => (node.role === "superclasses" && node.operands.length === 0 ? [] : undefined),
    line_continuation: () => [],
    string_start: stringPrefix,
    string_content: stringContent,
    string_end: () => [],
    format_specifier: (node) => node.text,
    integer: plainNumber,
    float: plainNumber,
  },
};
