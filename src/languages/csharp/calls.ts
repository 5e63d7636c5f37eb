import { posix } from "node:path";
import { byName, declares, functionScope, invocation, type Namespace, type NameWalker } from "../by-name/index.ts";
import { innermost } from "../common.ts";
import { type Callable, foldersAbove, listWords, type SyntaxNode, type Term, t } from "../dialect.ts";

/** Under this key a file publishes what its `global using` opens. Its folder is taken for that of its project. */
function globalUsingsKey(folder: string): string {
  return `csharp (global using) ${folder.replace(/\/Properties$/, "")}`;
}

function toPath(node: SyntaxNode | undefined): string {
  return (node?.text ?? "")
    .replace(/<.*>|\s/gs, "")
    .replace(/^global::/, ".")
    .replaceAll(".", "::");
}

function listNamespaces(node: SyntaxNode, outer = ""): Namespace[] {
  return node.operands.flatMap((part) => {
    if (part.type.startsWith("preproc_")) return listNamespaces(part, outer);
    if (!part.type.endsWith("namespace_declaration")) return [];
    const [name, body] = [outer + toPath(part.name), part.field("body")];
    return [
      { name, start: part.start, end: body?.end ?? Infinity },
      ...(body ? listNamespaces(body, `${name}::`) : []),
    ];
  });
}

/** `List` and `List<T>` are different types. */
function countTypes(list: SyntaxNode | undefined): string {
  return list ? `\`${list.children.filter(({ type }) => type === ",").length + 1}` : "";
}

function findArity(name: SyntaxNode): Callable["arity"] | undefined {
  const list = name.parent?.child("parameter_list");
  if (!list) return undefined;
  const parameters = list.operands.filter(({ type }) => type === "parameter");
  const required = parameters.filter((each) => !each.child("=") && each.child("modifier")?.text !== "this");
  return [required.length, list.child("params") ? Infinity : parameters.length];
}

/** An identifier, with the type arguments that it may have. */
function splitName(walker: NameWalker, node: SyntaxNode): { name: SyntaxNode; suffix: string } {
  const list = node.child("type_argument_list");
  walker.visit(list);
  return { name: node.child("identifier") ?? node, suffix: countTypes(list) };
}

function simpleName(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const isLabel = node.role === "name" && node.within("argument", "type_parameter");
  if (isLabel || declares(walker, node)) return undefined;
  const { name, suffix } = splitName(walker, node);
  // `new Point { X = 1 }` assigns a member of another class.
  if (node.role === "left" && node.parent?.within("initializer_expression")) return walker.useMember(t.UNKNOWN, name);
  const isType = /^(?:type|returns|qualifier)$/.test(node.role ?? "") || node.within("base_list", "type_argument_list");
  const path = name.text + suffix;
  return walker.useName(name, { path, isType: Boolean(isType) });
}

/** `a.b` is a member of a class, or a type within a namespace or a class. */
function access(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const receiver = node.field("expression") ?? node.field("qualifier");
  const keyword = node.children[0]?.type;
  const of =
    keyword === "this"
      ? walker.classAt(node.start)
      : keyword === "base"
        ? walker.superAt(node.start)
        : walker.visit(receiver);
  if (!node.name) return undefined;
  const { name, suffix } = splitName(walker, node.name);
  const isPath = receiver && node.end - node.start < 200 && /^(?:global::)?[A-Z][\w.]*$/.test(receiver.text);
  if (!isPath) return walker.useMember(of, name);
  return walker.useFirst(
    name,
    t.ownMember(of, name.text),
    walker.findPath(`${toPath(receiver)}::${name.text}${suffix}`, node.start),
  );
}

/** The type that `new(…)` makes, where the declaration around it says so. */
function findTargetType(node: SyntaxNode): SyntaxNode | undefined {
  const declaration = node.within("variable_declarator")?.parent ?? node.within("property_declaration", "parameter");
  if (declaration || !node.within("return_statement", "arrow_expression_clause")) return declaration?.field("type");
  const member = innermost(node, (inner) =>
    /_declaration$|^local_function|^lambda|^anonymous_method/.test(inner.type) ? undefined : inner.parent,
  );
  return member.field("returns") ?? member.field("type");
}

function construction(walker: NameWalker, node: SyntaxNode): undefined {
  const declared = node.field("type") ?? findTargetType(node);
  const written = declared?.type === "nullable_type" ? declared.field("type") : declared;
  const count = node.child("argument_list")?.operands.length ?? 0;
  const type = node.field("type") ? walker.visit(written) : walker.file.withoutUses(() => walker.visit(written));
  if (written) walker.call(type, node.field("type") ?? node.children[0] ?? node, count);
  walker.visitAll(node.operands.filter(({ role }) => role !== "type"));
}

function attribute(walker: NameWalker, node: SyntaxNode): undefined {
  const list = node.child("attribute_argument_list");
  const paths = ["Attribute", ""].map((ending) => toPath(node.name) + ending);
  const guesses = paths.map((path) => t.unbound(path.slice(path.lastIndexOf(":") + 1)));
  const type = t.first(...paths.map((path) => walker.findPath(path, node.start)), t.either(...guesses));
  if (node.name) walker.call(type, node.name, list?.operands.filter((each) => !each.child("=")).length ?? 0);
  walker.visit(list);
}

function baseList(walker: NameWalker, node: SyntaxNode): undefined {
  for (const [index, part] of node.operands.entries()) {
    const written = part.type === "primary_constructor_base_type" ? (part.operands[0] ?? part) : part;
    const base = walker.visit(written);
    const list =
      part.child("argument_list") ??
      (node.operands[index + 1]?.type === "argument_list" ? node.operands[index + 1] : undefined);
    if (list) walker.call(base, written, list.operands.length);
    if (written !== part) walker.visit(list);
    // An interface calls only public methods, and only through a variable.
    if (part.type !== "argument_list" && !/\bI[A-Z][a-z]\w*(?:<|$)/.test(written.text)) walker.addBase(written, base);
  }
}

/** A primary constructor, and a struct's empty one, have no unit but their type. */
function typeDeclaration(walker: NameWalker, node: SyntaxNode): undefined {
  const unit = walker.file.unitAt(node.name);
  const members = walker.symbols.classes.get(unit ?? -1)?.part.members;
  const isEmpty =
    node.child("struct") &&
    !node
      .items("body")
      .some((each) => each.type === "constructor_declaration" && each.items("parameters").length === 0);
  for (const arity of [node.name && findArity(node.name), isEmpty && ([0, 0] as const)])
    if (members && arity) t.put(members, t.CONSTRUCTOR, { ...t.callable(unit), arity });
  // A public member of a private class may implement an interface of a dependency's.
  for (const member of node.child("base_list") ? node.items("body") : [])
    if (member.children.some(({ text }) => text === "public")) walker.file.markEntry(member.name);
  // Frameworks scan an assembly for the classes that have a base, and nothing names a class of extension methods.
  const isScanned = node.child("base_list") && !node.children.some(({ text }) => text === "private");
  const hasExtensions = node.items("body").some((each) => /^this\b/.test(each.items("parameters")[0]?.text ?? ""));
  if (isScanned || hasExtensions) walker.file.markEntry(node.name);
  walker.visitParts(node);
}

function using(walker: NameWalker, node: SyntaxNode): undefined {
  const path = toPath(node.operands.at(-1)).replace(/^::/, "");
  if (node.name) walker.aliases.set(node.name.text, path);
  else if (!node.child("static")) walker.opened.push(path);
  const opened = node.child("static") ? t.published(walker.symbols.key(path)) : t.moduleOf(path);
  if (node.child("static")) walker.openedValues.push(opened);
  const isOurs = !node.name && !/^System\b/.test(path);
  if (node.child("global") && isOurs) walker.file.publish(globalUsingsKey(posix.dirname(walker.file.path)), opened);
}

export const dialect = byName({
  family: "csharp",
  implicit:
    /^(?:~|operator\b|ShouldSerialize|(?:Get(?:Async)?Enumerator|MoveNext(?:Async)?|Current|Deconstruct|GetAwaiter|Dispose(?:Async)?|this)$)/,
  listNamespaces,
  suffix: (declaration) => countTypes(declaration.child("type_parameter_list")),
  arity: findArity,
  clues: {
    *scan(text, path) {
      if (/\bglobal\s+using\b/.test(text)) yield globalUsingsKey(posix.dirname(path));
      // An attribute may leave out the end of its class's name.
      for (const name of new Set(listWords(text))) if (/^[A-Z]/.test(name)) yield `${name}Attribute`;
    },
    ofPublisher: (key) => (key.startsWith(globalUsingsKey("")) ? [key] : undefined),
  },
  locate: (namespace) => ({ prefix: `csharp ${namespace}::` }),
  rules: {
    compilation_unit(walker, node): undefined {
      walker.openedValues.push(
        t.first(...foldersAbove(walker.file.path).map((folder) => t.published(globalUsingsKey(folder)))),
      );
      walker.visitParts(node);
    },
    "namespace_declaration file_scoped_namespace_declaration": (walker, node) => walker.field(node, "body"),
    using_directive: using,
    "class_declaration struct_declaration record_declaration": typeDeclaration,
    "method_declaration constructor_declaration accessor_declaration lambda_expression": functionScope,
    implicit_parameter: ({ locals }, { text }) => void locals?.set(text, ""),
    invocation_expression: invocation,
    "object_creation_expression implicit_object_creation_expression": construction,
    constructor_initializer(walker, node): undefined {
      const [, keyword, list] = node.children;
      const of = keyword?.type === "this" ? walker.classAt(node.start) : walker.superAt(node.start);
      if (keyword) walker.call(t.ownMember(of, t.CONSTRUCTOR), keyword, list?.operands.length ?? 0);
      walker.visit(list);
    },
    attribute,
    base_list: baseList,
    "member_access_expression qualified_name member_binding_expression": access,
    conditional_access_expression: (walker, node) => walker.operands(node).at(-1),
    "identifier generic_name": simpleName,
  },
});
