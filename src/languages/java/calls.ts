import type { Callable, Dialect, Extraction, Rule, Shape, SyntaxNode, Term } from "../dialect.ts";
import { block, byWord, firstOperand, recipe, skip, t, Walker } from "../dialect.ts";
import {
  allowsUnused,
  isHandedToFramework,
  isMarkedAsOverride,
  listAccessors,
  takesArgumentsFromNamesake,
} from "./annotations.ts";
import { clues } from "./clues.ts";
import { classKey, IMPLICIT, methodKey, qualifiedClass, VARIADIC_SPREAD } from "./jvm.ts";

class JavaWalker extends Walker {
  owner: Shape | undefined;
  /** What each wildcard import gives for a key. */
  readonly wildcards: ((key: string) => Term | undefined)[] = [];

  constructor(
    file: Extraction,
    readonly packageName: string,
  ) {
    super(file, RULES);
  }

  /** Binds a local variable or parameter to its type. */
  declare(name: SyntaxNode | undefined, type: Term): undefined {
    if (name) this.file.write(t.fieldKey(name.text), type, name.end);
  }

  /** Undefined for `var`. */
  type(node: SyntaxNode | undefined): Term | undefined {
    return node && node.text !== "var" ? this.visit(node) : undefined;
  }
}

function importDeclaration(walker: JavaWalker, node: SyntaxNode): undefined {
  if (/^import\s+module\s/.test(node.text)) return;
  const path = node.operands[0]?.text ?? "";
  const name = path.slice(path.lastIndexOf(".") + 1);
  if (node.child("static")) {
    const isWildcard = node.child("asterisk") !== undefined;
    const owner = qualifiedClass(isWildcard ? path : path.slice(0, -name.length - 1));
    // An external class appears to have every member, so its wildcard is ignored here.
    if (isWildcard)
      walker.wildcards.push((key) => t.member(owner.op === "first" ? (owner.of[0] ?? owner) : owner, key));
    else walker.wildcards.unshift((key) => (t.nameOfKey(key) === name ? t.member(owner, key) : undefined));
  } else if (node.child("asterisk")) {
    walker.wildcards.push((key) =>
      key.startsWith(t.typeKey("")) ? t.published(classKey(`${path}.${t.nameOfKey(key)}`)) : undefined,
    );
  } else {
    walker.file.define(t.typeKey(name), qualifiedClass(path));
  }
}

function typeParameters(walker: JavaWalker, node: SyntaxNode): Term[] {
  return node.items("type_parameters").map((declaration) => {
    const variable = walker.file.typeVariable(t.typeKey(declaration.child("type_identifier")?.text ?? ""));
    variable.bound = walker.visitAll(declaration.child("type_bound")?.operands)[0] ?? t.UNKNOWN;
    return variable;
  });
}

function visitModifiers(walker: JavaWalker, node: SyntaxNode, name: SyntaxNode | undefined): void {
  const { file, owner } = walker;
  walker.visitAll(node.child("modifiers")?.operands);
  if (file.unitAt(name) === undefined) return;
  if (IMPLICIT.test(name?.text ?? "") || isMarkedAsOverride(node)) file.markEntry(name);
  if (isHandedToFramework(node)) file.markEntryAndOwners(file.unitAt(name));
  if (allowsUnused(node)) file.markEntriesWithin(node);
  if (name && owner && takesArgumentsFromNamesake(node)) file.member(t.selfOf(owner), name, methodKey(name.text, 0));
}

/** A call of a generated accessor is a use of the field. */
function addField({ file }: JavaWalker, owner: Shape, node: SyntaxNode, name: SyntaxNode, type: Term): void {
  t.put(owner.members, t.fieldKey(name.text), file.declared(name, type));
  for (const accessor of listAccessors(node, name.text)) {
    const value = file.declared(name, t.callable(undefined, accessor.isSetter ? t.selfOf(owner) : type));
    for (const count of [Number(accessor.isSetter), "any"] as const)
      t.put(owner.members, methodKey(accessor.name, count), value);
  }
}

function walkBody(walker: JavaWalker, owner: Shape, body: SyntaxNode | undefined): Shape {
  walker.inBlock(() => {
    walker.file.scope.fallback = (key) => t.member(t.selfOf(owner), key);
    walker.with("owner", owner, () => walker.visitParts(body));
  });
  return owner;
}

/** A constructor that calls no other starts with `super()`, as does the default one. */
function callsSuperImplicitly(members: readonly SyntaxNode[]): boolean {
  const constructors = members.filter(({ type }) => type === "constructor_declaration");
  return constructors.length === 0 || constructors.some(({ text }) => !/\b(?:super|this)\s*\(/.test(text));
}

function classDeclaration(walker: JavaWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const name = node.name;
  if (!name) return;
  const owner = t.shape("class");
  const value = file.declared(name, owner);
  file.define(t.typeKey(name.text), value);
  if (node.within("program")) file.publish(classKey(walker.packageName + name.text), value);
  else if (walker.owner) t.put(walker.owner.members, t.typeKey(name.text), value);
  visitModifiers(walker, node, name);
  walker.inBlock(() => {
    owner.variables.push(...typeParameters(walker, node));
    for (const clause of [node.field("superclass"), node.field("interfaces"), node.child("extends_interfaces")]) {
      owner.bases.push(...walker.visitAll((clause?.child("type_list") ?? clause)?.operands));
    }
    const superclass = node.field("superclass");
    if (superclass && callsSuperImplicitly(node.items("body")))
      file.call(t.like(t.ownMember(t.superOf(owner), t.CONSTRUCTOR)), superclass, "").values = [];
    for (const component of node.items("parameters")) {
      const [key, type] = [component.fieldText("name"), walker.field(component, "type")];
      t.put(owner.members, t.fieldKey(key), type);
      t.put(owner.members, methodKey(key, 0), t.callable(undefined, type));
    }
    walkBody(walker, owner, node.field("body"));
  });
}

function walkFunction(walker: JavaWalker, node: SyntaxNode, expected?: Term): Callable {
  const result = t.callable(walker.file.unitAt(node.name));
  const list = node.field("parameters");
  const declarations = list?.type === "identifier" ? [list] : (list?.operands ?? []);
  return walker.file.inScope("function", () => {
    result.variables.push(...typeParameters(walker, node));
    for (const [index, declaration] of declarations.entries()) {
      const spread = declaration.child("variable_declarator");
      const written = spread
        ? declaration.operands.find(({ type }) => type !== "modifiers")
        : declaration.field("type");
      const type = walker.type(written) ?? t.parameter(expected, index);
      walker.visit(declaration.child("modifiers"));
      walker.declare((spread ?? declaration).name ?? declaration, spread ? t.container("list", type) : type);
      result.parameters.push(spread ? t.UNKNOWN : type);
    }
    const count = declarations.length;
    result.arity = list?.child("spread_parameter") ? [count - 1, Infinity] : [count, count];
    const declared = walker.type(node.field("type"));
    walker.visit(node.child("throws"));
    const value = walker.field(node, "body");
    result.returns = declared ?? value;
    return result;
  });
}

function methodDeclaration(walker: JavaWalker, node: SyntaxNode): undefined {
  const { file, owner } = walker;
  const name = node.name;
  visitModifiers(walker, node, name);
  const method = walkFunction(walker, node);
  if (!owner || !name) return;
  const value = file.declared(name, method);
  if (node.type.includes("constructor")) {
    // A constructor without parameters often exists only to forbid instances.
    if (method.parameters.length === 0) file.markEntry(name);
    t.put(owner.members, t.CONSTRUCTOR, value);
    return;
  }
  const [fewest, most] = method.arity;
  t.put(owner.members, methodKey(name.text, "any"), value);
  for (let count = fewest; count <= Math.min(most, fewest + VARIADIC_SPREAD); count++)
    t.put(owner.members, methodKey(name.text, count), value);
  file.addOverride(owner, methodKey(name.text, method.parameters.length), name);
  // A lambda of this interface takes its parameter types from this method.
  if (!node.field("body") && node.within("interface_body"))
    t.put(owner.members, t.INVOKE, { ...method, unit: undefined });
}

function variables(walker: JavaWalker, node: SyntaxNode): undefined {
  const type = walker.type(node.field("type"));
  for (const declarator of node.fields("declarator")) {
    const name = declarator.name;
    visitModifiers(walker, node, name);
    const value = walker.field(declarator, "value", type);
    if (node.type === "local_variable_declaration") walker.declare(name, type ?? value);
    else if (walker.owner && name) addField(walker, walker.owner, node, name, type ?? value);
  }
}

function callWith(walker: JavaWalker, callee: Term, written: SyntaxNode, node: SyntaxNode, text?: string): Term[] {
  const site = walker.file.call(callee, written, text);
  const given = node.items("arguments");
  site.values = given.map((value, index) => walker.visit(value, t.parameter(callee, index, given.length)));
  return [...site.values];
}

function invocation(walker: JavaWalker, node: SyntaxNode): Term | undefined {
  const [object, name] = [node.field("object"), node.name];
  if (!name) return undefined;
  // After other statements, a call of another constructor is parsed as that of a method.
  if (walker.owner && (name.text === "this" || name.text === "super")) {
    const of = name.text === "this" ? t.selfOf(walker.owner) : t.superOf(walker.owner);
    return void callWith(walker, t.member(of, t.CONSTRUCTOR), name, node);
  }
  const key = methodKey(name.text, node.field("arguments")?.operands.length ?? 0);
  const callee = object ? walker.file.member(walker.visit(object), name, key) : walker.file.name(name, key);
  return t.call(callee, callWith(walker, callee, name, node, node.source.slice(node.start, name.end)));
}

function creation(walker: JavaWalker, node: SyntaxNode): Term | undefined {
  const written = node.field("type");
  if (!written) return undefined;
  if (node.operands[0] !== written) walker.visit(node.operands[0]);
  const types = walker.visitAll(written.child("type_arguments")?.operands);
  const named = typeNamed(walker, written.type === "generic_type" ? written.operands[0] : written);
  callWith(walker, named, written, node, written.text.split("<")[0]);
  const body = node.child("class_body");
  return body
    ? t.instance(walkBody(walker, { ...t.shape("class"), bases: [t.instance(named, types)] }, body))
    : t.instance(named, types);
}

function typeNamed(walker: JavaWalker, node: SyntaxNode | undefined): Term {
  if (!node) return t.UNKNOWN;
  const [outer, name] = [node.operands[0], node.operands.at(-1)];
  if (!outer || !name) return walker.file.name(node, t.typeKey(node.text));
  if (/^[a-z]/.test(node.text)) return walker.file.use(qualifiedClass(node.text), name);
  return walker.file.member(typeNamed(walker, outer), name, t.typeKey(name.text));
}

/** Syntax cannot tell a class from a variable, but convention mostly can. A capitalized name may still be a field's. */
function useValue(file: Extraction, name: SyntaxNode, find: (key: string) => Term): Term {
  const field = find(t.fieldKey(name.text));
  if (!/^[A-Z]/.test(name.text)) return file.use(field, name);
  const type = find(t.typeKey(name.text));
  return file.use(/[a-z]/.test(name.text) ? t.either(type, t.first(field, t.NOTHING)) : t.first(field, type), name);
}

function builtIn(name: string): Term {
  return t.instance(t.external(name));
}

const RULES = byWord<Rule<JavaWalker>>({
  "package_declaration module_declaration break_statement continue_statement": skip,
  import_declaration: importDeclaration,
  "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration":
    classDeclaration,
  "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration":
    methodDeclaration,
  lambda_expression: walkFunction,
  "field_declaration constant_declaration local_variable_declaration": variables,
  enum_constant(walker, node) {
    const { owner, file } = walker;
    const name = node.name;
    if (!owner || !name) return undefined;
    t.put(owner.members, t.fieldKey(name.text), file.declared(name, t.instance(owner)));
    callWith(walker, t.member(t.selfOf(owner), t.CONSTRUCTOR), name, node, "");
    return walkBody(walker, { ...t.shape("class"), bases: [t.instance(owner)] }, node.field("body"));
  },
  "block constructor_body for_statement catch_clause try_with_resources_statement switch_block": block,
  enhanced_for_statement: (walker, node) =>
    walker.inBlock(() => {
      const items = t.iterated(walker.field(node, "value"));
      walker.declare(node.name, walker.type(node.field("type")) ?? items);
      return walker.field(node, "body");
    }),
  "resource catch_formal_parameter type_pattern"(walker, node) {
    const type = walker.type(node.field("type") ?? node.child("catch_type")?.operands[0] ?? node.operands[0]);
    const value = walker.field(node, "value");
    return walker.declare(node.name ?? node.child("identifier"), type ?? value);
  },
  instanceof_expression(walker, node) {
    walker.visitAll([node.field("left"), node.field("pattern")].filter((part) => part !== undefined));
    return walker.declare(node.name, walker.field(node, "right"));
  },
  method_invocation: invocation,
  object_creation_expression: creation,
  explicit_constructor_invocation(walker, node): undefined {
    const keyword = node.field("constructor");
    if (keyword) callWith(walker, t.member(walker.visit(keyword), t.CONSTRUCTOR), keyword, node);
  },
  method_reference(walker, node) {
    const [of, ...rest] = node.operands;
    const keyword = node.child("new");
    if (keyword) return walker.file.use(t.ownMember(walker.visit(of), t.CONSTRUCTOR), keyword);
    const name = rest.at(-1);
    return walker.file.member(walker.visit(of), name, methodKey(name?.text ?? "", "any"));
  },
  identifier: ({ file }, node) =>
    /^[A-Z]/.test(node.text)
      ? useValue(file, node, (key) => file.lookUp(key, node.start))
      : file.name(node, t.fieldKey(node.text)),
  field_access(walker, node) {
    const [of, name] = [walker.field(node, "object"), node.field("field")];
    if (name?.type === "this") return t.instance(of);
    return name && useValue(walker.file, name, (key) => t.member(of, key));
  },
  element_value_pair: (walker, node) => walker.field(node, "value"),
  this: ({ owner }) => owner && t.selfOf(owner),
  super: ({ owner }) => owner && t.superOf(owner),
  "parenthesized_expression cast_expression": firstOperand,
  ternary_expression: (walker, node) => t.either(...walker.operands(node).slice(1)),
  array_access: (walker, node) => t.element(walker.operands(node)[0] ?? t.UNKNOWN),
  string_literal: () => builtIn("String"),
  decimal_integer_literal: (_, { text }) => builtIn(/l$/i.test(text) ? "long" : "int"),
  "true false": () => builtIn("boolean"),
  class_literal: (walker, node) => walker.visitParts(node) ?? builtIn("Class"),
  "null_literal void_type": () => t.NOTHING,
  "integral_type floating_point_type boolean_type": (_, { text }) => builtIn(text),
  character_literal: () => t.PRIMITIVE,
  "type_identifier scoped_type_identifier": (walker, node) => t.instance(typeNamed(walker, node)),
  generic_type: (walker, { operands: [name, types] }) => t.instance(typeNamed(walker, name), walker.operands(types)),
  "wildcard annotated_type": (walker, node) => walker.visit(node.operands.at(-1)),
  array_type: (walker, node) => t.container("list", walker.field(node, "element")),
});

export const dialect: Dialect = {
  family: "java",
  hoisted: false,
  library: {
    types: byWord({
      "List ArrayList LinkedList Set HashSet Collection Iterable Iterator Queue Deque Stream Optional Supplier":
        recipe.holding("list"),
      "Map HashMap LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap": recipe.holding("map"),
      Object: recipe.anything,
    }),
    functions: byWord({ requireNonNull: recipe.same }),
    methods: byWord({
      "get next peek poll pop orElse orElseThrow getOrDefault computeIfAbsent": recipe.item,
      "stream iterator filter sorted findFirst": recipe.same,
      map: recipe.mapped,
      values: recipe.values,
      keySet: recipe.keys,
    }),
    folds: /reduce/,
    factories: ["from"],
  },
  clues,
  extract(root, file) {
    const declared = root.child("package_declaration")?.operands.at(-1)?.text;
    const walker = new JavaWalker(file, declared ? `${declared}.` : "");
    // Methods outside any class make the file the body of an unnamed one.
    if (root.child("method_declaration")) walkBody(walker, t.shape("class"), root);
    else walker.visitParts(root);
    file.fileScope.fallback = (key) => {
      const name = t.nameOfKey(key);
      const imported = walker.wildcards.flatMap((find) => find(key) ?? []);
      if (key !== t.typeKey(name)) return t.first(...imported, key === t.fieldKey(name) ? t.NOTHING : t.external(name));
      return t.first(t.published(classKey(walker.packageName + name)), ...imported, t.external(name));
    };
  },
};
