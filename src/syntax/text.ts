import { utf16EncodingOf } from "../support/values.ts";

/** As far as git looks for a NUL when it decides that a file is binary. */
const SNIFFED_BYTES = 8000;

/** A file's text with no BOM and with LF line ends, or undefined if the file is binary. */
export function decodeSource(bytes: Uint8Array): string | undefined {
  // A lone CR stays, since git does not take it for the end of a line.
  return decode(bytes)?.replaceAll("\r\n", "\n");
}

function decode(bytes: Uint8Array): string | undefined {
  const utf16 = utf16EncodingOf(bytes);
  if (utf16) {
    const text = new TextDecoder(utf16).decode(bytes);
    return text.slice(0, SNIFFED_BYTES).includes("\0") ? undefined : text;
  }
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const hasBom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return hasBom ? new TextDecoder().decode(bytes) : Buffer.from(bytes).toString("latin1");
  }
}
