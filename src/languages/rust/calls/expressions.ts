import { firstOperand, type Rules, type SyntaxNode, skip, type Term, t } from "../../dialect.ts";
import { useMethod } from "./extensions.ts";
import { boundedBy, macroKey } from "./items.ts";
import type { RustWalker } from "./walker.ts";

function invocation(walker: RustWalker, node: SyntaxNode): Term | undefined {
  const whole = node.field("function");
  const written = whole?.type === "generic_function" ? whole.field("function") : whole;
  if (!written) return undefined;
  const types = walker.visitAll(whole?.field("type_arguments")?.operands);
  const isMethod = written.type === "field_expression";
  const callee = isMethod
    ? useMethod(walker.file, walker.field(written, "value"), written.field("field"))
    : walker.visit(written);
  const site = walker.file.call(callee, written);
  // Several traits, or one with several type arguments, may give a type methods of one name.
  if (written.type !== "identifier") site.values = [];
  const given = node.items("arguments");
  return t.call(
    callee,
    given.map((value, index) => walker.visit(value, t.parameter(callee, index))),
    types,
  );
}

/** The grammar leaves a macro's arguments as tokens, so paths, fields and calls are read from those. */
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
      let named: Term;
      if (before === "." && isCalled) named = useMethod(file, value ?? t.UNKNOWN, token);
      else if (before === "." || before === "::") named = file.member(value ?? t.UNKNOWN, token, key);
      else named = file.name(token, key);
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
    } else if (token.type === "string_literal") {
      // A format string may capture a constant, as in `"{LIMIT}"` or `"{:WIDTH$}"`.
      for (const [name] of token.text.matchAll(/(?<=[^{]\{)[A-Z]\w*(?=[:}])|[A-Z]\w*(?=\$[^{}]*\})/g))
        file.use(file.lookUp(name, token.start), token);
      value = undefined;
    } else if (token.type !== "." && token.type !== "::") {
      value = token.type === "?" && value ? t.element(value) : undefined;
    }
  }
}

function structLiteral(walker: RustWalker, node: SyntaxNode): Term {
  const value = t.instance(walker.path(node.name));
  for (const part of node.items("body")) {
    const name =
      part.field("field") ?? (part.type === "shorthand_field_initializer" ? part.child("identifier") : undefined);
    walker.file.member(value, name, t.fieldKey(name?.text ?? ""));
    walker.visit(part.field("value") ?? part);
  }
  return value;
}

function match(walker: RustWalker, node: SyntaxNode): Term {
  const subject = walker.field(node, "value");
  const arms = node.items("body").map((arm) =>
    walker.inBlock(() => {
      walker.bind(arm.field("pattern"), subject, arm.start);
      return walker.field(arm, "value");
    }),
  );
  return t.oneOf(arms);
}

export const EXPRESSION_RULES: Rules<RustWalker> = {
  "identifier scoped_identifier": (walker, node) => walker.path(node, (name) => name),
  self: (walker, node) => walker.file.lookUp("self", node.start),
  field_expression: (walker, node) =>
    walker.file.member(walker.field(node, "value"), node.field("field"), t.fieldKey(node.fieldText("field"))),
  call_expression: invocation,
  macro_invocation(walker, node) {
    const written = node.field("macro");
    const name = written?.name ?? written;
    if (written && name) {
      const named = walker.file.withoutUses(() => walker.path(written, macroKey));
      walker.file.call(t.orElse(named, t.published(macroKey(name.text))), name, `${written.text}!`);
    }
    walker.visit(node.child("token_tree"));
    if (name?.text === "vec") return t.container("list", t.UNKNOWN);
    return name?.text === "format" ? t.PRIMITIVE : undefined;
  },
  token_tree: tokens,
  struct_expression: structLiteral,
  "let_declaration let_condition"(walker, node) {
    const type = walker.optional(node, "type");
    const value = walker.field(node, "value", type);
    walker.field(node, "alternative");
    return walker.bind(node.field("pattern"), type ?? value, node.end);
  },
  for_expression: (walker, node) =>
    walker.inBlock(() => {
      walker.bind(node.field("pattern"), t.iterated(walker.field(node, "value")), node.field("body")?.start ?? 0);
      return walker.field(node, "body");
    }),
  match_expression: match,
  if_expression(walker, node) {
    const chosen = walker.inBlock(() => {
      walker.field(node, "condition");
      return walker.field(node, "consequence");
    });
    return t.either(chosen, walker.field(node, "alternative"));
  },
  "block while_expression": (walker, node) => walker.inBlock(() => walker.operands(node).at(-1)),
  expression_statement(walker, node) {
    const value = walker.visit(node.operands[0]);
    return node.child(";") ? t.NOTHING : value;
  },
  "return_expression break_expression continue_expression": (walker, node) => walker.visitParts(node) ?? t.NOTHING,
  "label lifetime": skip,
  "reference_expression unary_expression parenthesized_expression unsafe_block else_clause type_cast_expression bracketed_type reference_type pointer_type type_binding":
    (walker, node) => walker.operands(node).at(-1),
  qualified_type: firstOperand,
  "try_expression index_expression"(walker, node) {
    const [value = t.UNKNOWN] = walker.operands(node);
    return node.child("range_expression") ? value : t.element(value);
  },
  await_expression: (walker, node) => t.awaited(walker.visit(node.operands[0])),
  "tuple_expression tuple_type": (walker, node) => t.container("tuple", ...walker.operands(node)),
  array_expression: (walker, node) => t.listOf(walker.operands(node)),
  array_type: (walker, node) => t.container("list", walker.operands(node)[0] ?? t.UNKNOWN),
  "string_literal raw_string_literal integer_literal boolean_literal char_literal primitive_type": () => t.PRIMITIVE,
  "type_identifier scoped_type_identifier": (walker, node) =>
    node.text === "_" ? t.UNKNOWN : t.instance(walker.path(node)),
  generic_type(walker, node) {
    const types = node.field("type_arguments")?.operands.filter(({ type }) => type !== "lifetime");
    return t.instance(walker.path(node.field("type")), walker.visitAll(types));
  },
  "dynamic_type abstract_type bounded_type": (walker, node) => boundedBy(walker, node.operands),
};
