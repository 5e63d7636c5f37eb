import type { Term } from "../../../syntax/facts/terms.ts";
import * as t from "../../../syntax/facts/terms.ts";
import type { Rules } from "../../../syntax/facts/walker.ts";
import type { SyntaxNode } from "../../../syntax/tree.ts";
import { boundedBy, macroKey } from "./items.ts";
import type { RustWalker } from "./walker.ts";

function invocation(walker: RustWalker, node: SyntaxNode): Term | undefined {
  const whole = node.field("function");
  const written = whole?.type === "generic_function" ? whole.field("function") : whole;
  if (!written) return undefined;
  const types = walker.visitAll(whole?.field("type_arguments")?.operands);
  const isMethod = written.type === "field_expression";
  const callee = isMethod
    ? walker.file.member(walker.visit(written.field("value")), written.field("field"))
    : walker.visit(written);
  const site = walker.file.call(callee, written);
  // Several traits, or one with several type arguments, may give a type methods of one name.
  if (written.type !== "identifier") site.values = [];
  const given = node.field("arguments")?.operands ?? [];
  return t.call(
    callee,
    given.map((value, index) => walker.visit(value, t.parameter(callee, index))),
    types,
  );
}

/** The grammar leaves a macro's arguments as tokens. Paths, fields and calls can be read from them all the same. */
function tokens(walker: RustWalker, tree: SyntaxNode): undefined {
  const { file } = walker;
  let value: Term | undefined;
  for (const [index, token] of tree.children.entries()) {
    const [before, after] = [token.previous?.type, tree.children[index + 1]];
    const isCalled = after?.type === "token_tree" && after.children[0]?.type === "(";
    if (token.type === "identifier" && after?.type === "!") {
      file.call(file.name(token, macroKey(token.text)), token, `${token.text}!`);
      value = undefined;
    } else if (token.type === "identifier") {
      const field = before === "." && !isCalled ? t.fieldKey(token.text) : token.text;
      const key =
        after?.type === "::" || (/^[A-Z].*[a-z]/.test(token.text) && !isCalled) ? t.typeKey(token.text) : field;
      const named =
        before === "." || before === "::" ? file.member(value ?? t.UNKNOWN, token, key) : file.name(token, key);
      if (isCalled) file.call(named, token).values = [];
      // A name that the macro itself binds has no known value.
      const isUnbound = key === token.text && before !== "." && before !== "::" && !file.scope.find(key);
      value = isCalled ? t.call(named) : isUnbound ? t.UNKNOWN : named;
    } else if (["self", "super", "crate"].includes(token.type)) {
      value = after?.type === "::" ? walker.path(token) : walker.visit(token);
    } else if (token.type === "token_tree" || token.type === "token_repetition") {
      tokens(walker, token);
      if (token.children[0]?.type === "[") value &&= t.element(value);
      else if (before !== "identifier") value = undefined;
    } else if (token.type !== "." && token.type !== "::") {
      value = token.type === "?" && value ? t.element(value) : undefined;
    }
  }
}

function structLiteral(walker: RustWalker, node: SyntaxNode): Term {
  const value = t.instance(walker.path(node.field("name")));
  // Setting a field is no use of it, so only the values are walked.
  for (const part of node.field("body")?.operands ?? []) walker.visit(part.field("value") ?? part);
  return value;
}

function match(walker: RustWalker, node: SyntaxNode): Term {
  const subject = walker.visit(node.field("value"));
  const arms = (node.field("body")?.operands ?? []).map((arm) =>
    walker.file.inScope("block", () => {
      walker.bind(arm.field("pattern"), subject, arm.start);
      return walker.visit(arm.field("value"));
    }),
  );
  return t.either(...arms.slice(0, 4));
}

export const EXPRESSION_RULES: Rules<RustWalker> = {
  "identifier scoped_identifier": (walker, node) => walker.path(node, (name) => name),
  self: (walker, node) => walker.file.lookUp("self", node.start),
  field_expression: (walker, node) =>
    walker.file.member(
      walker.visit(node.field("value")),
      node.field("field"),
      t.fieldKey(node.field("field")?.text ?? ""),
    ),
  call_expression: invocation,
  macro_invocation(walker, node) {
    const written = node.field("macro");
    const name = written?.field("name") ?? written;
    if (written && name) {
      const named = walker.file.quietly(() => walker.path(written, macroKey));
      walker.file.call(t.first(named, t.published(macroKey(name.text))), name, `${written.text}!`);
    }
    walker.visit(node.child("token_tree"));
    if (name?.text === "vec") return t.container("list", t.UNKNOWN);
    return name?.text === "format" ? t.PRIMITIVE : undefined;
  },
  token_tree: tokens,
  struct_expression: structLiteral,
  "let_declaration let_condition"(walker, node) {
    const type = node.field("type") && walker.visit(node.field("type"));
    const value = walker.visit(node.field("value"), type);
    walker.visit(node.field("alternative"));
    return walker.bind(node.field("pattern"), type ?? value, node.end);
  },
  for_expression: (walker, node) =>
    walker.file.inScope("block", () => {
      walker.bind(node.field("pattern"), t.iterated(walker.visit(node.field("value"))), node.field("body")?.start ?? 0);
      return walker.visit(node.field("body"));
    }),
  match_expression: match,
  if_expression(walker, node) {
    const chosen = walker.file.inScope("block", () => {
      walker.visit(node.field("condition"));
      return walker.visit(node.field("consequence"));
    });
    return t.either(chosen, walker.visit(node.field("alternative")));
  },
  "block while_expression": (walker, node) => walker.file.inScope("block", () => walker.visitAll(node.operands).at(-1)),
  expression_statement(walker, node) {
    const value = walker.visit(node.operands[0]);
    return node.child(";") ? t.NOTHING : value;
  },
  "return_expression break_expression continue_expression": (walker, node) => walker.visitParts(node) ?? t.NOTHING,
  "label lifetime": () => undefined,
  "reference_expression unary_expression parenthesized_expression unsafe_block else_clause type_cast_expression bracketed_type reference_type pointer_type type_binding":
    (walker, node) => walker.visitAll(node.operands).at(-1),
  qualified_type: (walker, node) => walker.visitAll(node.operands)[0],
  "try_expression index_expression"(walker, node) {
    const [value = t.UNKNOWN] = walker.visitAll(node.operands);
    return node.child("range_expression") ? value : t.element(value);
  },
  await_expression: (walker, node) => t.awaited(walker.visit(node.operands[0])),
  "tuple_expression tuple_type": (walker, node) => t.container("tuple", ...walker.visitAll(node.operands)),
  array_expression: (walker, node) => t.listOf(walker.visitAll(node.operands)),
  array_type: (walker, node) => t.container("list", walker.visitAll(node.operands)[0] ?? t.UNKNOWN),
  "string_literal raw_string_literal integer_literal boolean_literal char_literal primitive_type": () => t.PRIMITIVE,
  "type_identifier scoped_type_identifier": (walker, node) =>
    node.text === "_" ? t.UNKNOWN : t.instance(walker.path(node)),
  generic_type(walker, node) {
    const types = node.field("type_arguments")?.operands.filter(({ type }) => type !== "lifetime");
    return t.instance(walker.path(node.field("type")), walker.visitAll(types));
  },
  "dynamic_type abstract_type bounded_type": (walker, node) => boundedBy(walker, node.operands),
};
