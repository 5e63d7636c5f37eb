import { posix } from "node:path";
import type { Dialect, Location } from "../../syntax/facts/dialect.ts";
import type { Extraction } from "../../syntax/facts/extraction.ts";
import type { FactSource } from "../../syntax/facts/index.ts";
import { anything, NO_LIBRARY, same } from "../../syntax/facts/library.ts";
import { finalValue } from "../../syntax/facts/scope.ts";
import type { Callable, Shape, Term } from "../../syntax/facts/terms.ts";
import * as t from "../../syntax/facts/terms.ts";
import { byWord, type Rule, Walker } from "../../syntax/facts/walker.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import { packageKey } from "../packages.ts";

const ENTRY = /^(?:init$|_$|Test|Benchmark|Example|Fuzz)/;

class GoWalker extends Walker {
  protected readonly rules = RULES;
  /** By the name of the type that they belong to. */
  readonly methods = new Map<string, Shape>();
  readonly dotImports: Term[] = [];

  constructor(
    file: Extraction,
    /** Of the keys that this file's package publishes. */
    readonly prefix: string,
  ) {
    super(file);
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

  extensionsOf(type: string): string {
    return `${this.prefix}methods ${type}`;
  }
}

function prefixOf(folder: string): string {
  return `package ${folder} `;
}

function typeParameters(walker: GoWalker, node: SyntaxNode): Term[] {
  return (node.field("type_parameters")?.operands ?? []).flatMap((declaration) =>
    declaration
      .fields("name")
      .map((name) =>
        Object.assign(walker.file.typeVariable(name.text), { bound: walker.visit(declaration.field("type")) }),
      ),
  );
}

/** Binds the names in a list of parameters or results, and returns their types. */
function parameters(walker: GoWalker, list: SyntaxNode | undefined): Term[] {
  if (list && list.type !== "parameter_list") return [walker.visit(list)];
  return (list?.operands ?? []).flatMap((declaration) => {
    const written = walker.visit(declaration.field("type"));
    const type = declaration.type.startsWith("variadic") ? t.container("list", written) : written;
    const names = declaration.fields("name");
    for (const name of names) walker.file.write(name.text, type, list?.end);
    return names.length > 0 ? names.map(() => type) : type;
  });
}

function functionOf(walker: GoWalker, node: SyntaxNode): Callable {
  const holder = node.within("expression_list")?.parent;
  const name = node.field("name") ?? holder?.field("name") ?? holder?.field("left");
  const result = t.callable(walker.file.unitAt(name));
  return walker.file.inScope("function", () => {
    result.variables.push(...typeParameters(walker, node));
    // To be a method of a type is not to use it.
    walker.file.quietly(() => parameters(walker, node.field("receiver")));
    result.parameters.push(...parameters(walker, node.field("parameters")));
    const results = parameters(walker, node.field("result"));
    result.returns = results.length > 1 ? t.container("tuple", ...results) : (results[0] ?? t.NOTHING);
    walker.visit(node.field("body"));
    return result;
  });
}

function method(walker: GoWalker, node: SyntaxNode): undefined {
  const name = node.field("name");
  const type = /(\w+)(?:\[.*\])?\s*,?\s*\)$/su.exec(node.field("receiver")?.text ?? "")?.[1] ?? "";
  const block = walker.methods.get(type) ?? t.shape("class");
  walker.methods.set(type, block);
  // It may be there for an interface of a dependency.
  if (name && /^[A-Z]/.test(name.text)) walker.file.markEntry(name);
  if (name) t.put(block.members, name.text, walker.file.declared(name, functionOf(walker, node)));
}

function addMembers(walker: GoWalker, owner: Shape, type: SyntaxNode): Shape {
  owner.abstract = type.type === "interface_type";
  for (const part of (type.child("field_declaration_list") ?? type).operands) {
    const value = part.type === "method_elem" ? functionOf(walker, part) : walker.visit(part.field("type") ?? part);
    const names = part.fields("name");
    for (const name of names) t.put(owner.members, name.text, walker.file.declared(name, value));
    // An encoder reads the fields with a capital, whatever their struct is called.
    for (const name of names) if (/^[A-Z]/.test(name.text)) walker.file.markEntry(name);
    if (names.length > 0) continue;
    owner.bases.push(value);
    t.put(owner.members, /(\w+)(?:\[.*)?$/s.exec(part.field("type")?.text ?? "")?.[1] ?? "", value);
  }
  return owner;
}

function typeSpec(walker: GoWalker, node: SyntaxNode): undefined {
  const [name, type] = [node.field("name"), node.field("type")];
  if (!name || !type) return;
  const owner: Shape = { ...t.shape("class"), extensions: walker.extensionsOf(name.text) };
  const value = walker.file.inScope("block", () => {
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
  const name = node.field("name")?.text ?? posix.basename(path.replace(/[/.]v\d+$/, "")).replace(/^go-|-go$/, "");
  if (name === ".") walker.dotImports.push(t.moduleOf(path));
  else walker.file.write(name, t.moduleOf(path));
}

function invocation(walker: GoWalker, node: SyntaxNode): Term | undefined {
  const written = node.field("function");
  if (!written) return undefined;
  const callee = walker.visit(written);
  if (callee.op !== "function") walker.file.call(callee, written);
  const given = node.field("arguments")?.operands ?? [];
  const [subject = t.UNKNOWN, ...rest] = walker.visitAll(given);
  const types = walker.visitAll(node.field("type_arguments")?.operands);
  if (written.text !== "new" && written.text !== "make") return t.call(callee, [subject, ...rest], types);
  return /^(?:identifier|selector_expression)$/.test(given[0]?.type ?? "") ? t.instance(subject) : subject;
}

function literal(walker: GoWalker, node: SyntaxNode, type: Term = t.UNKNOWN): Term {
  for (const part of node.operands) {
    const key = part.field("key")?.operands[0];
    // A name before a colon is a field in a struct, and a value in a map.
    const field = key?.type === "identifier" && type.op !== "container" && t.member(type, key.text);
    if (field) walker.file.use(t.first(field, walker.file.lookUp(key.text, key.start), field), key);
    else walker.visit(key);
    walker.visit((part.field("value") ?? part).operands[0], type.op === "container" ? type.items.at(-1) : undefined);
  }
  return type;
}

function typeSwitch(walker: GoWalker, node: SyntaxNode): undefined {
  walker.visit(node.field("initializer"));
  const value = walker.visit(node.field("value"));
  for (const branch of node.operands.filter(({ type }) => type.endsWith("_case"))) {
    walker.file.inScope("block", () => {
      const types = walker.visitAll(branch.fields("type"));
      walker.file.write(node.field("alias")?.text ?? "_", (types.length === 1 && types[0]) || value);
      walker.visitAll(branch.operands.filter(({ role }) => role !== "type"));
    });
  }
}

const RULES = byWord<Rule<GoWalker>>({
  "package_clause label_name": () => undefined,
  import_spec: importSpec,
  function_declaration(walker, node) {
    const name = node.field("name");
    if (name) walker.declare(name, functionOf(walker, node), 0);
    return undefined;
  },
  "func_literal function_type": functionOf,
  method_declaration: method,
  "type_spec type_alias": typeSpec,
  "var_spec const_spec": (walker, node) =>
    walker.declareAll(
      node.fields("name"),
      node.field("value"),
      node.end,
      node.field("type") && walker.visit(node.field("type")),
    ),
  short_var_declaration: (walker, node) =>
    walker.declareAll(node.field("left")?.operands ?? [], node.field("right"), node.end),
  "range_clause receive_statement"(walker, node) {
    const source = walker.visit(node.field("right"));
    const values = node.type === "range_clause" ? [t.UNKNOWN, t.element(source)] : [source];
    for (const [index, name] of node.field("left")?.operands.entries() ?? [])
      walker.file.write(name.text, values[index] ?? t.UNKNOWN, node.end);
    return undefined;
  },
  "block if_statement for_statement expression_switch_statement expression_case default_case communication_case": (
    walker,
    node,
  ) => walker.visitBlock(node),
  type_switch_statement: (walker, node) => walker.file.inScope("block", () => typeSwitch(walker, node)),
  identifier: (walker, node) => walker.file.name(node),
  selector_expression: (walker, node) => walker.file.member(walker.visit(node.field("operand")), node.field("field")),
  call_expression(walker, node) {
    // `t.Run("title", …)` is a unit.
    walker.file.markEntry(node.field("arguments")?.operands[0]);
    return invocation(walker, node);
  },
  composite_literal: (walker, node) => walker.visit(node.field("body"), walker.visit(node.field("type"))),
  literal_value: literal,
  unary_expression(walker, node) {
    const value = walker.visit(node.field("operand"));
    return node.child("<-") ? t.element(value) : value;
  },
  index_expression: (walker, node) => t.element(walker.visitAll(node.operands)[0] ?? t.UNKNOWN),
  "parenthesized_expression slice_expression pointer_type parenthesized_type type_elem type_constraint type_conversion_expression":
    (walker, node) => walker.visitAll(node.operands)[0],
  type_assertion_expression: (walker, node) => walker.visitAll(node.operands)[1],
  "interpreted_string_literal raw_string_literal int_literal": () => t.PRIMITIVE,
  type_identifier: (walker, node) => t.instance(walker.file.name(node)),
  qualified_type: (walker, node) =>
    t.instance(
      walker.file.member(walker.file.lookUp(node.field("package")?.text ?? "", node.start), node.field("name")),
    ),
  generic_type(walker, node) {
    const type = walker.visit(node.field("type"));
    return type.op === "instance" ? t.instance(type.of, walker.visitAll(node.field("type_arguments")?.operands)) : type;
  },
  "slice_type array_type implicit_length_array_type channel_type": (walker, node) =>
    t.container("list", walker.visitAll(node.operands).at(-1) ?? t.UNKNOWN),
  map_type: (walker, node) => t.container("map", ...walker.visitAll(node.operands)),
  "struct_type interface_type": (walker, node) => addMembers(walker, t.shape("object"), node),
});

/** By the longest module path, among the repository's `go.mod` files, that the import starts with. */
function locate(specifier: string, _: string, files: FactSource): Location {
  for (let module = specifier; module !== "." && module !== "/"; module = posix.dirname(module)) {
    const [manifest] = files.publishers(packageKey("go", module));
    if (manifest)
      return { prefix: prefixOf(posix.join(posix.dirname(manifest), `.${specifier.slice(module.length)}`)) };
  }
  // Only the standard library has no dot in its first name, and only a module can say what is its own.
  const isStandard = !/^[^/]*\./.test(specifier);
  return isStandard || files.has("go.mod") ? "external" : "unknown";
}

export const go: Dialect = {
  family: "go",
  hoisted: false,
  library: { ...NO_LIBRARY, types: byWord({ any: anything }), functions: byWord({ append: same }) },
  locate,
  extract(root, file) {
    const isTestPackage = root.child("package_clause")?.text.endsWith("_test");
    const walker = new GoWalker(file, prefixOf(posix.dirname(file.path) + (isTestPackage ? "_test" : "")));
    walker.visitParts(root);
    for (const [name, binding] of file.fileScope.bindings)
      if (binding.defined) file.publish(walker.prefix + name, finalValue(binding));
    for (const [type, block] of walker.methods) file.publish(walker.extensionsOf(type), block);
    file.fileScope.fallback = (name) =>
      t.first(
        t.published(walker.prefix + name),
        ...walker.dotImports.map((module) => t.member(module, name)),
        t.external(name),
      );
  },
};
