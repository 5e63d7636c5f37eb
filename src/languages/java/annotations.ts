/** What annotations say about who uses a declaration. */

import type { SyntaxNode } from "../dialect.ts";

const PLAIN_ANNOTATION =
  /^@(?:Override|SuppressWarnings|Deprecated|SafeVarargs|Nullable|NonNull|FunctionalInterface)\b/;
/** Spring's `@Value` takes a string, and Lombok's does not. */
const LOMBOK_ACCESSORS = /^@(?:lombok\.)?(?:Data|Value|Getter|Setter|With)\b(?!\(")/;

/** Those of a field include its class's, since a framework that is handed a class reads its fields. */
function listAnnotations(node: SyntaxNode): string[] {
  const body = node.type === "field_declaration" ? (node.parent?.within("enum_body") ?? node.parent) : undefined;
  return [node, body?.parent].flatMap((each) => each?.child("modifiers")?.operands.map(({ text }) => text) ?? []);
}

/** A framework may use a declaration just because it is annotated. */
export function isHandedToFramework(node: SyntaxNode): boolean {
  return listAnnotations(node).some((text) => !PLAIN_ANNOTATION.test(text));
}

export function isMarkedAsOverride(node: SyntaxNode): boolean {
  return listAnnotations(node).includes("@Override");
}

export function allowsUnused(node: SyntaxNode): boolean {
  return listAnnotations(node).some((text) => /^@SuppressWarnings\b.*"unused/s.test(text));
}

/** JUnit then takes a test's arguments from the method of the same name. */
export function takesArgumentsFromNamesake(node: SyntaxNode): boolean {
  return listAnnotations(node).includes("@MethodSource");
}

/** The methods that Lombok may write for a field. */
export function listAccessors(field: SyntaxNode, name: string): { name: string; isSetter: boolean }[] {
  if (!listAnnotations(field).some((text) => LOMBOK_ACCESSORS.test(text))) return [];
  const property = name.replace(/^is(?=[A-Z])/, "").replace(/^./, (letter) => letter.toUpperCase());
  return ["get", "is", "set", "with"].map((verb) => ({
    name: verb + property,
    isSetter: verb === "set" || verb === "with",
  }));
}
