import { languageOf } from "../../src/languages/index.ts";
import { parseOutline } from "../../src/syntax/outline.ts";

export function outline(extension, text) {
  return parseOutline(languageOf(`file.${extension}`), text);
}

/** Each unit as `type name`, with a `+` before those that are exported. */
export async function listing(extension, text) {
  const { units, errorLines } = await outline(extension, text);
  if (errorLines.length > 0) throw new Error(`Syntax errors on lines ${errorLines}`);
  return units.map((unit) => `${unit.exported ? "+" : ""}${unit.type} ${unit.name}`);
}

export async function firstUnit(extension, text) {
  const [unit] = (await outline(extension, text)).units;
  if (!unit) throw new Error(`No unit in ${text}`);
  return unit;
}
