import { byName, type Namespace, type NameWalker } from "../by-name/index.ts";
import { isUpperCase } from "../common.ts";
import { type SyntaxNode, skip, type Term, t } from "../dialect.ts";

const CONSTRUCTOR = "__construct";
/** A function, a class or a member in the expressions of a Blade template. */
const BLADE_NAME = /(?<![\w@$])\w+(?=\(|::)|(?<=\w(?:->|::))\w+/g;

function toPath(node: SyntaxNode | undefined): string {
  return node?.text.replace(/\s/g, "").replaceAll("\\", "::") ?? "";
}

function listNamespaces(root: SyntaxNode): Namespace[] {
  return root.operands
    .filter(({ type }) => type === "namespace_definition")
    .map((node) => ({ name: toPath(node.name), start: node.start, end: node.field("body")?.end ?? Infinity }));
}

function useDeclaration({ aliases }: NameWalker, node: SyntaxNode): undefined {
  const prefix = node.field("body") ? `${toPath(node.child("namespace_name"))}::` : "";
  for (const clause of (node.field("body") ?? node).operands) {
    const path = (prefix + toPath(clause.operands[0])).replace(/^::/, "");
    aliases.set(clause.fieldText("alias") || path.slice(path.lastIndexOf(":") + 1), path);
  }
}

/** PHP has one place for each name, and a second for a function or constant. What is not there is a dependency's. */
function name(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const { file, symbols, aliases } = walker;
  if (file.unitAt(node) !== undefined || (node.role === "name" && node.within("argument"))) return undefined;
  if (/^(?:self|static)$/.test(node.text)) return walker.classAt(node.start);
  if (node.text === "parent") return walker.superAt(node.start);
  const path = toPath(node).replace(/^namespace::/, "");
  const [head = ""] = path.split("::", 1);
  const alias = node.type === "relative_name" ? undefined : aliases.get(head);
  const whole =
    head === "" ? path.slice(2) : alias ? alias + path.slice(head.length) : symbols.qualify(path, node.start);
  const mayBeGlobal = !alias && path === head && (node.role === "function" || isUpperCase(path));
  const candidates = [whole, ...(mayBeGlobal ? [path] : [])].map((each) => symbols.find(each));
  return file.use(t.first(...candidates, t.external(path)), node.operands.at(-1) ?? node);
}

/** `$of->name` and `Of::name`, without any arguments. */
function member(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const [receiver, written] = [node.operands[0], node.name ?? node.operands[1]];
  const of = receiver?.text === "$this" ? walker.classAt(node.start) : walker.visit(receiver);
  const name = node.type === "scoped_property_access_expression" ? written?.child("name") : written;
  if (name?.type !== "name") return walker.visit(name) && t.UNKNOWN;
  if (name.text === "class") return undefined;
  // The value of a property is not followed.
  const isKnown = receiver?.text === "$this" || !receiver?.type.endsWith("expression");
  if (name.text === CONSTRUCTOR && isKnown) return walker.file.use(t.ownMember(of, t.CONSTRUCTOR), name);
  return walker.useMember(isKnown ? of : t.UNKNOWN, name);
}

function invocation(walker: NameWalker, node: SyntaxNode): undefined {
  const written = node.field("function");
  const callee = written ? walker.visit(written) : member(walker, node);
  if (callee) walker.call(callee, written ?? node, 0, (written ?? node.name)?.end);
  walker.field(node, "arguments");
}

function construction(walker: NameWalker, node: SyntaxNode): undefined {
  const [written] = node.operands;
  if (!written) return;
  const base = written.child("base_clause")?.operands[0];
  const isNamed = /^(?:name|qualified_name|relative_name)$/.test(written.type);
  if (isNamed || base) walker.call(walker.visit(base ?? written), base ?? written, 0);
  else if (written.type !== "anonymous_class") walker.call(t.unbound(CONSTRUCTOR), written, 0);
  walker.visitAll(node.operands.slice(Number(isNamed)));
}

/** `[$this, "name"]` and `[Of::class, "name"]` are callables. */
function array(walker: NameWalker, node: SyntaxNode): undefined {
  const [holder, method] = node.operands;
  const name =
    node.operands.length === 2 &&
    /^\$\w+$|::class$/.test(holder?.text ?? "") &&
    method?.operands[0]?.child("string_content");
  if (name) walker.file.use(t.unbound(name.text), name);
  walker.visitParts(node);
}

/** A variable may hold a closure that is named after it, in this function or in one around it. */
function variable({ file, symbols }: NameWalker, node: SyntaxNode): Term | undefined {
  if (node.role === "left") return undefined;
  const owners = file.declarations[file.callerAt(node.start)]?.unit.name.split("::") ?? [];
  do {
    const closure = symbols.findOwn(symbols.qualify([...owners, node.text.slice(1)].join("::"), node.start));
    if (closure) return file.use(closure, node);
  } while (owners.pop() && owners.length > 0);
  return undefined;
}

/** A trait's methods come before those of the parent. */
function addBases(walker: NameWalker, node: SyntaxNode): undefined {
  const isAnonymous = (node.type === "base_clause" ? node.parent : node.parent?.parent)?.type === "anonymous_class";
  for (const part of node.operands) {
    const base = walker.visit(part);
    if (!isAnonymous && part.type !== "use_list")
      walker.addBase(part, base, node.type === "base_clause" ? "last" : "first");
  }
}

/** The grammar takes a Blade template for plain text. */
function bladeText({ file }: NameWalker, { source, start: offset, text: markup }: SyntaxNode): undefined {
  for (const { 0: text, index } of file.path.endsWith(".blade.php") ? markup.matchAll(BLADE_NAME) : [])
    file.use(t.unbound(text), { source, start: offset + index, end: offset + index + text.length, text });
}

export const dialect = byName({
  family: "php",
  implicit: /^__/,
  constructorName: CONSTRUCTOR,
  isUnscoped: ({ type, exported }) => type !== "constant" && type !== "method" && type !== "field" && exported,
  listNamespaces,
  rules: {
    namespace_definition(walker, node) {
      walker.aliases.clear();
      return walker.field(node, "body");
    },
    namespace_use_declaration: useDeclaration,
    "function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression":
      invocation,
    object_creation_expression: construction,
    "member_access_expression nullsafe_member_access_expression": member,
    "scoped_property_access_expression class_constant_access_expression": member,
    "name qualified_name relative_name relative_scope": name,
    "base_clause use_declaration": addBases,
    array_creation_expression: array,
    variable_name: variable,
    text: bladeText,
    declare_directive: skip,
  },
});
