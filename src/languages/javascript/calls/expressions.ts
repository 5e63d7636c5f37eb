import { firstOperand, operatorOf, type Rules, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { narrowByTest } from "../../narrowing.ts";
import { unwrapped } from "../units.ts";
import { addMember } from "./functions.ts";
import { loadByPattern, loadModule, useImportedType } from "./modules.ts";
import { type ScriptWalker, unquoted } from "./walker.ts";

const PATTERN_LOADERS = new Set(["import.meta.glob", "import.meta.globEager", "require.context"]);

/** Records a call of what the node names, and returns the callee. */
function walkCallee(walker: ScriptWalker, written: SyntaxNode): Term {
  const node = unwrapped(written);
  if (node !== written)
    for (let outer = node.parent; outer && outer !== written.parent; outer = outer.parent)
      walker.visit(outer.operands[1]);
  const value = walker.visit(node);
  const callee = node.type === "super" ? t.member(value, t.CONSTRUCTOR) : value;
  if (callee.op !== "function") walker.file.call(callee, node);
  return callee;
}

function isPlainString(node: SyntaxNode): boolean {
  return node.type === "string" || (node.type === "template_string" && !node.child("template_substitution"));
}

function identifier({ file, namespaces }: ScriptWalker, node: SyntaxNode): Term {
  const value = file.name(node);
  // Code that is handed a whole module may use any of its exports.
  const isHandedOver = (): boolean =>
    node.role !== "object" && node.role !== "module" && node.parent?.name?.type !== "object_pattern";
  if (namespaces.size > 0 && namespaces.has(node.text) && isHandedOver()) file.use(t.anyMember(value), node);
  return value;
}

function subscript(walker: ScriptWalker, node: SyntaxNode): Term {
  const [of, index] = [walker.field(node, "object"), node.field("index")];
  if (index && isPlainString(index)) return walker.file.member(of, index, unquoted(index));
  walker.visit(index);
  if (index?.type === "number") return t.element(of, Number(index.text));
  // A function is picked by a computed name, as in `handlers[kind]()` or `this["on" + kind]()`.
  const mayBeCalled =
    node.role === "function" || node.role === "value" || walker.namespaces.has(node.fieldText("object"));
  if (index && mayBeCalled) walker.file.use(t.anyMember(of, /^["'`](\w*)/.exec(index.text)?.[1]), index);
  return t.element(of);
}

function invocation(walker: ScriptWalker, node: SyntaxNode): Term {
  const written = node.field("function") ?? node.field("constructor");
  const list = node.field("arguments");
  const given = list?.type === "arguments" ? list.operands : list ? [list] : [];
  const [source] = given;
  if (!written) return t.UNKNOWN;
  const isLoad = written.type === "import" || (written.type === "identifier" && written.text === "require");
  if (isLoad && source && isPlainString(source)) return loadModule(walker, node, source);
  if (source && (isLoad || (written.end - written.start < 24 && PATTERN_LOADERS.has(written.text))))
    loadByPattern(walker, node, source);
  // A test is a unit that its title names.
  if (source?.type.endsWith("string")) walker.file.markEntry(source);
  // The grammar reads `await f<T>()` as a call of `await f`.
  const isAwaited = written.type === "await_expression";
  const callee = walkCallee(walker, (isAwaited && written.operands[0]) || written);
  const types = walker.visitAll(node.items("type_arguments"));
  const values = given.map((value, index) => walker.visit(value, t.parameter(callee, index, given.length)));
  return isAwaited ? t.awaited(t.call(callee, values, types)) : t.call(callee, values, types);
}

function objectLiteral(walker: ScriptWalker, node: SyntaxNode, expected: Term | undefined): Term {
  const owner = t.shape("object");
  const receiver = { self: owner, owner: undefined, assigned: undefined };
  for (const part of node.operands) {
    const [name, value] = [part.field("key"), part.field("value")];
    // Code that receives the object may call any of its functions.
    walker.file.markEntry(name ?? part.name);
    if (name && value) {
      const key = walker.walkKey(name);
      if (unwrapped(value).type !== "arrow_function") walker.receivers.set(unwrapped(value), receiver);
      t.put(owner.members, key, walker.file.declared(name, walker.visit(value, expected && t.member(expected, key))));
    } else if (part.type === "shorthand_property_identifier") {
      t.put(owner.members, part.text, identifier(walker, part));
    } else if (part.type === "spread_element") {
      owner.bases.unshift(walker.visit(part.operands[0]));
    } else {
      addMember(walker, owner, part, receiver, expected);
    }
  }
  return owner;
}

/** `(a || b)()` certainly calls both. If the result is stored, both calls are only possible. */
function choice(node: SyntaxNode, ...values: Term[]): Term {
  return node.within("parenthesized_expression")?.role === "function"
    ? t.either(...values)
    : t.like(t.either(...values));
}

function binary(walker: ScriptWalker, node: SyntaxNode, expected: Term | undefined): Term {
  const operator = operatorOf(node);
  const subject = node.field("left");
  const [left, right] = [walker.visit(subject), walker.field(node, "right", expected)];
  if (operator === "instanceof" && subject) narrowByTest(walker.file, node, subject, left, t.instance(right));
  if (operator === "&&") return right;
  return operator === "||" || operator === "??" ? choice(node, left, right) : t.PRIMITIVE;
}

function cast(walker: ScriptWalker, value: SyntaxNode | undefined, written: SyntaxNode | undefined): Term {
  const type = written && walker.visit(written);
  return type ? t.typed(type, walker.visit(value, type)) : walker.visit(value);
}

function markup(walker: ScriptWalker, node: SyntaxNode): undefined {
  const name = node.name;
  const isComponent = name !== undefined && (name.type !== "identifier" || !/^[a-z]/.test(name.text));
  const props = isComponent ? t.parameter(walkCallee(walker, name), 0) : undefined;
  for (const attribute of node.fields("attribute")) {
    const [key, value] = attribute.operands;
    if (attribute.type === "jsx_attribute") walker.visit(value, props && key && t.member(props, key.text));
    else walker.visit(attribute);
  }
}

export const EXPRESSION_RULES: Rules<ScriptWalker> = {
  identifier,
  this: (walker, node) => walker.file.narrowed(node) ?? walker.body.self,
  super: ({ body }) => body.owner && t.superOf(body.owner),
  "string number true false regex": () => t.PRIMITIVE,
  "null undefined jsx_closing_element": () => t.NOTHING,
  "template_string unary_expression update_expression template_literal_type": (walker, node) =>
    walker.visitParts(node) ?? t.PRIMITIVE,
  "member_expression nested_identifier"(walker, node) {
    const imported = useImportedType(walker, node);
    if (imported) return imported;
    const value = walker.file.member(walker.field(node, "object"), node.field("property"));
    return walker.file.narrowed(node) ?? value;
  },
  subscript_expression: subscript,
  "call_expression new_expression": invocation,
  decorator(walker, { operands: [value] }) {
    return value && value.type !== "call_expression" ? walkCallee(walker, value) : walker.visit(value);
  },
  object: objectLiteral,
  array: (walker, node, expected) =>
    t.listOf(node.operands.map((each) => walker.visit(each, expected && t.element(expected)))),
  spread_element: (walker, node) => t.iterated(walker.visit(node.operands[0])),
  await_expression: (walker, node) => t.awaited(walker.visit(node.operands[0])),
  binary_expression: binary,
  ternary_expression(walker, node, expected) {
    walker.field(node, "condition");
    return choice(node, walker.field(node, "consequence", expected), walker.field(node, "alternative", expected));
  },
  "parenthesized_expression non_null_expression jsx_expression": (walker, node, expected) =>
    walker.visit(node.operands[0], expected),
  sequence_expression: (walker, node) => walker.operands(node).at(-1),
  instantiation_expression: firstOperand,
  as_expression: (walker, { operands: [value, type] }) => cast(walker, value, type),
  type_assertion: (walker, { operands: [types, value] }) => cast(walker, value, types?.operands[0]),
  satisfies_expression: (walker, { operands: [value, type] }) => walker.visit(value, walker.visit(type)),
  "jsx_opening_element jsx_self_closing_element": markup,
};
