/** How classes and their members are named and looked up. Java and Kotlin share this, so each finds the other's. */

import { type Term, t } from "../dialect.ts";

/** How many extra arguments a variadic method is indexed for. */
export const VARIADIC_SPREAD = 8;
export const IMPLICIT = /^(?:serialVersionUID|readObject|writeObject|readResolve|writeReplace)$/;

/** Overloads with different parameter counts are separate members, so one never hides another. */
export function methodKey(name: string, count: number | "any"): string {
  return `${count} ${name}`;
}

export function classKey(qualified: string): string {
  return `class ${qualified}`;
}

/** `a.b.Outer.Inner`. By convention the first name with a capital is a class. */
export function qualifiedClass(path: string): Term {
  const names = path.split(".");
  const end = names.findIndex((name) => /^[A-Z]/.test(name)) + 1 || names.length;
  const outermost = t.first(t.published(classKey(names.slice(0, end).join("."))), t.external(path));
  return names.slice(end).map(t.typeKey).reduce(t.member, outermost);
}
