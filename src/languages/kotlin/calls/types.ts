import { firstOperand, type Rules, type SourceText, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { qualifiedClass } from "../../java/jvm.ts";
import { findDeclaredType, isType } from "../declarations.ts";
import { type KotlinWalker, RECEIVER } from "./walker.ts";

/** These get Java's names, so that an argument matches the overload of either language. */
const PRIMITIVE = /^(?:Int|Long|Short|Byte|Char|Float|Double|Boolean)$/;

export function builtIn(name: string): Term {
  return t.instance(t.external(PRIMITIVE.test(name) ? name.toLowerCase() : name));
}

/** The class that `a.b.Outer.Inner` names. */
export function typeNamed({ file }: KotlinWalker, names: readonly SourceText[]): Term {
  const packageLength = Math.max(
    names.findIndex(({ text }) => /^[A-Z]/.test(text)),
    0,
  );
  const [outermost, ...nested] = names.slice(packageLength);
  if (!outermost) return t.UNKNOWN;
  const path = names.slice(0, packageLength + 1).map(({ text }) => text);
  const outer =
    packageLength > 0
      ? file.use(qualifiedClass(path.join(".")), outermost)
      : file.name(outermost, t.typeKey(outermost.text));
  return nested.reduce((of, name) => file.use(t.member(of, t.typeKey(name.text)), name), outer);
}

export function listNames(type: SyntaxNode): SyntaxNode[] {
  return type.operands.filter((part) => part.type === "identifier");
}

/** The names in text that was hidden from the parser, or that it leaves whole. */
export function findWords(
  source: string,
  start: number,
  end: number,
  pattern = /\b(?!class\b)[A-Za-z_]\w*/g,
): SourceText[] {
  return [...source.slice(start, end).matchAll(pattern)].map(({ 0: text, index }) => ({
    source,
    text,
    start: start + index,
    end: start + index + text.length,
  }));
}

export function declareTypeParameters(walker: KotlinWalker, node: SyntaxNode): Term[] {
  const variables = (node.child("type_parameters")?.operands ?? []).map((declaration) => {
    const variable = walker.file.typeVariable(t.typeKey(declaration.child("identifier")?.text ?? ""));
    variable.bound = walker.visit(findDeclaredType(declaration));
    return variable;
  });
  for (const constraint of node.child("type_constraints")?.operands ?? []) walker.visit(findDeclaredType(constraint));
  return variables;
}

function functionType(walker: KotlinWalker, node: SyntaxNode): Term {
  const list = node.child("function_type_parameters");
  const [receiver, result] = [-1, 1].map((side) =>
    node.operands.find((part) => isType(part) && side * (part.start - (list?.start ?? 0)) > 0),
  );
  const signature = t.callable(undefined, walker.visit(result));
  for (const part of list?.operands ?? [])
    signature.parameters.push(walker.visit(isType(part) ? part : findDeclaredType(part)));
  const type = t.shape("object");
  t.put(type.members, t.INVOKE, signature);
  t.put(type.members, RECEIVER, receiver ? walker.visit(receiver) : t.NOTHING);
  return type;
}

export const TYPE_RULES: Rules<KotlinWalker> = {
  user_type: (walker, node) =>
    PRIMITIVE.test(node.text)
      ? builtIn(node.text)
      : t.instance(typeNamed(walker, listNames(node)), walker.operands(node.child("type_arguments"))),
  "nullable_type parenthesized_type non_nullable_type type_projection": (walker, node) =>
    walker.visit(node.operands.find(isType)),
  function_type: functionType,
  "delegation_specifier explicit_delegation": firstOperand,
};
