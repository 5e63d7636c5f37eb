/**
 * What Vue, Svelte and Astro share. A *component* is a file of scripts and markup. It is parsed as TypeScript, with the
 * markup blanked out around its expressions, so every offset stays. The markup is one unit, the *template*.
 */

import type { Language, UnitRule } from "../language.ts";
import { typescript } from "../typescript/index.ts";
import type { Markup } from "./markup.ts";
import { MarkupReader, type Syntax } from "./reader.ts";

export const TEMPLATE = "<template>";

/** A comment in markup, a script or a style. In markup `//` and `/*` may be part of a path, so a space must precede. */
const COMMENT = /<!--.*?-->|(?<![^\s{])\/\*.*?\*\/|(?<!\S)\/\/[^\n]*/gs;

/** Notes store fingerprints that are made of these tokens, so they must not change. */
function listTokens(code: string): string[] {
  const plain = code.replace(COMMENT, " ").replaceAll("'", '"');
  return plain.replace(/;|,(?=\s*[)\]}])|\/(?=>)/g, " ").match(/[\p{L}\d_$]+|\S/gu) ?? [];
}

/** Parsing a file, finding its units and finding its calls all need its markup, one after the other. */
export function markupReader(syntax: Syntax): (text: string) => Markup {
  let last: Markup | undefined;
  return (text) => {
    if (last?.text !== text) last = new MarkupReader(text, syntax);
    return last;
  };
}

export function componentLanguage(
  id: string,
  read: (text: string) => Markup,
  loadCalls: Language["loadCalls"],
): Language {
  const template: UnitRule = (node, _, text) =>
    node.within("program") && node.start === read(text).template?.start
      ? { type: "module", name: TEMPLATE, signature: TEMPLATE, nameNode: node, node, exported: true }
      : undefined;
  return {
    ...typescript,
    id,
    extensions: [id],
    interpreters: [],
    loadCalls,
    extractCode: (text) => read(text).toProgram(),
    rules: { ...typescript.rules, statement_block: template },
    lexer: { tokens: listTokens, always: false },
  };
}
