/**
 * Reads tree-sitter's trees straight from WebAssembly's memory. Its cursor takes several calls for each node, which
 * together cost as much as the parse. The offsets are those of the pinned version, and a test compares with the cursor.
 *
 * A *subtree* is a slot of two words. A small leaf lies *inline* in the slot; any other slot points to a record, and
 * the slots of its children lie just before that. A *hidden* subtree is no node, and its children take its place.
 */

import type { Language, Tree } from "web-tree-sitter";
import { memoize } from "../support/lazy.ts";

/** Emscripten puts its views of the memory here, and replaces them when the memory grows. */
export const runtime = {} as { HEAPU8: Uint8Array; HEAPU16: Uint16Array; HEAPU32: Uint32Array };

export const SLOT_BYTES = 8;
const ERROR_SYMBOL = 0xffff;
/** The byte offsets of the fields. Lengths count the bytes of UTF-16. */
export const INLINE = { flags: 0, symbol: 1, padding: 6, size: 7 } as const;
export const RECORD = {
  padding: 4,
  size: 16,
  errorCost: 32,
  childCount: 36,
  symbol: 40,
  flags: 44,
  production: 66,
} as const;
export const INLINE_FLAG = { isInline: 1, visible: 2, extra: 8, missing: 32 } as const;
export const RECORD_FLAG = { visible: 1, extra: 4, missing: 512 } as const;
const LANGUAGE = { maxAliases: 36, fieldSlices: 64, fieldEntries: 68, publicSymbols: 76, aliases: 84 } as const;

/** What a rule of the grammar says of its children, by their places among those that are not extras, such as comments. */
export interface Production {
  /** The symbols that they are shown as, or 0. */
  readonly aliases: readonly number[];
  readonly roles: readonly (string | undefined)[];
}

export interface Kind {
  readonly type: string;
  readonly named: boolean;
}

/** The tree starts with the slot of its root. */
export function addressOf(object: Tree | Language): number {
  return (object as unknown as [number])[0];
}

export const readGrammar = memoize((language: Language) => {
  const half = (address: number): number => runtime.HEAPU16[address >>> 1] as number;
  const table = (field: number): number => runtime.HEAPU32[(addressOf(language) + field) >>> 2] as number;
  const width = half(addressOf(language) + LANGUAGE.maxAliases);
  return {
    readKind(symbol: number): Kind {
      if (symbol === ERROR_SYMBOL) return { type: "ERROR", named: true };
      const id = half(table(LANGUAGE.publicSymbols) + 2 * symbol);
      return { type: language.types[id] || "ERROR", named: language.nodeTypeIsNamed(id) };
    },
    readProduction(id: number): Production {
      const aliasAt = (place: number): number =>
        id === 0 ? 0 : half(table(LANGUAGE.aliases) + 2 * (id * width + place));
      const roles = Array<string | undefined>(width).fill(undefined);
      const slice = table(LANGUAGE.fieldSlices) + 4 * id;
      for (let index = 0; language.fieldCount > 0 && index < half(slice + 2); index++) {
        const entry = table(LANGUAGE.fieldEntries) + 4 * (half(slice) + index);
        const [place = 0, isInherited] = runtime.HEAPU8.subarray(entry + 2, entry + 4);
        if (!isInherited) roles[place] ??= language.fields[half(entry)] ?? undefined;
      }
      return { aliases: Array.from({ length: width }, (_, place) => aliasAt(place)), roles };
    },
  };
});
