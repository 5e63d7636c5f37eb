import { posix } from "node:path";
import type { Callable, Rules, Shape, SyntaxNode, Term, Variable } from "../../dialect.ts";
import { t } from "../../dialect.ts";
import { parentKey, siblingKey, submoduleFolder } from "../imports.ts";
import { attributesAbove } from "../index.ts";
import { attribute, exposesFields, isHandedToMacro } from "./attributes.ts";
import { publishExtensions } from "./extensions.ts";
import type { Module, RustWalker } from "./walker.ts";

export function macroKey(name: string): string {
  return `macro ${name}`;
}

function valueKey(name: string): string {
  return name;
}

function implKey(type: string): string {
  return `impl ${type}`;
}

/** Binds an item in the module, or adds it to the enclosing `impl` or trait. */
function declare(
  walker: RustWalker,
  node: SyntaxNode,
  value: Term,
  ...keysOf: ((name: string) => string)[]
): undefined {
  const { file, owner } = walker;
  const name = node.name;
  if (!name) return;
  if (isHandedToMacro(node) || name.text === "_") file.markEntry(name);
  for (const keyOf of keysOf) {
    if (owner && node.parent?.within("impl_item", "trait_item")) file.addMember(owner, keyOf(name.text), name, value);
    else file.define(keyOf(name.text), file.declared(name, value));
  }
}

/** A value of a type that is known only by its traits. */
export function boundedBy(walker: RustWalker, bounds: readonly SyntaxNode[]): Term {
  const traits = walker.visitAll(bounds.filter(({ type }) => type !== "lifetime" && type !== "removed_trait_bound"));
  return traits.length > 1 ? { ...t.shape("object"), bases: traits } : (traits[0] ?? t.UNKNOWN);
}

function typeParameters(walker: RustWalker, node: SyntaxNode): Term[] {
  const declarations = node.field("type_parameters")?.operands.filter(({ type }) => type === "type_parameter") ?? [];
  const predicates = node.child("where_clause")?.operands ?? [];
  return declarations.map((declaration): Variable => {
    const name = declaration.fieldText("name");
    const variable = walker.file.typeVariable(t.typeKey(name));
    const clauses = [declaration, ...predicates.filter((predicate) => predicate.field("left")?.text === name)];
    variable.bound = boundedBy(
      walker,
      clauses.flatMap((clause) => clause.items("bounds")),
    );
    return variable;
  });
}

export function walkFunction(walker: RustWalker, node: SyntaxNode, expected?: Term): Callable {
  const { file, owner } = walker;
  const result = t.callable(file.unitAt(node.name));
  return file.inScope("function", () => {
    result.variables.push(...typeParameters(walker, node));
    for (const declaration of node.items("parameters")) {
      const pattern = declaration.field("pattern") ?? declaration;
      if (pattern.type.startsWith("self") || declaration.type === "attribute_item") continue;
      const written =
        declaration.type === "parameter" ? declaration.field("type") : node.type === "function_type" && declaration;
      const type = written ? walker.visit(written) : t.parameter(expected, result.parameters.length);
      if (node.type !== "function_type") walker.bind(pattern, type, declaration.end);
      result.parameters.push(type);
    }
    if (owner && node.type === "function_item") file.write("self", t.selfOf(owner));
    const declared = walker.optional(node, "return_type");
    const value = walker.field(node, "body");
    const returned = declared ?? (node.type === "closure_expression" ? value : t.NOTHING);
    result.returns = node.child("function_modifiers")?.child("async") ? t.container("promise", returned) : returned;
    return result;
  });
}

/** Adds the fields of a struct or variant, and returns the value that its bare name has. */
function addFields(walker: RustWalker, owner: Shape, body: SyntaxNode | undefined, made: Term): Term {
  walker.visitAll(body?.operands.filter(({ type }) => type === "attribute_item"));
  const types = walker.visitAll(body?.fields("type"));
  for (const [index, type] of types.entries()) t.put(owner.members, t.fieldKey(String(index)), type);
  for (const field of body?.operands.filter(({ type }) => type === "field_declaration") ?? []) {
    const name = field.name;
    if (isHandedToMacro(field)) walker.file.markEntry(name);
    t.put(owner.members, t.fieldKey(name?.text ?? ""), walker.file.declared(name, walker.field(field, "type")));
  }
  return body ? { ...t.callable(undefined, made), parameters: types } : made;
}

function dataType(walker: RustWalker, node: SyntaxNode): undefined {
  const owner: Shape = { ...t.shape("class"), extensions: implKey(node.fieldText("name")) };
  const body = node.field("body");
  if (body && exposesFields(node)) walker.file.markEntriesWithin(body);
  // `Default` is mostly derived, which leaves no `impl` to find.
  const derived = t.shape("object");
  t.put(derived.members, "default", t.callable(undefined, t.instance(owner)));
  owner.bases.push(derived);
  const value = walker.inBlock(() => {
    owner.variables.push(...typeParameters(walker, node));
    if (node.type !== "enum_item") return addFields(walker, owner, body, t.instance(owner));
    walker.visitAll(body?.operands.filter(({ type }) => type === "attribute_item"));
    for (const variant of body?.operands.filter(({ type }) => type === "enum_variant") ?? []) {
      const [name, fields] = [variant.fieldText("name"), { ...t.shape("class"), bases: [t.instance(owner)] }];
      walker.field(variant, "value");
      t.put(owner.members, name, addFields(walker, fields, variant.field("body"), t.instance(owner)));
      t.put(owner.members, t.typeKey(name), fields);
    }
    return undefined;
  });
  declare(walker, node, owner, t.typeKey);
  if (value) declare(walker, node, value, valueKey);
}

function walkItems(walker: RustWalker, owner: Shape, node: SyntaxNode): void {
  if (isHandedToMacro(node)) walker.file.markEntriesWithin(node);
  walker.with("owner", owner, () => walker.visitParts(node.field("body")));
}

function implementation(walker: RustWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  walker.inBlock(() => {
    typeParameters(walker, node);
    // An `impl` does not count as a use of its type.
    const type = file.withoutUses(() => walker.field(node, "type"));
    const block: Shape = { ...t.shape("class"), extends: type.op === "instance" ? type.of : t.UNKNOWN };
    if (type.op === "instance") block.variables.push(...type.types);
    if (node.field("trait")) block.bases.push(walker.field(node, "trait"));
    file.define(t.typeKey("Self"), t.alias(type));
    file.publish(implKey(/(\w+)\s*(?:<|$)/.exec(node.fieldText("type"))?.[1] ?? ""), block);
    walkItems(walker, block, node);
  });
}

function trait(walker: RustWalker, node: SyntaxNode): undefined {
  const owner = t.shape("class");
  walker.inBlock(() => {
    owner.variables.push(...typeParameters(walker, node));
    owner.bases.push(...walker.visitAll(node.field("bounds")?.operands.filter(({ type }) => type !== "lifetime")));
    walker.file.define(t.typeKey("Self"), t.alias(t.selfOf(owner)));
    walkItems(walker, owner, node);
  });
  publishExtensions(walker.file, node, owner);
  return declare(walker, node, owner, t.typeKey);
}

function modulePath(module: Module): string {
  return module.parent ? `${modulePath(module.parent)}${module.name}/` : "";
}

/** `mod name;`, whose file `#[path]` may name, perhaps for some platforms only. */
function moduleInFile({ file, module }: RustWalker, node: SyntaxNode): Term {
  const name = modulePath(module) + node.fieldText("name");
  const attributes = attributesAbove(node).filter((text) => text.startsWith("#"));
  const base = module.parent ? submoduleFolder(file.path) : posix.dirname(file.path);
  const paths = attributes
    .flatMap((text) => /\bpath\s*=\s*"([^"]+)"/.exec(text)?.[1] ?? [])
    .map((path) => posix.join(base, modulePath(module), path));
  for (const path of paths) file.publish(parentKey(path), t.NOTHING);
  file.publish(siblingKey(posix.join(file.path, "..", name)), t.NOTHING);
  const usual = attributes.some((text) => /^#\[\s*path\b/.test(text)) ? [] : [`mod ${name}`];
  return t.either(...[...paths.map((path) => `path ${path}`), ...usual].map(t.moduleOf));
}

function moduleItem(walker: RustWalker, node: SyntaxNode): undefined {
  const parent = walker.module;
  const name = node.fieldText("name");
  if (!node.field("body")) return declare(walker, node, moduleInFile(walker, node), t.typeKey);
  const inner = t.shape("object");
  walker.module = { shape: inner, name, parent };
  walker.file.inScope("function", () => {
    walker.visitParts(node.field("body"));
    walker.file.scope.exportTo(inner);
  });
  walker.module = parent;
  return declare(walker, node, inner, t.typeKey);
}

/** One branch of a `use`. `base` is what the path before its braces names. */
function use(walker: RustWalker, node: SyntaxNode | undefined, base: Term | undefined, baseName = ""): void {
  if (!node) return;
  const { file } = walker;
  const follow = (path: SyntaxNode | undefined, keyOf: (name: string) => string = t.typeKey): Term => {
    if (!base || !path || path.type === "self") return base ?? walker.path(path, keyOf);
    return path.text
      .split(/\s*::\s*/)
      .reduce((of, name, index, all) => t.member(of, (index + 1 < all.length ? t.typeKey : keyOf)(name)), base);
  };
  if (node.type === "use_list") {
    for (const branch of node.operands) use(walker, branch, base, baseName);
  } else if (node.type === "scoped_use_list") {
    use(walker, node.field("list"), follow(node.field("path")), node.field("path")?.text.split("::").at(-1));
  } else if (node.type === "use_wildcard") {
    const source = follow(node.operands[0]);
    const earlier = file.scope.fallback;
    const glob: Shape = { ...t.shape("object"), bases: [source] };
    file.scope.fallback = (key) => t.first(earlier?.(key) ?? t.NOTHING, t.member(glob, key));
    if (file.scope.body === file.scope) walker.module.shape.bases.push(source);
  } else {
    const path = node.type === "use_as_clause" ? node.field("path") : node;
    const name = node.field("alias")?.text ?? (node.type === "self" ? baseName : (node.name ?? node).text);
    // `use parse::parse` must not hide the module that it starts from.
    const hidesSource = name === (base ? baseName : path?.text.split("::")[0]) && node.type !== "self";
    for (const keyOf of hidesSource ? [valueKey] : [valueKey, t.typeKey]) file.define(keyOf(name), follow(path, keyOf));
    file.define(macroKey(name), t.orElse(follow(path, macroKey), t.published(macroKey(name))));
  }
}

export const ITEM_RULES: Rules<RustWalker> = {
  "attribute_item inner_attribute_item": attribute,
  extern_crate_declaration(walker, node): undefined {
    const name = node.fieldText("name");
    walker.file.define(t.typeKey(node.field("alias")?.text ?? name), t.moduleOf(name));
  },
  use_declaration: (walker, node) => void walker.file.withoutUses(() => use(walker, node.field("argument"), undefined)),
  mod_item: moduleItem,
  "function_item function_signature_item": (walker, node) =>
    declare(walker, node, walkFunction(walker, node), valueKey),
  "closure_expression function_type": walkFunction,
  "struct_item union_item enum_item": dataType,
  impl_item: implementation,
  trait_item: trait,
  "const_item static_item"(walker, node) {
    walker.field(node, "value");
    return declare(walker, node, walker.field(node, "type"), valueKey);
  },
  "type_item associated_type"(walker, node) {
    const [variables, type] = walker.inBlock((): [Term[], Term] => [
      typeParameters(walker, node),
      node.field("type") ? walker.field(node, "type") : boundedBy(walker, node.items("bounds")),
    ]);
    // A type has the methods of what it dereferences to.
    if (node.name?.text === "Target") walker.owner?.bases.push(type);
    return declare(walker, node, t.alias(type, variables), t.typeKey);
  },
  macro_definition(walker, node) {
    const name = node.name;
    const value = t.callable(walker.file.unitAt(name));
    walker.file.publish(macroKey(name?.text ?? ""), walker.file.declared(name, value));
    for (const rule of node.operands) walker.field(rule, "right");
    return declare(walker, node, value, macroKey);
  },
};
