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
/** All but `import { a } from` and `export { a } from`, unless those name the default. */
const WHOLE_IMPORT = new RegExp(
  String.raw`(?:${LOAD}|(?:[^\s}]|\b(?:default|import\s+(?!type\s*\{)[\w$])[^;"'}]*\})\s*\bfrom${GAP})${SPECIFIER}`,
  "g",
);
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
  listWholeImports: (text, path) =>
    [...text.matchAll(WHOLE_IMPORT).map(([, specifier]) => specifier), findOriginal(path)].filter(isDefined),
  mayLeadTo(specifier, path) {
    // A relative path ends in the name of the file, or of a folder above it.
    const name = /^\.\.?\/(?:.*\/)?([^./?]+)[^/]*$/.exec(specifier)?.[1];
    return name === undefined ? !hasPlatformScheme(specifier) : `/${path}`.includes(`/${name}`);
  },
  unnamed: ["default", "type default"],
};
