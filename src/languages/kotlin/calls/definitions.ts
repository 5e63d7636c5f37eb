import { type Callable, type Rules, Scope, type Shape, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { classKey, IMPLICIT, methodKey, VARIADIC_SPREAD } from "../../java/jvm.ts";
import {
  CLASS_BODIES,
  findClassBody,
  findDeclaredType,
  findName,
  findReceiverType,
  hasModifier,
  isType,
  operandAfter,
  plainName,
} from "../declarations.ts";
import { declareVariables, findVariables, walkArguments } from "./expressions.ts";
import { declareTypeParameters, findWords, typeNamed } from "./types.ts";
import { accessorKey, extensionKey, type KotlinWalker, memberKey, topLevelKey } from "./walker.ts";

const PLAIN_ANNOTATION = /^@(?:\w+:)?(?:Suppress|Deprecated|OptIn|Throws|Volatile|Synchronized|PublishedApi|Jvm\w+)\b/;
/** Such declarations are used by syntax or through another declaration. */
const IMPLICIT_MODIFIERS = ["operator", "override", "actual", "expect"];

/** A framework may use a declaration just because it is annotated. */
function visitModifiers(walker: KotlinWalker, node: SyntaxNode, name: SyntaxNode | undefined): void {
  const annotations = node.child("modifiers")?.operands.filter(({ type }) => type === "annotation") ?? [];
  walker.visitAll(annotations);
  // The parser is not shown the further annotations of some classes.
  const end = name && /^(?:class|object)_declaration$/.test(node.type) ? name.start : 0;
  const hidden = findWords(node.source, annotations.at(-1)?.end ?? end, end, /\b[A-Z]\w*/g);
  for (const word of hidden) typeNamed(walker, [word]);
  const isAnnotated = hidden.length > 0 || annotations.some(({ text }) => !PLAIN_ANNOTATION.test(text));
  const isImplicit = IMPLICIT.test(name?.text ?? "") || IMPLICIT_MODIFIERS.some((each) => hasModifier(node, each));
  if (isAnnotated) walker.file.markEntryAndOwners(walker.file.unitAt(name));
  if (isImplicit) walker.file.markEntry(name);
  if (hasModifier(node, "external") || annotations.some(({ text }) => /"unused"/i.test(text)))
    walker.file.markEntriesWithin(node);
}

/** The name that `@JvmName` gives a declaration in Java. `target` is the `get:` of `@get:JvmName`. */
export function findJavaName(annotations: string | undefined, target = ""): string | undefined {
  return new RegExp(String.raw`@${target}JvmName\((?:name = )?"([^"]+)"`).exec(annotations ?? "")?.[1];
}

/** Binds a key where the declaration stands: in a class, at the top of the file or in a function. */
function bind(walker: KotlinWalker, node: SyntaxNode, key: string, value: Term): void {
  const { file, owner, packageName } = walker;
  if (owner && node.within(...CLASS_BODIES, "class_parameters")) t.put(owner.members, key, value);
  else if (!node.within("source_file")) file.define(key, value);
  else if (hasModifier(node, "private")) file.define(topLevelKey(packageName, key), value);
  else file.publish(topLevelKey(packageName, key), value);
}

/** Adds a member that only Java uses, to the class or else to the file's facade. */
function bindForJava(walker: KotlinWalker, node: SyntaxNode, key: string, value: Term): void {
  if (node.within("source_file")) t.put(walker.facade.members, key, value);
  else if (walker.owner && node.within(...CLASS_BODIES, "class_parameters")) t.put(walker.owner.members, key, value);
}

function listAccesses({ arity: [fewest, most], parameters }: Callable): (number | "any")[] {
  return [
    "any",
    ...Array.from(
      { length: (most === Infinity ? parameters.length + VARIADIC_SPREAD : most) - fewest + 1 },
      (_, extra) => fewest + extra,
    ),
  ];
}

/** Declares the parameters in the current scope. A default value stands beside its parameter, or within it. */
function declareParameters(walker: KotlinWalker, list: SyntaxNode | undefined, result: Callable): void {
  let optional = 0;
  let isVariadic = false;
  for (const part of list?.operands ?? []) {
    if (!part.type.endsWith("parameter")) {
      walker.visit(part.type === "parameter_modifiers" ? part.child("annotation") : part, result.parameters.at(-1));
      if (part.type !== "parameter_modifiers") optional++;
      continue;
    }
    const isSpread =
      hasModifier(part, "vararg") ||
      /\bvararg\b/.test(part.previous?.type === "parameter_modifiers" ? part.previous.text : "");
    const type = walker.visit(findDeclaredType(part));
    const value = isSpread ? t.container("list", type) : type;
    walker.visit(operandAfter(part, "="), type);
    if (part.child("val") || part.child("var")) addProperty(walker, part, value);
    else walker.declare(findName(part), value);
    result.parameters.push(isSpread ? t.UNKNOWN : type);
    if (isSpread || part.child("=")) optional++;
    isVariadic ||= isSpread;
  }
  result.arity = [result.parameters.length - optional, isVariadic ? Infinity : result.parameters.length];
}

/** Walks a function or property with its type parameters and, for an extension, its receiver. */
function inDeclaration(walker: KotlinWalker, node: SyntaxNode, result: Callable, walk: () => void): void {
  walker.file.inScope("function", () => {
    result.variables.push(...declareTypeParameters(walker, node));
    const type = findReceiverType(node);
    if (type) result.receiver = walker.visit(type);
    walker.withReceivers(
      result.receiver ? [{ value: result.receiver, label: findName(node)?.text, isThis: true }] : [],
      walk,
    );
  });
}

function walkFunction(
  walker: KotlinWalker,
  node: SyntaxNode,
  declare: (result: Callable) => void,
  unit?: number,
): Callable {
  const result = t.callable(unit);
  const list = node.child("function_value_parameters");
  const outer = walker.file.scope;
  inDeclaration(walker, node, result, () => {
    declareParameters(walker, list, result);
    // A local function can call itself, so it is bound before its body is walked.
    const inner = walker.file.scope;
    walker.file.scope = outer;
    declare(result);
    walker.file.scope = inner;
    const written = node.operands.find((part) => isType(part) && part.start > (list?.start ?? 0));
    const type = written && walker.visit(written);
    walker.visit(node.child("constructor_delegation_call"));
    const body = node.child("function_body");
    const value = walker.visit(body ? body.operands[0] : node.child("block"), type);
    result.returns = type ?? (body?.child("=") ? value : t.PRIMITIVE);
  });
  return result;
}

function functionDeclaration(walker: KotlinWalker, node: SyntaxNode): undefined {
  const { file, owner } = walker;
  const nameNode = node.name;
  if (!nameNode) return;
  const name = plainName(nameNode);
  const javaName = findJavaName(node.child("modifiers")?.text) ?? name;
  visitModifiers(walker, node, nameNode);
  const declare = (result: Callable): void => {
    const { receiver, parameters, arity } = result;
    const value = file.declared(nameNode, result);
    for (const access of listAccesses(result))
      bind(walker, node, (receiver ? extensionKey : memberKey)(name, access), value);
    if (receiver || javaName !== name || node.within("source_file")) {
      // Java passes the receiver as the first argument.
      const forJava: Callable = receiver
        ? {
            ...result,
            parameters: [receiver, ...parameters],
            arity: [arity[0] + 1, arity[1] + 1],
            returns: t.call(result),
          }
        : result;
      for (const access of listAccesses(forJava))
        bindForJava(walker, node, methodKey(javaName, access), file.declared(nameNode, forJava));
    }
    if (!owner || !node.within(...CLASS_BODIES)) return;
    if (hasModifier(node, "override"))
      file.addOverride(owner, (receiver ? extensionKey : memberKey)(name, parameters.length), nameNode);
    const isOnlyMethod = node.parent?.parent?.child("fun") && !node.child("function_body");
    if (isOnlyMethod) t.put(owner.members, t.INVOKE, { ...result, unit: undefined });
    if (name === "invoke") t.put(owner.members, t.INVOKE, value);
  };
  walkFunction(walker, node, declare, file.unitAt(nameNode));
}

function addProperty(walker: KotlinWalker, node: SyntaxNode, type: Term, receiver?: Term): void {
  const { file, owner } = walker;
  const nameNode = findName(node);
  if (!nameNode) return;
  const name = plainName(nameNode);
  const accessor = file.declared(nameNode, { ...t.callable(file.unitAt(nameNode), type), receiver });
  visitModifiers(walker, node, nameNode);
  // A data class compares, prints and copies its properties.
  if (hasModifier(node.parent?.parent?.parent ?? node, "data") && node.type === "class_parameter")
    file.markEntry(nameNode);
  if (receiver) bind(walker, node, extensionKey(name, "get"), accessor);
  else bind(walker, node, t.fieldKey(name), file.declared(nameNode, type));
  if (node.within("source_file") && !receiver)
    bindForJava(walker, node, t.fieldKey(name), file.declared(nameNode, type));
  for (const access of node.child("var") ? (["get", "set"] as const) : (["get"] as const)) {
    const method = t.nameOfKey(accessorKey(name, access));
    const renamed =
      findJavaName(node.child("modifiers")?.text, `${access}:`) ??
      findJavaName(node.child(`${access}ter`)?.child("modifiers")?.text);
    const count = Number(access === "set") + Number(receiver !== undefined);
    for (const each of [count, "any"] as const) bindForJava(walker, node, methodKey(renamed ?? method, each), accessor);
  }
  if (!owner || !hasModifier(node, "override")) return;
  file.addOverride(owner, t.fieldKey(name), nameNode);
  file.addOverride(owner, accessorKey(name, "get"), nameNode);
}

function propertyDeclaration(walker: KotlinWalker, node: SyntaxNode): undefined {
  const isLocal = !node.within(...CLASS_BODIES, "source_file");
  const written = findDeclaredType(node);
  const initialize = (type?: Term): Term => {
    const delegate = node.child("property_delegate")?.operands[0];
    if (!delegate) return walker.visit(operandAfter(node, "="), type);
    const value = walker.visit(delegate);
    return /^lazy\b/.test(delegate.text) ? value : t.UNKNOWN;
  };
  if (isLocal) {
    walker.visit(node.child("modifiers"));
    declareVariables(
      walker,
      findVariables(node),
      initialize(written && walker.file.withoutUses(() => walker.visit(written))),
    );
    return;
  }
  const getter = t.callable();
  inDeclaration(walker, node, getter, () => {
    const type = written && walker.visit(written);
    const values = [getter.receiver ? initialize(type) : walker.inInitializer(() => initialize(type))];
    for (const accessor of node.operands.filter((part) => part.type === "getter" || part.type === "setter")) {
      walker.inBlock(() => {
        walker.file.write(t.fieldKey("field"), type ?? t.UNKNOWN);
        walker.declare(accessor.child("identifier"), type ?? t.UNKNOWN);
        values.push(walker.visit(accessor.child("function_body")?.operands[0], type));
      });
    }
    getter.returns = type ?? t.first(...values);
  });
  addProperty(walker, node, getter.returns, getter.receiver);
}

/** Walks the supertypes and members of a class, an object or an enum entry. */
function walkClass(walker: KotlinWalker, owner: Shape, node: SyntaxNode): Shape {
  const { file } = walker;
  const name = findName(node);
  const self = { value: t.selfOf(owner), label: name?.text, isThis: true };
  const receivers = owner.statics ? [self, { value: owner, isThis: false }] : [self];
  walker.inBlock(() => {
    owner.variables.push(...declareTypeParameters(walker, node));
    // A supertype cannot be looked for among the types that it passes down.
    const supertypes = node
      .child("delegation_specifiers")
      ?.operands.map(({ text }) => t.typeKey(/\w+/.exec(text)?.[0] ?? ""));
    file.scope.fallback = (key) =>
      key.startsWith(t.typeKey("")) && !supertypes?.includes(key) ? t.ownMember(owner, key) : undefined;
    const initializers = new Scope("block", file.scope);
    const inClass = (walk: () => void): void =>
      walker.with("owner", owner, () =>
        walker.with("initializers", initializers, () => walker.withReceivers(receivers, walk)),
      );
    const primary = node.child("primary_constructor");
    const signature = t.callable(file.unitAt(name));
    inClass(() => walker.inInitializer(() => declareParameters(walker, primary?.child("class_parameters"), signature)));
    if (primary) t.put(owner.members, t.CONSTRUCTOR, file.declared(name, signature));
    // The arguments of a supertype cannot use the members of the class.
    walker.with("initializers", initializers, () =>
      walker.withReceivers(receivers.slice(1), () => walker.inInitializer(() => walkSupertypes(walker, owner, node))),
    );
    inClass(() => walker.visitParts(findClassBody(node)));
  });
  return owner;
}

function walkSupertypes(walker: KotlinWalker, owner: Shape, node: SyntaxNode): void {
  owner.bases.push(...walker.operands(node.child("delegation_specifiers")));
}

/** Makes a type known by its name. */
function bindType(walker: KotlinWalker, node: SyntaxNode, name: string, value: Term): void {
  const { file, owner } = walker;
  file.define(t.typeKey(name), value);
  if (node.within("source_file")) file.publish(classKey(walker.qualify(name)), value);
  if (!owner || !node.within(...CLASS_BODIES)) return;
  for (const table of [owner.members, owner.statics]) if (table) t.put(table, t.typeKey(name), value);
}

function classDeclaration(walker: KotlinWalker, node: SyntaxNode): undefined {
  const name = node.name;
  if (!name) return;
  // An object has no instance but itself, so its name gives every member.
  const isObject = node.type === "object_declaration";
  const owner: Shape = isObject ? t.shape("class") : { ...t.shape("class"), statics: new Map() };
  if (isObject) t.put(owner.members, t.fieldKey("INSTANCE"), walker.file.declared(name, t.instance(owner)));
  bindType(walker, node, plainName(name), walker.file.declared(name, owner));
  visitModifiers(walker, node, name);
  walkClass(walker, owner, node);
}

/** The members of a companion are found through its class too. */
function companion(walker: KotlinWalker, node: SyntaxNode): undefined {
  const own = t.shape("class");
  const statics = walker.owner?.statics;
  bindType(walker, node, node.name?.text ?? "Companion", own);
  walkClass(walker, own, node);
  if (statics) for (const [key, value] of own.members) for (const each of value.of) t.put(statics, key, each);
}

function callConstructor(walker: KotlinWalker, of: Term, written: SyntaxNode, node: SyntaxNode, text?: string): void {
  const callee = t.member(of, t.CONSTRUCTOR);
  const site = walker.file.call(callee, written, text);
  site.values = walkArguments(walker, callee, node.child("value_arguments")?.operands ?? []);
}

export const DEFINITION_RULES: Rules<KotlinWalker> = {
  "class_declaration object_declaration": classDeclaration,
  companion_object: companion,
  object_literal: (walker, node) => t.instance(walkClass(walker, t.shape("class"), node)),
  function_declaration: functionDeclaration,
  anonymous_function: (walker, node) => walkFunction(walker, node, () => {}),
  property_declaration: propertyDeclaration,
  anonymous_initializer: (walker, node) => walker.inInitializer(() => walker.visitParts(node)),
  secondary_constructor(walker, node): undefined {
    const { file, owner } = walker;
    const name = node.child("constructor");
    visitModifiers(walker, node, name);
    walkFunction(
      walker,
      node,
      (result) => owner && t.put(owner.members, t.CONSTRUCTOR, file.declared(name, result)),
      file.unitAt(name),
    );
  },
  constructor_delegation_call(walker, node): undefined {
    const [keyword] = node.children;
    if (keyword && walker.owner)
      callConstructor(walker, (keyword.text === "this" ? t.selfOf : t.superOf)(walker.owner), keyword, node);
  },
  enum_entry(walker, node): undefined {
    const { file, owner } = walker;
    const name = findName(node);
    if (!owner?.statics || !name) return;
    // `entries` and `valueOf` reach an entry without naming it.
    file.markEntry(name);
    t.put(owner.statics, t.fieldKey(plainName(name)), file.declared(name, t.instance(owner)));
    callConstructor(walker, t.selfOf(owner), name, node, "");
    walkClass(walker, { ...t.shape("class"), bases: [t.instance(owner)] }, node);
  },
  type_alias(walker, node): undefined {
    const name = findName(node);
    const type = walker.inBlock(() => {
      const variables = declareTypeParameters(walker, node);
      return t.alias(walker.visit(operandAfter(node, "=")), variables);
    });
    visitModifiers(walker, node, name);
    if (name) bindType(walker, node, plainName(name), walker.file.declared(name, type));
  },
};
