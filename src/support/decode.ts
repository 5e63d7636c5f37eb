import { isUtf8 } from "node:buffer";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";

/**
 * Turns bytes into text with the "decode" algorithm of the WHATWG Encoding Standard. A byte order mark decides first
 * and is dropped, then a known `declared` label. Other text is UTF-8 if it is valid as such, and otherwise Windows-1252.
 */
export function decodeText(bytes: Uint8Array, declared = ""): string {
  return legacyHookDecode(bytes, normalizeEncoding(declared) ?? (isUtf8(bytes) ? "utf-8" : "windows-1252"));
}
