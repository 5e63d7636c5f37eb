import wasm from "tree-sitter-cpp/tree-sitter-cpp.wasm" with { type: "file" };
import { c, findParameters, nameIn } from "../c/index.ts";
import { declared, innermost, labelFinder } from "../common.ts";
import type { Declared, Enclosing, Language, SyntaxNode, UnitRule } from "../language.ts";

/** What only C++ puts in a header. */
const CPP_ONLY =
  /^[ \t]*(?:(?:inline )?namespace(?: [\w:]+)?\s*\{|template\s*<|class \w[\w ]*\s*[:{;]|(?:public|private|protected):[ \t]*$|using (?:namespace \w|\w+ =|\w+::)|#\s*include <[a-z_]+>|enum class \w)/m;

/** `Stack::push` of `Stack<T>::push`, and `operator==` of `operator ==`. */
function plainName(node: SyntaxNode): string {
  const scopes: string[] = [];
  const last = innermost(node, (part) => {
    const scope = part.field("scope");
    if (scope) scopes.push((scope.name ?? scope).text);
    return part.name;
  });
  const name = last.type === "operator_cast" ? last.text.slice(0, last.text.indexOf("(")) : last.text;
  return [...scopes, name.replace(/\s+/g, " ").replace(/ (?!\w)|(?<!\w) /g, "")].join("::");
}

/** The parameters' types, so that a prototype pairs with its own overload whatever it calls them. */
function overloadKey(nameNode: SyntaxNode): string | undefined {
  const parameters = findParameters(nameNode);
  const types = parameters?.operands.map((parameter) => {
    const declarator = parameter.field("declarator");
    const type = parameter.field("type")?.text.replace(/\w+::|\s/g, "") ?? "";
    return type + (declarator?.text.match(/[*&]/g)?.join("") ?? "");
  });
  const qualifier = parameters?.parent?.child("type_qualifier")?.text ?? "";
  return types && `${types.filter((type) => type !== "void").join()} ${qualifier}`;
}

const accessAbove = labelFinder((node) => node.type === "access_specifier");

function isPrivateMember(node: SyntaxNode): boolean {
  const member = node.within("field_declaration") ?? node;
  const members = member.within("field_declaration_list");
  if (!members) return false;
  const label = accessAbove(member);
  return label ? label.text === "private" : members.parent?.type === "class_specifier";
}

/** Adds what C lacks to one of its declarations: templates, owners, overloads and access. */
function extended(found: Declared, scope: Enclosing): Declared {
  const node = innermost(found.node, (inner) => inner.within("template_declaration"));
  const name = found.name ?? plainName(found.nameNode);
  const inClass = scope.type === "class" || scope.type === "struct";
  const isMacro = node.type.startsWith("preproc_");
  const isMethod = found.type === "function" && !found.name && !isMacro && (inClass || name.includes("::"));
  return {
    ...found,
    node,
    name,
    type: isMethod ? "method" : found.type,
    body: found.node.child("field_initializer_list") ?? found.body,
    overload: overloadKey(found.nameNode),
    exported: inClass ? !isPrivateMember(node) : found.exported,
  };
}

function extending(rule: UnitRule): UnitRule {
  return (node, scope, text) => {
    if (node.within("friend_declaration") && node.type === "declaration") return undefined;
    return [rule(node, scope, text) ?? []].flat().map((found) => extended(found, scope));
  };
}

function namedLambda(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const body = node.child("lambda_expression")?.field("body");
  return local && body
    ? { type: "function", nameNode: nameIn(node), node: node.parent ?? node, body, exported: false }
    : undefined;
}

const rules: Record<string, UnitRule> = {
  ...c.rules,
  namespace_definition: (node) => declared(node, "module", true),
  alias_declaration: (node) => declared(node, "type", true, { body: node.field("type") }),
  concept_definition: (node) => declared(node, "trait", true, { body: node.operands[1] }),
  init_declarator: namedLambda,
};

export const cpp: Language = {
  ...c,
  id: "cpp",
  wasm,
  extensions: ["cc", "cpp", "cxx", "c++", "C", "hh", "hpp", "hxx", "h++", "ipp", "inl", "tpp", "cppm", "ino"],
  loadCalls: () => import("./calls.ts"),
  opaque: undefined,
  claims: (extension, text) => extension === "h" && CPP_ONLY.test(text),
  rules: Object.fromEntries(Object.entries(rules).map(([type, rule]) => [type, extending(rule)])),
};
