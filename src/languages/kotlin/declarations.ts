/** Reads the parts of a declaration, few of which the grammar gives a role. */

import type { SyntaxNode } from "../language.ts";

export const CLASS_BODIES = ["class_body", "enum_class_body"];

export function hasModifier(node: SyntaxNode, modifier: string): boolean {
  return node.child("modifiers")?.operands.some(({ text }) => text === modifier) ?? false;
}

export function isType({ type }: SyntaxNode): boolean {
  return /^(?:user|nullable|function|parenthesized|non_nullable)_type$/.test(type);
}

/** A name may be written between backticks. */
export function plainName(node: Pick<SyntaxNode, "text">): string {
  return node.text.replaceAll("`", "");
}

export function findName(node: SyntaxNode): SyntaxNode | undefined {
  return node.name ?? (node.child("variable_declaration") ?? node).child("identifier");
}

/** The `String` of `fun String.shout()`. */
export function findReceiverType(node: SyntaxNode): SyntaxNode | undefined {
  const start = findName(node)?.start ?? 0;
  return node.operands.find((child) => isType(child) && child.start < start);
}

/** The type of a variable or parameter, or the result of a function. */
export function findDeclaredType(node: SyntaxNode): SyntaxNode | undefined {
  const start = findName(node)?.start ?? 0;
  return (node.child("variable_declaration") ?? node).operands.find((child) => isType(child) && child.start > start);
}

/** What follows a token, such as the value after `=`. */
export function operandAfter(node: SyntaxNode, token: string): SyntaxNode | undefined {
  const end = node.child(token)?.end ?? Infinity;
  return node.operands.find(({ start }) => start >= end);
}

export function findClassBody(node: SyntaxNode): SyntaxNode | undefined {
  return node.operands.find(({ type }) => CLASS_BODIES.includes(type));
}
