import { posix } from "node:path";
import { memoize } from "../../support/lazy.ts";
import type { Callable, Dialect, Extraction, Rule, Shape, SyntaxNode, Term } from "../dialect.ts";
import { block, byWord, finalValue, firstOperand, recipe, skip, t, variable, Walker } from "../dialect.ts";
import { clues } from "./clues.ts";
import { importNamed, listImports, locate, nameKey, packagePrefix, readManifest } from "./imports.ts";

const ENTRY = /^(?:init$|_$|Test|Benchmark|Example|Fuzz)/;
/** Comments that hand a function to the linker or to C, or say that it is unused on purpose. */
const KEPT_BY_COMMENT =
  /^\/\/\s*(?:go:(?:linkname|wasmexport)|export |nolint\b(?!:)|nolint:.*\b(?:unused|deadcode)|lint:ignore U1000)/;
/** Encoders read exported fields by reflection, `_` is padding, and `noCopy` is there for `go vet`. */
const KEPT_FIELD = /^(?:[A-Z]|_$|noCopy$)/;
/** The key of all the fields of a struct, which a literal without keys sets. */
const ALL_FIELDS = "(fields)";
const PREDECLARED = new Set(
  `any append bool byte cap clear close comparable complex complex128 complex64 copy delete error float32 float64 imag int
  int16 int32 int64 int8 len make max min new panic print println real recover rune string uint uint16 uint32 uint64
  uint8 uintptr _`.split(/\s+/),
);

class GoWalker extends Walker {
  /** By the name of the type that they belong to. */
  readonly methods = new Map<string, Shape>();
  readonly dotImports: Term[] = [];
  /** The imports that give their package no name. */
  readonly plainImports: string[] = [];
  /** The names before a dot. */
  readonly qualifiers = new Set<string>();

  constructor(
    file: Extraction,
    /** The prefix of the keys that this package publishes. */
    readonly prefix: string,
  ) {
    super(file, RULES);
  }

  declare(name: SyntaxNode, value: Term, from: number): void {
    const { file } = this;
    if (ENTRY.test(name.text) && file.scope === file.fileScope) file.markEntry(name);
    if (file.scope === file.fileScope || file.unitAt(name) !== undefined)
      file.define(name.text, file.declared(name, value));
    else file.write(name.text, value, from);
  }

  /** `a, b := …`, with one value for each name or one for all. */
  declareAll(names: readonly SyntaxNode[], list: SyntaxNode | undefined, from: number, type?: Term): undefined {
    const sources = list?.operands ?? [];
    const values = this.visitAll(sources);
    const isSpread = names.length > 1 && sources.length === 1 && sources[0]?.type === "call_expression";
    for (const [index, name] of names.entries()) {
      const value = type ?? (isSpread ? t.element(values[0] ?? t.UNKNOWN, index) : values[index]) ?? t.UNKNOWN;
      this.declare(name, value.op === "function" ? value : t.like(value), from);
    }
  }

  methodsKey(type: string): string {
    return `${this.prefix}methods ${type}`;
  }
}

function typeParameters(walker: GoWalker, node: SyntaxNode): Term[] {
  return node
    .items("type_parameters")
    .flatMap((declaration) =>
      declaration
        .fields("name")
        .map((name) =>
          Object.assign(walker.file.typeVariable(name.text), { bound: walker.field(declaration, "type") }),
        ),
    );
}

/** Binds the names in a list of parameters or results, and returns their types. */
function parameters(walker: GoWalker, list: SyntaxNode | undefined): Term[] {
  if (list && list.type !== "parameter_list") return [walker.visit(list)];
  return (list?.operands ?? []).flatMap((declaration) => {
    const written = walker.field(declaration, "type");
    const type = declaration.type.startsWith("variadic") ? t.container("list", written) : written;
    const names = declaration.fields("name");
    for (const name of names) walker.file.write(name.text, type, list?.end);
    return names.length > 0 ? names.map(() => type) : type;
  });
}

function walkFunction(walker: GoWalker, node: SyntaxNode): Callable {
  const holder = node.within("expression_list")?.parent;
  const name = node.name ?? holder?.name ?? holder?.field("left");
  const result = t.callable(walker.file.unitAt(name));
  return walker.file.inScope("function", () => {
    result.variables.push(...typeParameters(walker, node));
    // A method's receiver does not count as a use of its type.
    walker.file.withoutUses(() => parameters(walker, node.field("receiver")));
    result.parameters.push(...parameters(walker, node.field("parameters")));
    const results = parameters(walker, node.field("result"));
    result.returns = results.length > 1 ? t.container("tuple", ...results) : (results[0] ?? t.NOTHING);
    walker.field(node, "body");
    return result;
  });
}

function method(walker: GoWalker, node: SyntaxNode): undefined {
  const name = node.name;
  const type = /(\w+)(?:\[.*\])?\s*,?\s*\)$/su.exec(node.fieldText("receiver"))?.[1] ?? "";
  const block = walker.methods.get(type) ?? t.shape("class");
  walker.methods.set(type, block);
  // An exported method may implement an interface of a dependency.
  if (name && /^[A-Z]/.test(name.text)) walker.file.markEntry(name);
  if (name) t.put(block.members, name.text, walker.file.declared(name, walkFunction(walker, node)));
}

function addMembers(walker: GoWalker, owner: Shape, type: SyntaxNode): Shape {
  owner.abstract = type.type === "interface_type";
  for (const part of (type.child("field_declaration_list") ?? type).operands) {
    const value = part.type === "method_elem" ? walkFunction(walker, part) : walker.visit(part.field("type") ?? part);
    const names = part.fields("name");
    for (const name of names) {
      t.put(owner.members, name.text, walker.file.declared(name, value));
      if (!owner.abstract) t.put(owner.members, ALL_FIELDS, walker.file.declared(name, t.NOTHING));
      if (KEPT_FIELD.test(name.text) || part.field("tag")) walker.file.markEntry(name);
    }
    // A type may have an unexported method only to satisfy this interface.
    if (part.type === "method_elem" && part.name && !/^[A-Z]/.test(part.name.text)) {
      walker.file.markEntry(part.name);
      walker.file.use(t.unbound(part.name.text), part.name);
    }
    if (names.length > 0) continue;
    owner.bases.push(value);
    t.put(owner.members, /(\w+)(?:\[.*)?$/s.exec(part.fieldText("type"))?.[1] ?? "", value);
  }
  return owner;
}

function typeSpec(walker: GoWalker, node: SyntaxNode): undefined {
  const [name, type] = [node.name, node.field("type")];
  if (!name || !type) return;
  const owner: Shape = { ...t.shape("class"), extensions: walker.methodsKey(name.text) };
  const value = walker.inBlock(() => {
    owner.variables.push(...typeParameters(walker, node));
    if (node.type === "type_alias") return t.alias(walker.visit(type), owner.variables);
    if (type.type === "struct_type" || type.type === "interface_type") return addMembers(walker, owner, type);
    const underlying = walker.visit(type);
    if (underlying.op === "function") t.put(owner.members, t.INVOKE, underlying);
    if (underlying.op === "container") owner.bases.push(underlying);
    return owner;
  });
  walker.declare(name, value, 0);
}

function importSpec(walker: GoWalker, node: SyntaxNode): undefined {
  const path = node.field("path")?.text.slice(1, -1) ?? "";
  const name = node.name?.text;
  if (name === ".") walker.dotImports.push(t.moduleOf(path));
  else if (name) walker.file.write(name, t.moduleOf(path));
  else walker.plainImports.push(path);
}

/**
 * What a name means if the file does not declare it. A package is usually named after its folder. Every import must be
 * used, so one whose folder's name never stands before a dot has another name, which only its own files tell.
 */
function packageScope({ prefix, dotImports, plainImports, qualifiers }: GoWalker): (name: string) => Term {
  const misnamed = plainImports.filter((path) => {
    const folder = posix.basename(path);
    return !qualifiers.has(folder) || /^v\d+$/.test(folder);
  });
  return memoize((name: string) => {
    const byFolder = plainImports.find((path) => posix.basename(path) === name && !misnamed.includes(path));
    const imported = byFolder ?? (qualifiers.has(name) && misnamed.length > 0 && importNamed(name, misnamed));
    return t.first(
      t.published(prefix + name),
      ...dotImports.map((module) => t.member(module, name)),
      ...(imported ? [t.moduleOf(imported)] : []),
      PREDECLARED.has(name) ? t.external(name) : t.unbound(name),
    );
  });
}

function selector(walker: GoWalker, node: SyntaxNode): Term {
  const operand = node.field("operand");
  if (operand?.type === "identifier") walker.qualifiers.add(operand.text);
  return walker.file.member(walker.visit(operand), node.field("field"));
}

function comment({ file }: GoWalker, node: SyntaxNode): undefined {
  if (!KEPT_BY_COMMENT.test(node.text)) return;
  const isTrailing = node.previous !== undefined && !node.source.slice(node.previous.end, node.start).includes("\n");
  const subject = isTrailing ? node.previous : node.parent?.operands.find(({ start }) => start > node.start);
  if (subject) file.markEntriesWithin(subject);
}

function invocation(walker: GoWalker, node: SyntaxNode): Term | undefined {
  const written = node.field("function");
  if (!written) return undefined;
  const callee = walker.visit(written);
  if (callee.op !== "function") walker.file.call(callee, written);
  const given = node.items("arguments");
  const [subject = t.UNKNOWN, ...rest] = walker.visitAll(given);
  const types = walker.visitAll(node.items("type_arguments"));
  if (written.text !== "new" && written.text !== "make") return t.call(callee, [subject, ...rest], types);
  return /^(?:identifier|selector_expression)$/.test(given[0]?.type ?? "") ? t.instance(subject) : subject;
}

function literal(walker: GoWalker, node: SyntaxNode, type: Term = t.UNKNOWN): Term {
  const isPositional = type.op !== "container" && node.operands[0]?.type === "literal_element";
  if (isPositional) walker.file.use(t.ownMember(type, ALL_FIELDS), node);
  // A literal within a list or a map may leave out its type.
  const items = type.op === "container" ? type.items : [t.element(type)];
  for (const part of node.operands) {
    const key = part.items("key")[0];
    // A key is a field name in a struct literal, and a value in a map literal.
    const field = key?.type === "identifier" && type.op !== "container" && t.member(type, key.text);
    if (field) walker.file.use(t.first(field, walker.file.lookUp(key.text, key.start), field), key);
    else walker.visit(key, items.at(-2));
    walker.visit((part.field("value") ?? part).operands[0], items.at(-1));
  }
  return type;
}

function typeSwitch(walker: GoWalker, node: SyntaxNode): undefined {
  walker.field(node, "initializer");
  const value = walker.field(node, "value");
  for (const branch of node.operands.filter(({ type }) => type.endsWith("_case"))) {
    walker.inBlock(() => {
      const types = walker.visitAll(branch.fields("type"));
      walker.file.write(node.field("alias")?.text ?? "_", (types.length === 1 && types[0]) || value);
      walker.visitAll(branch.operands.filter(({ role }) => role !== "type"));
    });
  }
}

const RULES = byWord<Rule<GoWalker>>({
  "package_clause label_name": skip,
  import_spec: importSpec,
  function_declaration(walker, node): undefined {
    const name = node.name;
    if (name) walker.declare(name, walkFunction(walker, node), 0);
  },
  "func_literal function_type": walkFunction,
  method_declaration: method,
  "type_spec type_alias": typeSpec,
  const_declaration(walker, node): undefined {
    // Deleting one of the constants that `iota` numbers would change the others.
    if (/\biota\b/.test(node.text)) walker.file.markEntriesWithin(node);
    walker.visitParts(node);
  },
  "var_spec const_spec": (walker, node) =>
    walker.declareAll(node.fields("name"), node.field("value"), node.end, walker.optional(node, "type")),
  short_var_declaration: (walker, node) => walker.declareAll(node.items("left"), node.field("right"), node.end),
  "range_clause receive_statement"(walker, node): undefined {
    const source = walker.field(node, "right");
    const values = node.type === "range_clause" ? [t.UNKNOWN, t.element(source)] : [source];
    for (const [index, name] of node.field("left")?.operands.entries() ?? [])
      walker.file.write(name.text, values[index] ?? t.UNKNOWN, node.end);
  },
  "block if_statement for_statement expression_switch_statement expression_case default_case communication_case": block,
  type_switch_statement: (walker, node) => walker.inBlock(() => typeSwitch(walker, node)),
  identifier: variable,
  selector_expression: selector,
  comment,
  call_expression(walker, node) {
    // `t.Run("title", …)` is a unit.
    walker.file.markEntry(node.items("arguments")[0]);
    return invocation(walker, node);
  },
  composite_literal: (walker, node) => walker.field(node, "body", walker.field(node, "type")),
  literal_value: literal,
  unary_expression(walker, node) {
    const value = walker.field(node, "operand");
    return node.child("<-") ? t.element(value) : value;
  },
  index_expression: (walker, node) => t.element(walker.operands(node)[0] ?? t.UNKNOWN),
  "parenthesized_expression slice_expression pointer_type parenthesized_type type_elem type_constraint type_conversion_expression":
    firstOperand,
  type_assertion_expression: (walker, node) => walker.operands(node)[1],
  "interpreted_string_literal raw_string_literal int_literal": () => t.PRIMITIVE,
  type_identifier: (walker, node) => t.instance(walker.file.name(node)),
  qualified_type({ file, qualifiers }, node) {
    const qualifier = node.fieldText("package");
    qualifiers.add(qualifier);
    return t.instance(file.member(file.lookUp(qualifier, node.start), node.name));
  },
  generic_type(walker, node) {
    const type = walker.field(node, "type");
    return type.op === "instance" ? t.instance(type.of, walker.visitAll(node.items("type_arguments"))) : type;
  },
  "slice_type array_type implicit_length_array_type channel_type": (walker, node) =>
    t.container("list", walker.operands(node).at(-1) ?? t.UNKNOWN),
  map_type: (walker, node) => t.container("map", ...walker.operands(node)),
  "struct_type interface_type": (walker, node) => addMembers(walker, t.shape("object"), node),
});

export const dialect: Dialect = {
  family: "go",
  hoisted: false,
  library: {
    ...recipe.NO_LIBRARY,
    types: byWord({ any: recipe.anything }),
    functions: byWord({ append: recipe.same }),
  },
  clues,
  listImports,
  locate,
  readManifest,
  extract(root, file) {
    const packageName = root.child("package_clause")?.operands[0]?.text ?? "";
    const isTestPackage = packageName.endsWith("_test");
    const walker = new GoWalker(file, packagePrefix(posix.dirname(file.path) + (isTestPackage ? "_test" : "")));
    walker.visitParts(root);
    for (const [name, binding] of file.fileScope.bindings)
      if (binding.defined) file.publish(walker.prefix + name, finalValue(binding));
    for (const [type, block] of walker.methods) file.publish(walker.methodsKey(type), block);
    for (const key of ["", nameKey(packageName)]) file.publish(walker.prefix + key, t.NOTHING);
    file.fileScope.fallback = packageScope(walker);
  },
};
