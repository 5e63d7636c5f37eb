/** In JavaScript, types are written in comments. Only a project that checks them needs them, so such a use is possible. */

import { type Extraction, t } from "../../dialect.ts";

const TYPED_TAG =
  /\*[ \t]*@(?:type|typedef|param|returns?|prop|property|satisfies|template|extends|implements|throws|this)\s+\{(.*)\}/dg;
const IMPORT_TAG = /\*[ \t]*@import\s+\{([^}]*)\}\s+from\s+["']([^"']+)["']/dg;
/** A type or the operand of `typeof`, with any module that it is taken from. */
const TYPE_NAME = /(typeof\s+)?(?:import\(["']([^"']+)["']\)\.)?(?<![\w$])([A-Za-z_$][\w$]*)/g;

export function useJsdocTypes(file: Extraction): void {
  const source = file.text;
  for (const tag of [...source.matchAll(TYPED_TAG), ...source.matchAll(IMPORT_TAG)]) {
    const [, types = "", imported] = tag;
    for (const { 0: text, 1: query, 2: specifier = imported, 3: name = "", index } of types.matchAll(TYPE_NAME)) {
      if (!query && !/^[A-Z]/.test(name)) continue;
      const start = (tag.indices?.[1]?.[0] ?? tag.index) + index;
      const key = query ? name : t.typeKey(name);
      const target = specifier ? t.member(t.moduleOf(specifier), key) : file.lookUp(key, start);
      file.use(t.maybe(target), { source, start, end: start + text.length, text });
    }
  }
}
