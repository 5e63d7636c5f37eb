import grammar from "tree-sitter-javascript/tree-sitter-javascript.wasm" with { type: "file" };
import type { Canonical, Declared, Language, UnitRule, Enclosing } from "../../syntax/grammar.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import type { UnitType } from "../../syntax/unit.ts";
import { declared, innermost, keeping, plainNumber, quotedString, titleOf, withoutParentheses } from "../common.ts";

const FUNCTION_VALUES = ["arrow_function", "function_expression", "generator_function"];
const TRANSPARENT = ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];
const TEST_CALL =
  /^(?:[fx]?(?:describe|it|test)|suite|context|specify|bench|(?:Deno|t)\.test)(?:\.(?:only|skip\w*|todo\w*|each|for|if|runIf|concurrent|sequential|serial|parallel|fail\w*|fixme|describe))*$/;
/** Calls that return a function, and so make even a local variable a unit. */
const FUNCTION_WRAPPER = /^(?:\w+\.)?(?:useCallback|memo|memoize|forwardRef|debounce|throttle|once)$/;
/** Methods that run their callback and return data. */
const CONSUMING_METHOD =
  /^(?:map|flatMap|filter|reduce|reduceRight|find\w*|some|every|sort|toSorted|from|forEach|then|catch|finally|replace|replaceAll|groupBy|refine|transform)$/;

const exportedNames = new WeakMap<SyntaxNode, ReadonlySet<string>>();

/** The names that a program exports apart from their declarations: `export { a }`, `module.exports = { a }`. */
function namesExportedBy(program: SyntaxNode): ReadonlySet<string> {
  const names = exportedNames.get(program) ?? new Set(program.children.flatMap(exportsOf).map((name) => name.text));
  exportedNames.set(program, names);
  return names;
}

function exportsOf(statement: SyntaxNode): SyntaxNode[] {
  const [first] = statement.operands;
  if (statement.type === "export_statement") {
    if (statement.field("source") || !first) return [];
    if (first.type === "export_clause") return first.operands.flatMap((specifier) => specifier.field("name") ?? []);
    return first.type === "identifier" ? [first] : [];
  }
  if (first?.type !== "assignment_expression" || !isExportTarget(first.field("left")?.text ?? "")) return [];
  const value = innermost(first, (node) => (node.type === "assignment_expression" ? node.field("right") : undefined));
  const values = value.type === "object" ? value.operands.map((member) => member.field("value") ?? member) : [value];
  return values.filter((node) => node.type.endsWith("identifier"));
}

function isExportTarget(target: string): boolean {
  return /^(?:module\.)?exports\b/.test(target);
}

/** A declaration together with the `export` and `declare` before it. */
function statementOf(node: SyntaxNode): SyntaxNode {
  return innermost(node, (inner) => inner.within("export_statement", "ambient_declaration", "expression_statement"));
}

function isExported(statement: SyntaxNode, name: string | undefined): boolean {
  if (statement.type === "export_statement" || statement.type === "ambient_declaration") return true;
  const program = statement.within("program");
  return program !== undefined && name !== undefined && namesExportedBy(program).has(name);
}

export function statement(type: UnitType, stub = false): UnitRule {
  return (node) => {
    const whole = statementOf(node);
    const nameNode = node.field("name");
    const name = nameNode?.type === "string" ? titleOf(nameNode) : nameNode?.text.replaceAll(".", "::");
    return declared(node, type, isExported(whole, name), { node: whole, name, stub });
  };
}

function propertyName(key: SyntaxNode): string {
  return key.type === "string" ? titleOf(key) : key.text;
}

function unwrapped(value: SyntaxNode): SyntaxNode {
  return innermost(value, (node) => (TRANSPARENT.includes(node.type) ? node.operands[0] : undefined));
}

/** The function or class that a value is, also behind wrappers such as `memo(forwardRef(() => …))`. */
function definitionIn(value: SyntaxNode | undefined, local: boolean): SyntaxNode | undefined {
  const inner = value && innermost(unwrapped(value), (node) => wrappedBy(node, local));
  return inner && (FUNCTION_VALUES.includes(inner.type) || inner.type === "class") ? inner : undefined;
}

function wrappedBy(call: SyntaxNode, local: boolean): SyntaxNode | undefined {
  if (call.type === "assignment_expression") return call.field("right");
  const callee = call.type === "call_expression" ? call.field("function") : undefined;
  if (!callee) return undefined;
  if (local ? !FUNCTION_WRAPPER.test(callee.text) : CONSUMING_METHOD.test(callee.field("property")?.text ?? "")) {
    return undefined;
  }
  const values = call.field("arguments")?.operands.map(unwrapped) ?? [];
  return (
    values.find((value) => FUNCTION_VALUES.includes(value.type)) ??
    values.find((value) => value.type === "call_expression")
  );
}

/** The type and body of a name that is given a value. */
function shapeOf(
  value: SyntaxNode | undefined,
  local: boolean,
  callable: UnitType,
  data: UnitType,
): Pick<Declared, "type" | "body"> {
  const definition = definitionIn(value, local);
  if (!definition) return { type: data, body: value };
  return { type: definition.type === "class" ? "class" : callable, body: definition.field("body") };
}

function isImport(value: SyntaxNode): boolean {
  return /^(?:require|await import)\(/.test(value.source.slice(value.start, value.start + 16));
}

function variable(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const nameNode = node.field("name");
  const value = node.field("value");
  if (nameNode?.type !== "identifier" || !node.parent || (value && isImport(value))) return undefined;
  const whole = statementOf(node.parent);
  const shape = shapeOf(value, local, "function", "constant");
  const inBlock =
    whole.parent?.type !== "program" && !whole.parent?.within("internal_module", "module", "ambient_declaration");
  if (shape.type === "constant" && (local || inBlock)) return undefined;
  const alone = node.parent.children.length <= 8 && node.parent.operands.length === 1;
  return { ...shape, nameNode, node: alone ? whole : node, exported: isExported(whole, nameNode.text) };
}

/** `exports.a = …`, `A.prototype.b = function …`, `this.c = () => …`. */
function assignment(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const whole = node.within("expression_statement");
  const target = node.field("left");
  const value = node.field("right");
  if (!whole || !target || !value) return undefined;
  const path = target.text.replace(/\s+/g, "");
  if (!/^[\p{L}\d_$#.]+$/u.test(path)) return undefined;
  const segments = path
    .replace(/^(?:module\.exports|exports|this|window|globalThis)(?:\.|$)/, "")
    .split(".")
    .filter((segment) => segment !== "prototype");
  const shape = shapeOf(value, local, segments.length > 1 ? "method" : "function", "constant");
  const name = segments.join("::") || (definitionIn(value, local)?.field("name")?.text ?? "default");
  const isExportedData =
    isExportTarget(path) && path !== "module.exports" && !local && value.type !== "identifier" && !isImport(value);
  if (shape.type === "constant" && !isExportedData) return undefined;
  const exported = isExportTarget(path) || isExported(whole, segments[0]);
  return { ...shape, name, nameNode: target, node: whole, exported };
}

function defaultExport(node: SyntaxNode): Declared | undefined {
  const value = node.field("value");
  const nameNode = node.child("default");
  if (!value || !nameNode || unwrapped(value).type === "identifier") return undefined;
  const shape = shapeOf(value, false, "function", "constant");
  if (shape.type === "constant" && unwrapped(value).type !== "object" && value.type !== "call_expression")
    return undefined;
  return {
    ...shape,
    name: definitionIn(value, false)?.field("name")?.text ?? "default",
    nameNode,
    node,
    exported: true,
  };
}

function isPublicMember(node: SyntaxNode, key: SyntaxNode): boolean {
  return key.type !== "private_property_identifier" && node.child("accessibility_modifier")?.text !== "private";
}

/** What holds an object literal, through any literals around it. */
function holderOf(object: SyntaxNode): SyntaxNode | undefined {
  return innermost(object, (node) => node.within(...TRANSPARENT, "pair", "object")).parent;
}

/** A literal's functions are units if it has a name or is returned. As an argument, only outside functions. */
function hasMemberUnits(object: SyntaxNode, scope: Enclosing): boolean {
  const holder = holderOf(object)?.type;
  if (holder === "arguments") return !scope.local && scope.type !== undefined;
  return [
    "variable_declarator",
    "assignment_expression",
    "export_statement",
    "return_statement",
    "arrow_function",
    "field_definition",
    "public_field_definition",
  ].includes(holder ?? "");
}

export function member(node: SyntaxNode, scope: Enclosing): Declared | undefined {
  const nameNode = node.field("name") ?? node.field("property") ?? node.field("key");
  if (!nameNode) return undefined;
  const shape = node.field("parameters")
    ? { type: "method" as const, body: node.field("body") }
    : shapeOf(node.field("value"), scope.local, "method", "field");
  const object = node.within("object");
  if (object && (shape.type === "field" || !hasMemberUnits(object, scope))) return undefined;
  return { ...shape, name: propertyName(nameNode), nameNode, node, exported: isPublicMember(node, nameNode) };
}

/** The name of an object literal that is no unit: a local variable, a nested literal or a prototype. */
function objectOwner(object: SyntaxNode): string | undefined {
  const holder = innermost(object, (node) => node.within(...TRANSPARENT)).parent;
  if (holder?.type === "pair") {
    const key = holder.field("key");
    return key && propertyName(key);
  }
  if (holder?.type === "variable_declarator") return holder.field("name")?.text.match(/^[\w$]+$/)?.[0];
  const target = holder?.type === "assignment_expression" ? holder.field("left")?.text : undefined;
  return target === undefined || isExportTarget(target) ? undefined : /([\w$]+?)(?:\.prototype)?$/.exec(target)?.[1];
}

/** `it("title", () => …)`, also behind `.only`, `.each(table)` and the like. */
function testCase(node: SyntaxNode): Declared | undefined {
  const values = node.field("arguments")?.operands ?? [];
  const [title] = values;
  const callback = values.findLast((value) => FUNCTION_VALUES.includes(value.type));
  if (!callback || (title?.type !== "string" && title?.type !== "template_string")) return undefined;
  const callee = node.field("function");
  if (!TEST_CALL.test((callee?.field("function") ?? callee)?.text ?? "")) return undefined;
  return {
    type: "function",
    name: titleOf(title),
    nameNode: title,
    node: statementOf(node),
    body: callback,
    exported: false,
  };
}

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
    return !value || (value.type === "string" && titleOf(value) === "") ? [] : [child];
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
  grammar,
  extensions: ["js", "jsx", "mjs", "cjs"],
  filenames: ["Jakefile"],
  interpreters: ["node", "nodejs"],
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
