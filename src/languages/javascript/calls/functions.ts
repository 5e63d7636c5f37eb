import { type Callable, type Rules, type Shape, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { FUNCTION_VALUES, unwrapped, WRAPPERS } from "../units.ts";
import { markHandedOver } from "./handed-over.ts";
import { NO_RECEIVER, type Receiver, type ScriptWalker } from "./walker.ts";

const IMPLICIT = /^(?:constructor|toString|toJSON|valueOf|then|next|handleEvent|\[.*)$/;
const SPECIAL_KEYS = new Map([
  ["constructor", t.CONSTRUCTOR],
  ["[Symbol.iterator]", t.ITERATE],
  ["[Symbol.asyncIterator]", t.ITERATE],
]);

/** The variable or property that a function or class is assigned to. */
function givenName(value: SyntaxNode): SyntaxNode | undefined {
  const holder = value.parent;
  if (holder && WRAPPERS.includes(holder.type)) return givenName(holder);
  if (value.role !== "value" && value.role !== "right") return undefined;
  return (
    holder?.child("default") ?? holder?.children.find(({ role }) => /^(?:name|property|key|left)$/.test(role ?? ""))
  );
}

export function typeParameters(walker: ScriptWalker, node: SyntaxNode): Term[] {
  const declarations = node.items("type_parameters");
  return declarations.map((declaration) => {
    const variable = walker.file.typeVariable(t.typeKey(declaration.fieldText("name")));
    const [constraint, fallback] = ["constraint", "value"].map((role) => declaration.field(role)?.operands[0]);
    variable.bound = t.first(walker.visit(constraint), walker.visit(fallback));
    return variable;
  });
}

/** Anything with parameters: a function, a method, a signature or a function type. */
export function walkFunction(walker: ScriptWalker, node: SyntaxNode, expected?: Term): Callable {
  const { file } = walker;
  const name = node.name;
  const body = node.field("body");
  const result = t.callable(file.unitAt(name) ?? (body && file.unitAt(givenName(node))));
  const keepsThis = node.type === "arrow_function" || !body;
  const receiver = walker.receivers.get(node) ?? (keepsThis ? {} : NO_RECEIVER);
  return file.inScope("function", () =>
    walker.inBody({ ...receiver, returned: [] }, () => {
      if (name && FUNCTION_VALUES.includes(node.type)) file.define(name.text, file.declared(givenName(node), result));
      result.variables.push(...typeParameters(walker, node));
      declareParameters(walker, node, result, expected);
      const declared = walker.optional(node, "return_type") ?? walker.optional(node, "type");
      const returnType = declared ?? (expected && t.call(expected));
      walker.body = { ...walker.body, returnType };
      if (body?.type === "statement_block") walker.visitParts(body);
      else walker.body.returned.push(walker.visit(body, returnType));
      result.returns = declared ?? inferredResult(node, walker.body.returned);
      return result;
    }),
  );
}

function inferredResult(node: SyntaxNode, returned: readonly Term[]): Term {
  if (node.child("*")) return t.container("list", t.UNKNOWN);
  const value = t.oneOf(returned);
  return node.child("async") ? t.container("promise", t.awaited(value)) : value;
}

function declareParameters(walker: ScriptWalker, node: SyntaxNode, result: Callable, expected: Term | undefined): void {
  let required = 0;
  let isVariadic = false;
  for (const declaration of node.field("parameters")?.operands ?? node.fields("parameter")) {
    const pattern = declaration.field("pattern") ?? declaration;
    walker.visitAll(declaration.fields("decorator"));
    const type = walker.optional(declaration, "type");
    if (pattern.type === "this") {
      walker.body = { ...walker.body, self: type ?? t.UNKNOWN };
      continue;
    }
    const fallback = declaration.field("value");
    const given = t.parameter(expected, result.parameters.length);
    const initial = fallback && t.like(walker.visit(fallback, type));
    const value = type ?? (initial ? t.first(given, initial) : given);
    walker.destructure(pattern, value, (name, part) => {
      walker.file.write(name.text, part);
      if (type) walker.file.scope.bind(name.text).type = part;
    });
    const isProperty = declaration.child("accessibility_modifier") ?? declaration.child("readonly");
    if (isProperty && walker.body.owner) t.put(walker.body.owner.members, pattern.text, value);
    isVariadic = pattern.type === "rest_pattern";
    result.parameters.push(type && isVariadic ? t.element(type) : (type ?? t.UNKNOWN));
    if (declaration.type === "required_parameter" && !fallback && !isVariadic) required++;
  }
  result.arity = [required, isVariadic ? Infinity : result.parameters.length];
}

/** Adds one member of a class, an interface, a type literal or an object literal. */
export function addMember(
  walker: ScriptWalker,
  owner: Shape,
  node: SyntaxNode,
  receiver: Receiver,
  expected?: Term,
): void {
  if (node.type === "call_signature" || node.type === "construct_signature") {
    t.put(owner.members, t.INVOKE, walkFunction(walker, node));
    return;
  }
  const name = node.name ?? node.field("property");
  if (node.type === "index_signature") {
    const clause = node.child("mapped_type_clause");
    if (clause) walker.file.typeVariable(t.typeKey(clause.fieldText("name")));
    walker.visit(clause?.field("type"));
    const type = walker.field(node, "type");
    t.put(owner.members, t.INDEX, t.callable(undefined, type));
    owner.bases.push(t.UNKNOWN);
  } else if (name) {
    const isStatic = node.children.some((child) => child.type.startsWith("static"));
    const own = isStatic ? { self: owner, owner, assigned: undefined } : receiver;
    const written = walker.walkKey(name);
    walker.visitAll(node.fields("decorator"));
    const isDecorated = node.field("decorator") !== undefined || node.previous?.type === "decorator";
    if (isDecorated || owner.abstract || IMPLICIT.test(written)) walker.file.markEntry(name);
    const value = memberValue(walker, node, own, expected && t.member(expected, written));
    if (isStatic && owner.statics) t.put(owner.statics, written, walker.file.declared(name, value));
    else walker.file.addMember(owner, SPECIAL_KEYS.get(written) ?? written, name, value);
  } else {
    walker.inBody({ self: owner }, () => walker.visit(node));
  }
}

function memberValue(walker: ScriptWalker, node: SyntaxNode, receiver: Receiver, expected: Term | undefined): Term {
  if (node.field("parameters")) {
    walker.receivers.set(node, receiver);
    const method = walkFunction(walker, node, expected);
    if (node.child("set")) return t.NOTHING;
    return node.child("get") ? t.like(method.returns) : method;
  }
  const initializer = node.field("value");
  return walker.inBody(receiver, () => {
    const type = walker.optional(node, "type");
    if (!initializer) return type ?? t.NOTHING;
    walker.receivers.set(unwrapped(initializer), receiver);
    const value = walker.visit(initializer, type);
    // A field that is initialized with another function may be reassigned.
    const held =
      FUNCTION_VALUES.includes(unwrapped(initializer).type) || node.child("readonly") ? value : t.like(value);
    return type ? t.typed(type, held) : held;
  });
}

function walkClass(walker: ScriptWalker, node: SyntaxNode): Term {
  const { file } = walker;
  const owner: Shape = { ...t.shape("class"), statics: new Map() };
  const name = node.name;
  const value = file.declared(name, owner);
  walker.visitAll(node.fields("decorator"));
  if (node.field("decorator") || node.parent?.field("decorator")) file.markEntry(name);
  if (name && node.type !== "class") for (const key of [name.text, t.typeKey(name.text)]) walker.define(key, value);
  walker.inBlock(() => {
    if (name && node.type === "class") for (const key of [name.text, t.typeKey(name.text)]) file.define(key, value);
    owner.variables.push(...typeParameters(walker, node));
    for (const clause of node.child("class_heritage")?.operands ?? []) owner.bases.push(...walkBases(walker, clause));
    const receiver: Receiver = { self: t.selfOf(owner), owner, assigned: [] };
    const members = node.items("body");
    for (const each of members) addMember(walker, owner, each, receiver);
    markHandedOver(file, node);
    const isSettled = (each: SyntaxNode): boolean => Boolean(each.field("type") ?? each.field("parameters"));
    const settled = new Set([...owner.members.keys()]);
    for (const each of members) if (!isSettled(each)) settled.delete((each.name ?? each.field("property"))?.text ?? "");
    for (const [key, assigned] of receiver.assigned ?? []) {
      // What a base class declares keeps its declared type.
      const value = owner.members.has(key) ? assigned : t.first(t.member(t.superOf(owner), key), assigned);
      if (!settled.has(key)) t.put(owner.members, key, value);
      if (assigned.op === "declared") t.put(owner.members, key, t.maybe(assigned));
    }
  });
  return value;
}

function walkBases(walker: ScriptWalker, clause: SyntaxNode): Term[] {
  if (clause.type === "implements_clause") return walker.operands(clause);
  const base = clause.type === "extends_clause" ? clause.field("value") : clause;
  return [t.instance(walker.visit(base), walker.visitAll(clause.items("type_arguments")))];
}

function declaration(walker: ScriptWalker, node: SyntaxNode): Term {
  const name = node.name;
  const value = walker.file.declared(name, walkFunction(walker, node));
  if (name) walker.define(name.text, value);
  return value;
}

export const FUNCTION_RULES: Rules<ScriptWalker> = {
  "function_declaration generator_function_declaration function_signature": declaration,
  "arrow_function function_expression generator_function function_type constructor_type": walkFunction,
  "class class_declaration abstract_class_declaration": walkClass,
  return_statement(walker, node): undefined {
    const [value] = node.operands;
    if (value) walker.body.returned.push(walker.visit(value, walker.body.returnType));
  },
};
