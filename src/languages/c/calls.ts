import {
  byName,
  declares,
  functionScope,
  identifier,
  invocation,
  looseMember,
  type NameWalker,
  type Naming,
} from "../by-name/index.ts";
import { isUpperCase } from "../common.ts";
import { type Rules, type SyntaxNode, skip, type Term, t } from "../dialect.ts";

/** A string, a comment, or a name with any `.` or `->` before it and any `(` after it. */
const MACRO_TOKEN = /"(?:[^"\\]|\\.)*"|\/\*.*?\*\/|(\.|->)?\b([A-Za-z_]\w*)(\s*\()?/gs;

const MACRO_ARGUMENT = /(?<=\b[A-Z][A-Z\d_]+\()[a-z]\w*(?=[,)])/g;

/** Outside functions, a macro often pastes its first argument into a name: `COMMAND(add)` may mean `cmd_add`. */
function usePastedNames({ file, symbols }: NameWalker): void {
  const source = file.text;
  const functions = file.declarations.filter(({ unit }) => unit.type === "function").map(({ unit }) => unit.name);
  for (const { 0: text, index: start } of source.matchAll(MACRO_ARGUMENT)) {
    if (/^(?:function|method)$/.test(file.declarations[file.callerAt(start)]?.unit.type ?? "")) continue;
    for (const name of functions.filter((each) => each.endsWith(`_${text}`) || each.startsWith(`${text}_`)))
      file.use(t.maybe(symbols.findOwn(name) ?? t.NOTHING), { source, start, end: start + text.length, text });
  }
}

/** The grammar leaves the body of a C macro as text. */
function macroBody(walker: NameWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const parameters = node.parent?.field("parameters")?.operands.map(({ text }) => text) ?? [];
  for (const match of node.text.matchAll(MACRO_TOKEN)) {
    const [, selector, text, bracket] = match;
    if (text === undefined || parameters.includes(text)) continue;
    const start = node.start + match.index + (selector?.length ?? 0);
    const name = { source: node.source, start, end: start + text.length, text };
    const target = selector ? walker.useMember(t.UNKNOWN, name) : walker.useName(name);
    if (bracket) file.call(target, name);
  }
}

function fieldAccess(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const [receiver, field] = [node.field("argument"), node.field("field")];
  walker.visit(receiver);
  walker.visit(field?.field("arguments"));
  if (field?.type === "qualified_identifier") return walker.visit(field);
  return (
    field && walker.useMember(receiver?.type === "this" ? walker.classAt(node.start) : t.UNKNOWN, field.name ?? field)
  );
}

/** `struct tag;` and `typedef struct tag tag;` only announce a definition. */
function record(walker: NameWalker, node: SyntaxNode): undefined {
  const isAnnounced =
    node.role === "type" ? node.within("type_definition")?.fieldText("declarator") === node.name?.text : true;
  if (node.field("body") || !isAnnounced)
    walker.visitAll(node.operands.filter((part) => part !== node.name || !node.field("body")));
}

/** The `Case` of `TEST(Suite, Case) { … }` looks like a parameter's type. */
function parameter(walker: NameWalker, node: SyntaxNode): undefined {
  const macro = node.previous?.type === "," && !node.field("declarator") ? node.parent?.parent : undefined;
  if (!macro?.within("function_definition") || !isUpperCase(macro.fieldText("declarator"))) walker.visitParts(node);
}

/** C and C++ call each other, so they name their units alike. */
export const C_NAMING: Naming = {
  family: "c",
  implicit: /^(?:__|~|operator\b)/,
  definesOutsideClass: true,
  isGlobal: (exported, path) => exported || /\.(?:h|hh|hpp|hxx|inc)$/.test(path),
  isUnscoped: ({ signature }, path) => signature.startsWith("#") || path.endsWith(".c"),
};

export const C_RULES: Rules<NameWalker> = {
  translation_unit(walker, node): undefined {
    walker.visitParts(node);
    usePastedNames(walker);
  },
  function_definition: functionScope,
  call_expression: invocation,
  field_expression: fieldAccess,
  identifier,
  type_identifier: (walker, node) => (declares(walker, node) ? undefined : walker.useName(node, { isType: true })),
  field_identifier: looseMember,
  "struct_specifier union_specifier enum_specifier class_specifier": record,
  parameter_declaration: parameter,
  preproc_arg: macroBody,
  preproc_params: skip,
};

export const dialect = byName({ ...C_NAMING, rules: C_RULES });
