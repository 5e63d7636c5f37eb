/** What C++ adds to the dialect of C: namespaces, base classes and constructions. */

import { byName, invocation, type NameWalker } from "../by-name/index.ts";
import { C_NAMING, C_RULES } from "../c/calls.ts";
import { innermost } from "../common.ts";
import { type Callable, type Rules, type SyntaxNode, skip, type Term, t } from "../dialect.ts";

/** These pass their arguments to a constructor of their first type argument. */
const FACTORY = /^(?:\w+::)*make_(?:unique|shared|optional)$/;
const CLASS_NAME = /^(?:type_identifier|qualified_identifier|template_type)$/;

/** Outside its class a definition does not repeat its default arguments, so any may be left out. */
function findArity(name: SyntaxNode, isInClass: boolean): Callable["arity"] | undefined {
  const whole = innermost(name, (node) => node.within("qualified_identifier", "template_type"));
  const list = whole.within("function_declarator")?.field("parameters");
  if (!list || list.text.includes("...")) return undefined;
  const parameters = list.operands.filter(({ text }) => text !== "void");
  const required = parameters.filter(({ type }) => type === "parameter_declaration");
  return [isInClass ? required.length : 0, parameters.length];
}

/** `a::b<T>::c`. Each part is a use, unless it is what a definition defines. */
function qualifiedName(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const isDefined = node.role === "declarator";
  const parts: SyntaxNode[] = [];
  const last = innermost(node, (outer) => {
    const scope = outer.field("scope");
    if (scope) parts.push(scope);
    return outer.type === "qualified_identifier" ? outer.name : undefined;
  });
  const isForeign = (walker.aliases.get(parts[0]?.text ?? "") ?? parts[0]?.text ?? "").split("::")[0] === "std";
  let path = node.text.startsWith("::") ? "" : undefined;
  let value: Term | undefined;
  for (const part of [...parts, last]) {
    walker.visit(part.field("arguments"));
    if (isDefined || isForeign) continue;
    const name = part.name ?? part;
    path = path === undefined ? name.text : `${path}::${name.text}`;
    const found = t.first(value ? t.ownMember(value, name.text) : t.NOTHING, walker.findPath(path, node.start));
    // Every file that opens a namespace declares it, so naming one is a use of none.
    const isNamespace = part !== last && /^[a-z]/.test(name.text);
    value = isNamespace ? found : walker.useFirst(name, found);
  }
  return isForeign ? t.external(last.text) : value;
}

function template(walker: NameWalker, node: SyntaxNode): Term | undefined {
  walker.field(node, "arguments");
  return node.role === "declarator" ? undefined : walker.field(node, "name");
}

/** A copy is made by a constructor that the class need not declare. */
function isCopy({ locals }: NameWalker, type: SyntaxNode, values: readonly SyntaxNode[]): boolean {
  const text = values.length === 1 ? values[0]?.text.replace(/^std::move\((.*)\)$/s, "$1") : undefined;
  return text !== undefined && (text === "*this" || locals?.get(text.replace(/^\*/, "")) === type.text);
}

function construct(walker: NameWalker, type: SyntaxNode | undefined, list: SyntaxNode | undefined): undefined {
  const value = walker.visit(type);
  const values = list?.operands ?? [];
  if (type && CLASS_NAME.test(type.type) && !isCopy(walker, type, values)) walker.call(value, type, values.length);
}

/** The arguments of `G a(1)`, `G a{1}` or `G a = {1}`, or the name alone for `G a`. Undefined for a pointer or a copy. */
function findConstruction({ locals }: NameWalker, declarator: SyntaxNode): SyntaxNode | undefined {
  if (declarator.type === "identifier") return declarator;
  if (declarator.field("declarator")?.type !== "identifier") return undefined;
  // Within a function, `G a(b)` is not the prototype that the grammar takes it for.
  const list = declarator.field("value") ?? (locals && declarator.field("parameters"));
  return list?.type.endsWith("_list") ? list : undefined;
}

function declaration(walker: NameWalker, node: SyntaxNode): undefined {
  const type = node.field("type");
  const mayConstruct = type && !node.text.startsWith("extern ");
  const lists = mayConstruct ? node.fields("declarator").flatMap((each) => findConstruction(walker, each) ?? []) : [];
  for (const list of lists) construct(walker, type, list);
  // A global object may exist only for what its constructor does, such as registering a plug-in.
  const mayRegister = !walker.locals && !node.child("type_qualifier") && CLASS_NAME.test(type?.type ?? "");
  if (mayRegister && lists.length > 0) walker.file.markEntriesWithin(node);
  walker.visitAll(node.operands.filter((part) => part !== type || lists.length === 0));
}

function call(walker: NameWalker, node: SyntaxNode): undefined {
  const written = node.field("function");
  const isFactory = written && FACTORY.test(written.text.split("<", 1)[0] ?? "");
  const made =
    isFactory &&
    innermost(written, (outer) => (outer.field("arguments") ? undefined : outer.name)).items("arguments")[0];
  if (!made || made.operands.length > 1) return invocation(walker, node);
  walker.visit(written);
  construct(walker, made.field("type"), node.field("arguments"));
  walker.field(node, "arguments");
}

/** `: Base(1), member(2)` constructs a base or a member. */
function fieldInitializer(walker: NameWalker, node: SyntaxNode): undefined {
  const [written, list] = node.operands;
  if (!written) return;
  const name = written.type === "template_method" ? (written.name ?? written) : written;
  const value = name.type === "qualified_identifier" ? walker.visit(name) : walker.useName(name);
  const type = t.first(t.ownMember(walker.classAt(node.start), t.typeKey(name.text)), value);
  walker.call(t.ownMember(type, t.CONSTRUCTOR), name, list?.operands.length ?? 0, name.start);
  walker.visit(written.field("arguments"));
  walker.visit(list);
}

/** Remembers the class of a field, for the initializers that construct it. */
function field(walker: NameWalker, node: SyntaxNode): undefined {
  const type = walker.field(node, "type");
  const members = CLASS_NAME.test(node.field("type")?.type ?? "") && walker.classesAt(node.start)[0]?.part.members;
  for (const name of node.fields("declarator"))
    if (members && name.type === "field_identifier") t.put(members, t.typeKey(name.text), type);
  walker.visitAll(node.operands.filter(({ role }) => role !== "type"));
}

function using(walker: NameWalker, node: SyntaxNode): undefined {
  const path = node.operands[0]?.text.replace(/^::|\s/g, "") ?? "";
  if (node.child("namespace")) walker.opened.push(path);
  else if (!node.within("field_declaration_list")) walker.aliases.set(path.slice(path.lastIndexOf(":") + 1), path);
}

const CPP_RULES: Rules<NameWalker> = {
  qualified_identifier: qualifiedName,
  "template_function template_type": template,
  call_expression: call,
  "new_expression compound_literal_expression"(walker, node): undefined {
    const isC = node.field("type")?.type === "type_descriptor";
    if (!isC) construct(walker, node.field("type"), node.field("arguments") ?? node.field("value"));
    walker.visitAll(node.operands.filter(({ role }) => isC || role !== "type"));
  },
  declaration,
  field_declaration: field,
  field_initializer: fieldInitializer,
  base_class_clause(walker, node): undefined {
    for (const base of node.operands) if (CLASS_NAME.test(base.type)) walker.addBase(base, walker.visit(base));
  },
  using_declaration: using,
  namespace_alias_definition: (walker, node) =>
    void walker.aliases.set(node.fieldText("name"), node.operands.at(-1)?.text.replace(/^::/, "") ?? ""),
  destructor_name: skip,
};

export const dialect = byName({ ...C_NAMING, arity: findArity, rules: { ...C_RULES, ...CPP_RULES } });
