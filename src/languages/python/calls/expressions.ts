import { firstOperand, operatorOf, type Rules, type SyntaxNode, type Term, t, variable } from "../../dialect.ts";
import { narrowByTest } from "../../narrowing.ts";
import type { PythonWalker } from "./walker.ts";

const OPERATORS = new Map([
  ["+", "__add__"],
  ["-", "__sub__"],
  ["*", "__mul__"],
  ["/", "__truediv__"],
  ["|", "__or__"],
  ["&", "__and__"],
]);

function walkCallee(walker: PythonWalker, node: SyntaxNode): Term {
  const callee = walker.visit(node);
  walker.file.call(callee, node);
  return callee;
}

/** The classes that `isinstance` or `except` names. */
function typesIn(walker: PythonWalker, node: SyntaxNode | undefined): Term {
  return node?.type === "tuple" ? t.either(...node.operands.map((each) => walker.type(each))) : walker.type(node);
}

function invocation(walker: PythonWalker, node: SyntaxNode): Term {
  const written = node.field("function");
  const list = node.field("arguments");
  const given = list?.type === "argument_list" ? list.operands : list ? [list] : [];
  const [subject, second] = given;
  if (!written) return t.UNKNOWN;
  const name = (written.field("attribute") ?? written).text;
  if (written.text === "super" && walker.inClass) return t.superOf(walker.inClass.owner);
  const callee = walkCallee(walker, written);
  if (name === "isinstance" && subject) {
    narrowByTest(walker.file, node, subject, walker.visit(subject), typesIn(walker, second));
    return t.PRIMITIVE;
  }
  if (/^(?:t\.|typing\.)?cast$/.test(written.text) && given.length === 2) {
    walker.visit(second);
    return walker.type(subject);
  }
  if (name === "TypeVar") {
    const bound = given.find((each) => each.name?.text === "bound")?.field("value");
    return t.alias({ op: "variable", bound: bound ? walker.type(bound) : t.UNKNOWN });
  }
  const values = given.map((value, index) => walker.visit(value, t.parameter(callee, index)));
  // A member is picked by a computed name, as in `getattr(self, f"on_{kind}")`.
  if (written.text === "getattr" && values[0] && second) {
    const [, prefix = "", closed] = /^f?["'](\w*)(["']$)?/.exec(second.text) ?? [];
    if (closed) return walker.file.member(values[0], second, prefix);
    walker.file.use(t.anyMember(values[0], prefix), second);
  }
  return t.call(callee, values);
}

/** `Handler = Callable[[Request], Response]` and the like name a type. */
function isAlias(walker: PythonWalker, node: SyntaxNode): boolean {
  if (/\bTypeAlias\b/.test(node.fieldText("type"))) return true;
  const value = node.field("right");
  const isTypeLike = value?.type === "subscript" || operatorOf(value) === "|";
  return isTypeLike && !walker.inFunction && /^_*[A-Z]\w*[a-z]/.test(node.fieldText("left"));
}

function assignment(walker: PythonWalker, node: SyntaxNode): Term {
  const source = node.field("right");
  const annotation = node.field("type");
  const aliases = isAlias(walker, node);
  const type =
    annotation && !aliases && !/^(?:\w+\.)?(?:Final|ClassVar)$/.test(annotation.text)
      ? walker.type(annotation)
      : undefined;
  const value = aliases ? t.alias(walker.type(source)) : walker.visit(source, type);
  walker.assign(node.field("left") ?? node.name, value, node.end, type);
  return value;
}

function comprehension(walker: PythonWalker, node: SyntaxNode): Term {
  const [body, ...clauses] = node.operands;
  const outermost = walker.visit(clauses[0]?.field("right"));
  return walker.inBlock(() => {
    for (const clause of clauses) {
      // The body comes before the clauses that bind its names.
      if (clause === clauses[0]) walker.assign(clause.field("left"), t.iterated(outermost), 0);
      else if (clause.field("left")) walker.assign(clause.field("left"), t.iterated(walker.field(clause, "right")), 0);
      else walker.visit(clause);
    }
    if (body?.type === "pair") return t.container("map", ...walker.operands(body));
    return t.container("list", walker.visit(body));
  });
}

function binding(walker: PythonWalker, node: SyntaxNode): undefined {
  const [source] = node.operands;
  if (node.within("except_clause")) {
    walker.assign(node.field("alias"), typesIn(walker, source), node.end);
    return;
  }
  const manager = walker.visit(source);
  const isAsync = node.parent?.parent?.parent?.child("async");
  const entered = t.awaited(t.call(t.member(manager, isAsync ? "__aenter__" : "__enter__")));
  walker.assign(node.field("alias"), entered, node.end);
}

function gather(into: Term[] | undefined, value: Term): undefined {
  into?.push(value);
}

export const EXPRESSION_RULES: Rules<PythonWalker> = {
  identifier: variable,
  "integer float true false": () => t.PRIMITIVE,
  none: () => t.NOTHING,
  "string concatenated_string not_operator comparison_operator": (walker, node) =>
    walker.visitParts(node) ?? t.PRIMITIVE,
  attribute(walker, node) {
    const value = walker.file.member(walker.field(node, "object"), node.field("attribute"));
    return walker.file.narrowed(node) ?? value;
  },
  dotted_name: (walker, { operands: [head, ...rest] }) =>
    rest.reduce((of, name) => walker.file.member(of, name), walker.visit(head)),
  subscript(walker, { operands: [of, index, ...rest] }) {
    const value = walker.visit(of);
    walker.visitAll(index ? [index, ...rest] : []);
    return index?.type === "slice"
      ? value
      : t.element(value, index?.type === "integer" ? Number(index.text) : undefined);
  },
  call: invocation,
  decorator: (walker, { operands: [value] }) =>
    value && value.type !== "call" ? walkCallee(walker, value) : walker.visit(value),
  keyword_argument: (walker, node) => walker.field(node, "value") && t.UNKNOWN,
  assignment,
  named_expression(walker, node) {
    const value = walker.field(node, "value");
    walker.assign(node.name, value, node.end);
    return value;
  },
  as_pattern: binding,
  for_statement(walker, node) {
    const source = node.field("right");
    walker.assign(node.field("left"), t.iterated(walker.visit(source)), source?.end ?? node.start);
    walker.field(node, "body");
    return walker.field(node, "alternative");
  },
  "global_statement nonlocal_statement"(walker, node): undefined {
    for (const name of node.operands) walker.inFunction?.outerNames.add(name.text);
  },
  return_statement: (walker, { operands: [value] }) =>
    value && gather(walker.inFunction?.returned, walker.visit(value)),
  yield(walker, node) {
    const value = walker.visit(node.operands[0]);
    return gather(walker.inFunction?.yielded, node.child("from") ? t.iterated(value) : value);
  },
  await: (walker, node) => t.awaited(walker.visit(node.operands[0])),
  parenthesized_expression: firstOperand,
  boolean_operator(walker, node) {
    const values = walker.operands(node);
    return node.child("and") ? values.at(-1) : t.either(...values);
  },
  binary_operator(walker, node) {
    const [left = t.UNKNOWN] = walker.operands(node);
    const method = OPERATORS.get(operatorOf(node));
    return method ? t.first(t.call(t.member(left, method)), left) : left;
  },
  conditional_expression(walker, { operands: [chosen, condition, other] }) {
    walker.visit(condition);
    return t.either(walker.visit(chosen), walker.visit(other));
  },
  "list set": (walker, node) => t.listOf(walker.operands(node)),
  "tuple expression_list": (walker, node) => t.container("tuple", ...walker.operands(node).slice(0, 8)),
  list_splat: (walker, node) => t.iterated(walker.visit(node.operands[0])),
  dictionary(walker, node) {
    const values = node.operands.map((pair) => walker.operands(pair)[1] ?? t.UNKNOWN);
    return t.container("map", t.UNKNOWN, t.element(t.listOf(values)));
  },
  "list_comprehension set_comprehension dictionary_comprehension generator_expression": comprehension,
};
