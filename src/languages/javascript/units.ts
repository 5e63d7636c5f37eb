import { declared, innermost, readTitle, testUnit } from "../common.ts";
import type { Declared, Enclosing, SyntaxNode, UnitRule, UnitType } from "../language.ts";

export const FUNCTION_VALUES = ["arrow_function", "function_expression", "generator_function"];
/** Nodes that change only the type of the value within them, or nothing. */
export const WRAPPERS = ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];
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
  const names = exportedNames.get(program) ?? new Set(program.children.flatMap(listExports).map((name) => name.text));
  exportedNames.set(program, names);
  return names;
}

function listExports(statement: SyntaxNode): SyntaxNode[] {
  const [first] = statement.operands;
  if (statement.type === "export_statement") {
    if (statement.field("source") || !first) return [];
    if (first.type === "export_clause") return first.operands.flatMap((specifier) => specifier.name ?? []);
    return first.type === "identifier" ? [first] : [];
  }
  if (first?.type !== "assignment_expression" || !isExportTarget(first.fieldText("left"))) return [];
  const value = innermost(first, (node) => (node.type === "assignment_expression" ? node.field("right") : undefined));
  const values = value.type === "object" ? value.operands.map((member) => member.field("value") ?? member) : [value];
  return values.filter((node) => node.type.endsWith("identifier"));
}

function isExportTarget(target: string): boolean {
  return /^(?:module\.)?exports\b/.test(target);
}

/** A declaration together with the `export` and `declare` before it. */
function wholeStatement(node: SyntaxNode): SyntaxNode {
  return innermost(node, (inner) => inner.within("export_statement", "ambient_declaration", "expression_statement"));
}

function isExported(statement: SyntaxNode, name: string | undefined): boolean {
  if (statement.type === "export_statement" || statement.type === "ambient_declaration") return true;
  const program = statement.within("program");
  return program !== undefined && name !== undefined && namesExportedBy(program).has(name);
}

export function statement(type: UnitType, stub = false): UnitRule {
  return (node) => {
    const whole = wholeStatement(node);
    const nameNode = node.name;
    const name = nameNode?.type === "string" ? readTitle(nameNode) : nameNode?.text.replaceAll(".", "::");
    return declared(node, type, isExported(whole, name), { node: whole, name, stub });
  };
}

function propertyName(key: SyntaxNode): string {
  return key.type === "string" ? readTitle(key) : key.text;
}

export function unwrapped(value: SyntaxNode): SyntaxNode {
  return innermost(value, (node) => (WRAPPERS.includes(node.type) ? node.operands[0] : undefined));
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
  if (local ? !FUNCTION_WRAPPER.test(callee.text) : CONSUMING_METHOD.test(callee.fieldText("property"))) {
    return undefined;
  }
  const values = call.field("arguments")?.operands.map(unwrapped) ?? [];
  return (
    values.find((value) => FUNCTION_VALUES.includes(value.type)) ??
    values.find((value) => value.type === "call_expression")
  );
}

/** The type and body of a name that is given a value. */
function classify(
  value: SyntaxNode | undefined,
  local: boolean,
  callable: UnitType,
  data: UnitType,
): Pick<Declared, "type" | "body"> {
  const definition = definitionIn(value, local);
  if (!definition) return { type: data, body: value };
  return { type: definition.type === "class" ? "class" : callable, body: definition.field("body") };
}

export function isImport(value: SyntaxNode): boolean {
  return /^(?:require|await import)\(/.test(value.source.slice(value.start, value.start + 16));
}

export function variable(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const nameNode = node.name;
  const value = node.field("value");
  if (nameNode?.type !== "identifier" || !node.parent || (value && isImport(value))) return undefined;
  const whole = wholeStatement(node.parent);
  const shape = classify(value, local, "function", "constant");
  const inBlock =
    whole.parent?.type !== "program" && !whole.parent?.within("internal_module", "module", "ambient_declaration");
  if (shape.type === "constant" && (local || inBlock)) return undefined;
  const alone = node.parent.children.length <= 8 && node.parent.operands.length === 1;
  return { ...shape, nameNode, node: alone ? whole : node, exported: isExported(whole, nameNode.text) };
}

/** `exports.a = …`, `A.prototype.b = function …`, `this.c = () => …`. */
export function assignment(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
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
  const shape = classify(value, local, segments.length > 1 ? "method" : "function", "constant");
  const name = segments.join("::") || (definitionIn(value, local)?.name?.text ?? "default");
  const isExportedData =
    isExportTarget(path) && path !== "module.exports" && !local && value.type !== "identifier" && !isImport(value);
  if (shape.type === "constant" && !isExportedData) return undefined;
  const exported = isExportTarget(path) || isExported(whole, segments[0]);
  return { ...shape, name, nameNode: target, node: whole, exported };
}

export function defaultExport(node: SyntaxNode): Declared | undefined {
  const value = node.field("value");
  const nameNode = node.child("default");
  if (!value || !nameNode || unwrapped(value).type === "identifier") return undefined;
  const shape = classify(value, false, "function", "constant");
  if (shape.type === "constant" && unwrapped(value).type !== "object" && value.type !== "call_expression")
    return undefined;
  return {
    ...shape,
    name: definitionIn(value, false)?.name?.text ?? "default",
    nameNode,
    node,
    exported: true,
  };
}

function isPublicMember(node: SyntaxNode, key: SyntaxNode): boolean {
  return key.type !== "private_property_identifier" && node.child("accessibility_modifier")?.text !== "private";
}

/** What holds an object literal, through any literals around it. */
function findHolder(object: SyntaxNode): SyntaxNode | undefined {
  return innermost(object, (node) => node.within(...WRAPPERS, "pair", "object")).parent;
}

/** A literal's functions are units if it has a name or is returned. As an argument, only outside functions. */
function hasMemberUnits(object: SyntaxNode, scope: Enclosing): boolean {
  const holder = findHolder(object)?.type;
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
  const nameNode = node.name ?? node.field("property") ?? node.field("key");
  if (!nameNode) return undefined;
  const shape = node.field("parameters")
    ? { type: "method" as const, body: node.field("body") }
    : classify(node.field("value"), scope.local, "method", "field");
  const object = node.within("object");
  if (object && (shape.type === "field" || !hasMemberUnits(object, scope))) return undefined;
  return { ...shape, name: propertyName(nameNode), nameNode, node, exported: isPublicMember(node, nameNode) };
}

/** The name of an object literal that is not a unit: a local variable, a nested literal or a prototype. */
export function objectOwner(object: SyntaxNode): string | undefined {
  const holder = innermost(object, (node) => node.within(...WRAPPERS)).parent;
  if (holder?.type === "pair") {
    const key = holder.field("key");
    return key && propertyName(key);
  }
  if (holder?.type === "variable_declarator") return holder.name?.text.match(/^[\w$]+$/)?.[0];
  const target = holder?.type === "assignment_expression" ? holder.field("left")?.text : undefined;
  return target === undefined || isExportTarget(target) ? undefined : /([\w$]+?)(?:\.prototype)?$/.exec(target)?.[1];
}

/** `it("title", () => …)`, also behind `.only`, `.each(table)` and the like. */
export function testCase(node: SyntaxNode): Declared | undefined {
  const values = node.items("arguments");
  const [title] = values;
  const callback = values.findLast((value) => FUNCTION_VALUES.includes(value.type));
  if (!callback || (title?.type !== "string" && title?.type !== "template_string")) return undefined;
  const callee = node.field("function");
  if (!TEST_CALL.test((callee?.field("function") ?? callee)?.text ?? "")) return undefined;
  return testUnit(wholeStatement(node), title, callback);
}
