import { access, byName, functionScope, identifier, invocation, looseMember, type NameWalker } from "../by-name.ts";
import { type SyntaxNode, skip, t } from "../dialect.ts";

/** A string, a comment, or a name with any `.` or `->` before it and any `(` after it. */
const MACRO_TOKEN = /"(?:[^"\\]|\\.)*"|\/\*.*?\*\/|(\.|->)?\b([A-Za-z_]\w*)(\s*\()?/gs;

/** The grammar leaves the body of a C macro as text. */
function macroBody(walker: NameWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const parameters = node.parent?.field("parameters")?.operands.map(({ text }) => text) ?? [];
  for (const match of node.text.matchAll(MACRO_TOKEN)) {
    const [, selector, text, bracket] = match;
    if (text === undefined || parameters.includes(text)) continue;
    const start = node.start + match.index + (selector?.length ?? 0);
    const name = { source: node.source, start, end: start + text.length, text };
    const target = file.use(selector ? t.member(t.UNKNOWN, text) : walker.unqualified(name), name);
    if (bracket) file.call(target, name).values = [];
  }
}

export const dialect = byName({
  family: "c",
  implicit: /^(?:__|~|operator\b)/,
  isGlobal: (exported, path) => exported || /\.(?:h|hh|hpp|hxx|inc)$/.test(path),
  rules: {
    function_definition: functionScope,
    "call_expression new_expression": invocation,
    field_expression: access,
    "identifier type_identifier": identifier,
    field_identifier: looseMember,
    preproc_arg: macroBody,
    preproc_params: skip,
  },
});
