import { bareName } from "../syntax/anchors.ts";
import { type Extraction, type Term, t } from "./dialect.ts";

/**
 * For a file that stands in for another module, as a type stub or one platform's version does. Imports lead to that
 * module, so a use of one of its exports may mean the unit of the same name here.
 */
export function linkCounterparts(file: Extraction, module: Term, defaultExport?: string): void {
  const counterparts: Term[] = [];
  for (const [index, { unit, nameIndex }] of file.declarations.entries()) {
    const owner = unit.parent === null ? module : counterparts[unit.parent];
    if (!owner || !unit.exported) continue;
    const name = bareName(unit.name);
    const key = unit.name === defaultExport ? "default" : name;
    const target = t.member(owner === module ? owner : t.either(owner, t.instance(owner)), key);
    counterparts[index] = target;
    file.addOverrideOf(target, name, index, nameIndex);
  }
}
