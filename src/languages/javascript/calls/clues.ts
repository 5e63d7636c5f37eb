import { isDefined } from "../../../support/collections.ts";
import { type ClueRules, LOADS_BY_PATTERN, PICKS_MEMBERS, wordOfKey } from "../../dialect.ts";
import { hasPlatformScheme } from "../packages.ts";
import { defaultKey, findOriginal } from "./modules.ts";

const MAY_BE_SCRIPT = "(script)";
/** A file that matches is not a script, whose names would be global. */
export const MODULE_TEXT = /\b(?:require\(|exports\b)|^(?:import\s+[\w{*"']|export\s)/m;

const GAP = String.raw`(?:\s|/\*[\s\S]*?\*/|//.*\n)*`;
const LOAD = String.raw`\b(?:import|require)${GAP}\(${GAP}`;
const SPECIFIER = String.raw`["'\x60]([^"'\x60\n]*)`;
const LOADED = new RegExp(`${LOAD}${SPECIFIER}`, "g");
const FROM = new RegExp(String.raw`\bfrom${GAP}${SPECIFIER}`, "g");
const NAMES_DEFAULT = /\b(?:default|import\s+(?!type\s*\{)[\w$])/;
/** A path that is put together counts only if it starts as that of a file does. */
const PATTERN_LOAD = new RegExp(
  String.raw`(?:\bimport\.meta\.glob(?:Eager)?|\brequire\.context)\s*[(<]|${LOAD}(?:\x60[.@~#$/][^\x60]*\$\{|(["'\x60])(?:(?!\1).)*\1${GAP}\+)`,
);
const PICK = /\[|\*\s*as\b|\b(?:import|require)\b/;

export const clues: ClueRules = {
  *scan(text, path) {
    if (!MODULE_TEXT.test(text)) yield MAY_BE_SCRIPT;
    if (PICK.test(text)) yield PICKS_MEMBERS;
    if (PATTERN_LOAD.test(text)) yield LOADS_BY_PATTERN;
    if (/\bimport\s*\(/.test(text)) yield "default";
    yield defaultKey(path);
  },
  ofPublisher(key) {
    if (key.startsWith("global ")) return [MAY_BE_SCRIPT, wordOfKey(key)];
    return /^(?:default|component) /.test(key) ? [key] : undefined;
  },
  listWholeImports(text, path) {
    const whole = [...text.matchAll(LOADED), ...text.matchAll(FROM).filter(({ index }) => takesWhole(text, index))];
    return [...whole.map(([, specifier]) => specifier), findOriginal(path)].filter(isDefined);
  },
  mayLeadTo(specifier, path) {
    // A relative path ends in the name of the file, or of a folder above it.
    const name = /^\.\.?\/(?:.*\/)?([^./?]+)[^/]*$/.exec(specifier)?.[1];
    return name === undefined ? !hasPlatformScheme(specifier) : `/${path}`.includes(`/${name}`);
  },
  unnamed: ["default", "type default"],
  privateReach: "file",
};

/** At a `from`: true for all but `import { a } from` and `export { a } from`, unless those name the default. */
function takesWhole(text: string, from: number): boolean {
  let end = from - 1;
  while (/\s/.test(text.charAt(end))) end--;
  if (text[end] !== "}") return true;
  let start = end;
  while (start > 0 && !`;"'}`.includes(text.charAt(start - 1))) start--;
  return NAMES_DEFAULT.test(text.slice(start, end));
}
