import {
  block,
  type Callable,
  type Rules,
  type SourceText,
  type SyntaxNode,
  skip,
  type Term,
  t,
} from "../../dialect.ts";
import { qualifiedClass } from "../../java/jvm.ts";
import { findDeclaredType, findName, operandAfter, plainName } from "../declarations.ts";
import { findBareName, findMember, type Meaning } from "./names.ts";
import { builtIn, findWords, listNames, typeNamed } from "./types.ts";
import { type KotlinWalker, RECEIVER } from "./walker.ts";

/** The standard functions that hand their receiver to a lambda as `it`, or as `this`, and those that then return it. */
const PASSES_IT = /^(?:let|also|takeIf|takeUnless|use)$/;
const PASSES_THIS = /^(?:run|apply|with)$/;
const RETURNS_RECEIVER = /^(?:also|apply|takeIf|takeUnless)$/;

interface LambdaContext {
  readonly parameter: (index: number) => Term;
  readonly receiver: Term;
  readonly label?: string;
  readonly isThis?: boolean;
}

/** Declares `name: Type` or `(a, b)`. */
export function declareVariables(walker: KotlinWalker, node: SyntaxNode | undefined, value: Term): void {
  if (node?.type === "multi_variable_declaration") {
    for (const part of node.operands) declareVariables(walker, part, t.UNKNOWN);
  } else if (node) {
    const type = findDeclaredType(node);
    walker.declare(findName(node), type ? walker.visit(type) : value);
  }
}

export function findVariables(node: SyntaxNode): SyntaxNode | undefined {
  return node.child("variable_declaration") ?? node.child("multi_variable_declaration");
}

function expecting(type: Term | undefined, label?: string): LambdaContext {
  return {
    parameter: (index) => t.parameter(type, index),
    receiver: type ? t.ownMember(type, RECEIVER) : t.NOTHING,
    label,
  };
}

function walkLambda(walker: KotlinWalker, node: SyntaxNode, context: LambdaContext): Callable {
  const { receiver: value, label, isThis = false } = context;
  return walker.file.inScope("function", () => {
    const list = node.child("lambda_parameters");
    if (!list && !isThis) walker.file.write(t.fieldKey("it"), context.parameter(0));
    for (const [index, part] of (list?.operands ?? []).entries())
      declareVariables(walker, part, context.parameter(index));
    const statements = node.operands.filter((part) => part !== list);
    return t.callable(
      undefined,
      walker.withReceivers([{ value, label, isThis }], () => walker.visitAll(statements).at(-1)),
    );
  });
}

function useName(walker: KotlinWalker, name: SourceText, access: "get" | "set" = "get"): Term {
  if (name.text === "null") return t.NOTHING;
  if (name.text === "true" || name.text === "false") return builtIn("Boolean");
  if (name.text === "break" || name.text === "continue") return t.NOTHING;
  return walker.findLocal(t.fieldKey(plainName(name)), name) ?? use(walker, findBareName(walker, name, access), name);
}

function use(walker: KotlinWalker, { target, value }: Meaning, name: SourceText): Term {
  walker.file.use(target, name);
  return value;
}

/** The class of `a.b.Name`, if `a` is not a variable. Whether it is a property cannot be told here. */
function findQualifiedClass(walker: KotlinWalker, node: SyntaxNode): Term | undefined {
  const isPath = node.end - node.start < 200 && /^(?:[a-z]\w*\.)+[A-Z]\w*$/.test(node.text);
  const isVariable = isPath && walker.file.scope.find(t.fieldKey(node.text.slice(0, node.text.indexOf("."))));
  return isPath && !isVariable ? qualifiedClass(node.text) : undefined;
}

/** What `of.name` or `of::name` means, and the value of `of`. */
function findNavigated(
  walker: KotlinWalker,
  node: SyntaxNode,
  name: SyntaxNode,
  access: number | "get" | "set",
): [Meaning, Term] {
  const of = walker.visit(node.operands[0]);
  if (node.child("::")) return [findMember(walker, t.either(of, t.instance(of)), name, "any"), of];
  const { target, value } = findMember(walker, of, name, access);
  const type = findQualifiedClass(walker, node);
  const own = type?.op === "first" ? (type.of[0] ?? t.NOTHING) : t.NOTHING;
  return [type ? { target: t.first(own, target), value: t.first(own, value) } : { target, value }, of];
}

function navigation(walker: KotlinWalker, node: SyntaxNode): Term | undefined {
  const name = node.operands.at(-1);
  if (!name || name.text === "class") return walker.visit(node.operands[0]) && builtIn("KClass");
  return use(
    walker,
    findNavigated(walker, node, name, node.within("assignment") && node.role === "left" ? "set" : "get")[0],
    name,
  );
}

/** Walks the arguments of a call that has been recorded. A named argument's position says nothing about its type. */
export function walkArguments(
  walker: KotlinWalker,
  callee: Term,
  given: readonly SyntaxNode[],
  label?: string,
): Term[] {
  return given.map((argument, index) => {
    const value = argument.type === "value_argument" ? argument.operands.at(-1) : argument;
    const isNamed = argument.type === "value_argument" && argument.child("=") !== undefined;
    // A trailing lambda is the last argument, however many defaults come before it.
    const position = argument.type === "lambda_literal" ? -1 : index;
    const expected = isNamed ? undefined : t.parameter(callee, position, given.length);
    const result =
      value?.type === "lambda_literal"
        ? walkLambda(walker, value, expecting(expected, label))
        : walker.visit(value, expected);
    return isNamed ? t.UNKNOWN : result;
  });
}

/** `value.apply { … }`, `with(value) { … }` and the like. */
function scopeFunction(walker: KotlinWalker, label: string, subject: Term, lambda: SyntaxNode): Term {
  const isThis = PASSES_THIS.test(label);
  const context = { parameter: () => subject, receiver: isThis ? subject : t.NOTHING, label, isThis };
  const { returns } = walkLambda(walker, lambda, context);
  return RETURNS_RECEIVER.test(label) ? subject : returns;
}

function invocation(walker: KotlinWalker, node: SyntaxNode): Term | undefined {
  const lambda = node.child("annotated_lambda")?.child("lambda_literal");
  // The grammar reads `f(x) { … }` as a call of `f(x)`.
  const isSplit =
    !node.child("value_arguments") &&
    node.operands[0]?.type === "call_expression" &&
    !node.operands[0].child("annotated_lambda");
  const call = (isSplit && node.operands[0]) || node;
  let [written] = call.operands;
  // It also reads `!f(x)` as a call of `!f`.
  while (written?.type === "unary_expression") written = written.field("argument");
  if (!written) return undefined;
  const given = [...(call.child("value_arguments")?.operands ?? []), ...(lambda ? [lambda] : [])];
  const name = written.type === "navigation_expression" ? written.operands.at(-1) : written;
  if (name?.type !== "identifier") {
    const callee = walker.visit(written);
    return t.call(callee, walkArguments(walker, callee, given));
  }
  if (name.text === "with" && lambda && given.length === 2)
    return scopeFunction(walker, name.text, walker.visit(given[0]?.operands.at(-1)), lambda);

  const variable = name === written ? walker.file.scope.find(t.fieldKey(name.text))?.writes.at(-1)?.value : undefined;
  if (variable?.op === "shape" || variable?.op === "function")
    return t.call(variable, walkArguments(walker, variable, given));
  const [{ target }, subject] =
    name === written ? [findBareName(walker, name, given.length)] : findNavigated(walker, written, name, given.length);
  const site = walker.file.call(walker.file.use(target, name), name, node.source.slice(written.start, name.end));
  const hidden = findWords(node.source, name.end, call.operands[1]?.start ?? name.end, /(?<=<[\w.]*)\b\w+/g);
  const types =
    hidden.length > 0 ? [t.instance(typeNamed(walker, hidden))] : walker.operands(call.child("type_arguments"));
  if (lambda && given.length === 1 && (PASSES_IT.test(name.text) || PASSES_THIS.test(name.text)))
    return scopeFunction(walker, name.text, subject ?? findThis(walker), lambda);
  site.values = walkArguments(walker, target, given, name.text);
  return t.call(target, site.values, types);
}

function infix(walker: KotlinWalker, { operands: [left, name, right] }: SyntaxNode): Term | undefined {
  if (!name || !right) return undefined;
  const { target } = findMember(walker, walker.visit(left), name, 1);
  const site = walker.file.call(walker.file.use(target, name), name);
  site.values = [walker.visit(right)];
  return t.call(target, site.values);
}

/** `Base(x)` in a list of supertypes, or an annotation with arguments. */
function construction(walker: KotlinWalker, node: SyntaxNode): Term | undefined {
  const [written, list] = [node.child("user_type"), node.child("value_arguments")];
  if (!written || !list) return walker.visitParts(node);
  const type = typeNamed(walker, listNames(written));
  const site = walker.file.call(type, written, written.text.split("<")[0]);
  site.values = walkArguments(walker, type, list.operands);
  const [head, ...rest] = list.children.length === 2 ? findWords(node.source, list.start, list.end) : [];
  if (head) rest.reduce((of, name) => use(walker, findMember(walker, of, name, "get"), name), useName(walker, head));
  return t.instance(type, walker.operands(written.child("type_arguments")));
}

function findThis({ receivers }: KotlinWalker, label?: string): Term {
  if (label !== undefined) return receivers.find((each) => each.label === label)?.value ?? t.UNKNOWN;
  const sure = receivers.findIndex(({ isThis }) => isThis);
  return t.first(...receivers.slice(0, sure + 1).map(({ value }) => value), ...(sure < 0 ? [t.UNKNOWN] : []));
}

/** A type test gives a variable that type where it is known to have passed. */
function narrow(walker: KotlinWalker, subject: SyntaxNode | undefined, value: Term, from: number, until: number): void {
  const binding = subject?.type === "identifier" ? walker.file.scope.find(t.fieldKey(subject.text)) : undefined;
  binding?.writes.push({ value, from, until, narrows: true });
}

function typeTest(walker: KotlinWalker, node: SyntaxNode): Term {
  walker.field(node, "left");
  const type = walker.field(node, "right");
  let test = node;
  while (test.within("binary_expression", "parenthesized_expression")) test = test.parent as SyntaxNode;
  const branch = test.within("if_expression");
  const subject = node.field("left")?.field("right") ?? node.field("left");
  const end = branch ? (branch.child("else")?.start ?? branch.end) : test.end;
  if (node.child("is")) narrow(walker, subject, type, node.end, end);
  else if (branch) narrow(walker, subject, type, end, branch.parent?.end ?? end);
  return builtIn("Boolean");
}

function when(walker: KotlinWalker, node: SyntaxNode): Term {
  return walker.inBlock(() => {
    const subject = node.child("when_subject");
    const variable = subject?.child("variable_declaration");
    declareVariables(walker, variable, walker.visit(subject?.operands.at(-1)));
    const results = node.operands
      .filter((part) => part !== subject)
      .map((entry) => {
        const conditions = entry.fields("condition");
        const [type = t.UNKNOWN] = walker.visitAll(conditions);
        if (conditions.length === 1 && conditions[0]?.child("is"))
          narrow(walker, variable ? findName(variable) : subject?.operands.at(-1), type, entry.start, entry.end);
        return walker.visit(operandAfter(entry, "->"));
      });
    return t.oneOf(results);
  });
}

function stringLiteral(walker: KotlinWalker, node: SyntaxNode): Term {
  for (const part of node.operands) {
    if (part.type === "interpolation") walker.visitParts(part);
    // The grammar leaves `$name` as text.
    else if (part.text === "$")
      for (const name of findWords(node.source, part.end, node.end, /^[A-Za-z_]\w*/g)) useName(walker, name);
  }
  return builtIn("String");
}

export const EXPRESSION_RULES: Rules<KotlinWalker> = {
  identifier: (walker, node) =>
    useName(walker, node, node.within("assignment") && node.role === "left" ? "set" : "get"),
  navigation_expression: navigation,
  call_expression: invocation,
  infix_expression: infix,
  constructor_invocation: construction,
  callable_reference(walker, node) {
    const [name, type] = [node.operands.at(-1), node.child("user_type")];
    if (!name || name === type) return walker.visitParts(node);
    return use(
      walker,
      type ? findMember(walker, walker.visit(type), name, "any") : findBareName(walker, name, "any"),
      name,
    );
  },
  lambda_literal: (walker, node, expected) => walkLambda(walker, node, expecting(expected)),
  this_expression: (walker, node) => findThis(walker, node.child("identifier")?.text),
  super_expression: (walker, node) =>
    node.child("user_type") ? walker.visit(node.child("user_type")) : walker.owner && t.superOf(walker.owner),
  is_expression: typeTest,
  when_expression: when,
  "parenthesized_expression annotated_expression as_expression type_test unary_expression": (walker, node) =>
    walker.operands(node).at(-1),
  binary_expression(walker, node) {
    const values = walker.operands(node);
    return node.child("?:") ? t.either(...values) : undefined;
  },
  if_expression: (walker, node) => t.either(...walker.operands(node).slice(1)),
  "return_expression throw_expression": (walker, node) =>
    walker.visitAll(node.operands.filter(({ role }) => role !== "label")) && t.NOTHING,
  index_expression(walker, node) {
    const [of = t.UNKNOWN, ...values] = walker.operands(node);
    return t.first(t.call(t.ownMember(of, `${values.length} get`)), t.element(of));
  },
  block: (walker, node) => walker.inBlock(() => walker.operands(node).at(-1)),
  do_while_statement: block,
  for_statement: (walker, node) =>
    walker.inBlock(() => {
      declareVariables(walker, findVariables(node), t.iterated(walker.visit(operandAfter(node, "in"))));
      return walker.visit(operandAfter(node, ")"));
    }),
  catch_block: (walker, node) =>
    walker.inBlock(() => {
      declareVariables(walker, node, t.UNKNOWN);
      return walker.visit(node.child("block"));
    }),
  "string_literal multiline_string_literal": stringLiteral,
  number_literal: (_, { text }) => builtIn(text.endsWith("L") ? "Long" : "Int"),
  float_literal: (_, { text }) => builtIn(/f$/i.test(text) ? "Float" : "Double"),
  character_literal: () => builtIn("Char"),
  "label shebang package_header": skip,
};
