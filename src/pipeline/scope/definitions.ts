/** Judges from text alone where a name may be defined, so that few files need parsing. */

import { IMPORT_OR_COMMENT } from "../../languages/patterns.ts";
import type { SourceFile } from "../../source/source-file.ts";
import type { Unit } from "../../syntax/unit.ts";

export const WORD = /[\p{L}\p{N}_]+/gu;

/** A longer line is minified code or data. */
const LONGEST_LINE = 1000;

// These describe the text before the name, and after it.
const DECLARING_KEYWORD =
  /\b(?:class|interface|trait|type|typealias|module|mod|namespace|record|object|protocol|fn|func|fun|def|function|let|var|val|define|macro_rules!|attr_\w+|alias\w*)[\s*:]+(?:mut\s+|[\w.:]+[.:])?\$?$/;
/** In C these also come before each use of the type. */
const TYPE_KEYWORD = /\b(?:struct|enum|union|const|static)\s+$/;
const IN_EXPRESSION = /[=("'`!|+]|\b(?:return|new|await|if|else|while|throw|raise|yield|assert|case|go|defer|in)\b/;
const MEMBER_ACCESS = /(?:\.|->)$/;
const ASSIGNMENT = /^\s*(?::[^=]*)?=(?!=)/;
const ANOTHER_NAME = /^[\s*&]+(?!extends\b|implements\b|where\b|final\b)\w|^\s*\*|^(?:\.|::|->)/;
/** Parentheses that end a statement, or that hold a string and open no body. */
const ARGUMENTS = /^\(.*\)[;,]$|^\([^=:]*["'].*[^{]$/;

/** Whether the line may define a word that passes the test. False only where each such word reads as a use. */
export function mayDefine(line: string, isWanted: (word: string) => boolean, path: string): boolean {
  if (line.length > LONGEST_LINE) return false;
  const text = line.trim();
  if (IMPORT_OR_COMMENT.test(text) && !/^\*\s?\w+\(|^\/\*.*\*\/\s*\S|^# +define/.test(text)) return false;
  return text.matchAll(WORD).some(({ 0: word, index }) => {
    if (!isWanted(word)) return false;
    const after = text.slice(index + word.length);
    if (DECLARING_KEYWORD.test(text.slice(0, index))) return true;
    // Only the last statement counts, without its receiver, annotation arguments or type arguments.
    const before = text.slice(0, index).replace(/^.*[{;}]|\([^()]*\)|\[[^[\]]*\]|<[^<>]*>/g, "");
    if (/\btypedef\b|\(\s*\*\s*$|\b(?:private|protected|public|readonly)\s+(?:\S+\s+)?\$?$/.test(before)) return true;
    if (IN_EXPRESSION.test(before)) return false;
    if (MEMBER_ACCESS.test(before)) return ASSIGNMENT.test(after);
    // Go writes a field's type after its name, and the other languages write it before.
    if (ANOTHER_NAME.test(after)) return path.endsWith(".go") && /^\s/.test(after) && !before.endsWith("*");
    if (TYPE_KEYWORD.test(before)) return !/^\s*[),]/.test(after);
    return (
      before.trim() !== "" ||
      !(ARGUMENTS.test(after) || (path.endsWith(".c") && /^\s/.test(line) && after.startsWith("(")))
    );
  });
}

/** Whether the unit only announces what is defined elsewhere, as a prototype or a member of an interface does. */
export function isDeclaration(file: SourceFile, { type, lines, parent, signature }: Unit): boolean {
  if (/\.(?:d\.[cm]?ts|pyi)$/.test(file.path) || /^(?:export )?(?:extern(?! ")|declare)\b/.test(signature)) return true;
  const text = file.text
    .split("\n", lines.end)
    .slice(lines.start - 1)
    .join("\n");
  const owner = parent === null ? undefined : file.units[parent]?.type;
  const endsWithoutBody = /;\s*(?:\/[/*].*)?$/.test(text) && !/\}\s*;?\s*$|=>|^[^(]*=/.test(text);
  if (owner === "interface" || owner === "trait" || owner === "type") return !/\}\s*$/.test(text) || type === "field";
  if (type === "function" || type === "method") return endsWithoutBody;
  return /^\s*(?:(?:pub(?:\(\w+\))? )?mod|class|typedef struct \w+) \w+;/.test(text);
}
