/** Finds what a framework may call, for languages whose calls are resolved by name. */

import { bareName } from "../syntax/anchors.ts";
import { type Extraction, type Shape, type SyntaxNode, t } from "./dialect.ts";

/** `[Attribute]` or `#[Attribute]`. */
const ATTRIBUTE = /^\s*#?\[(?!\[)/;
/** The attributes of C and C++ that keep a definition alive. They may have been hidden from the parser. */
const KEEPING_ATTRIBUTE = /(?:\[\[|__attribute__)[^;{}]*(?:used|constructor|destructor|section|weak)[^;{}]*$/;
const MAX_HEAD_LENGTH = 200;
const BASE_LIST = /^(?:base_list|base_class_clause|base_clause|superclass)$/;

/**
 * Marks the units that have an attribute. And a base class from a dependency may call any method of a class, even a
 * private one, as Unity calls `Start`.
 */
export function markFrameworkEntries(root: SyntaxNode, file: Extraction, family: string): void {
  const classKey = (name: string): string => `${family} class ${name}`;
  const owners = new Map<number, Shape>();
  for (const [index, { unit, startIndex, nameIndex }] of file.declarations.entries()) {
    const hasAttribute =
      ATTRIBUTE.test(file.text.slice(startIndex, nameIndex)) ||
      KEEPING_ATTRIBUTE.test(file.text.slice(Math.max(nameIndex - MAX_HEAD_LENGTH, 0), nameIndex));
    if (hasAttribute) file.markEntryAndOwners(index);
    if (/\b(?:override|final)$/.test(unit.signature)) file.entries.add(index);
    if (unit.type === "class" || unit.type === "struct" || unit.type === "interface") {
      const owner = t.shape("class");
      const list = leafAt(root, nameIndex).parent?.children.find(({ type }) => BASE_LIST.test(type));
      for (const { type, text } of list?.operands ?? []) {
        const name = /(\w+)\s*(?:[<(].*)?$/s.exec(text)?.[1] ?? "";
        // An interface calls only public methods.
        if (type !== "access_specifier" && !/^I[A-Z][a-z]/.test(name))
          owner.bases.push(t.first(t.published(classKey(name)), t.external(name)));
      }
      owners.set(index, owner);
      file.publish(classKey(bareName(unit.name)), owner);
    }
    const owner = unit.type === "method" && !unit.exported && owners.get(unit.parent ?? -1);
    if (owner && owner.bases.length > 0) file.addOverride(owner, bareName(unit.name), leafAt(root, nameIndex));
  }
}

function leafAt(node: SyntaxNode, offset: number): SyntaxNode {
  const child = node.children.find(({ end }) => offset < end);
  return child ? leafAt(child, offset) : node;
}
