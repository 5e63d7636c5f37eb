import type { Extraction } from "../dialect.ts";

/** `[Attribute]` or `#[Attribute]`. */
const ATTRIBUTE = /^\s*#?\[(?!\[)/;
/** The attributes of C and C++ that keep a definition alive. They may have been hidden from the parser. */
const KEEPING_ATTRIBUTE = /(?:\[\[|__attribute__)[^;{}]*(?:used|constructor|destructor|section|weak)[^;{}]*$/;
const MAX_HEAD_LENGTH = 200;

/** Marks the units that a framework may call because they have an attribute. */
export function markAttributed(file: Extraction): void {
  for (const [index, { unit, startIndex, nameIndex }] of file.declarations.entries()) {
    const hasAttribute =
      ATTRIBUTE.test(file.text.slice(startIndex, nameIndex)) ||
      KEEPING_ATTRIBUTE.test(file.text.slice(Math.max(nameIndex - MAX_HEAD_LENGTH, 0), nameIndex));
    if (hasAttribute) file.markEntryAndOwners(index);
    if (/\boverride\b|\bfinal$/.test(unit.signature)) file.entries.add(index);
  }
}
