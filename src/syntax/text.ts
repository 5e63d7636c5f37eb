import { decodeText } from "../support/decode.ts";

/** Git calls a file binary if it has a NUL within this many bytes. */
const SNIFFED_BYTES = 8000;

/** A file's text with no BOM and with LF line ends, or undefined if the file is binary. */
export function decodeSource(bytes: Uint8Array): string | undefined {
  // The NUL is looked for in the text, because UTF-16 is full of NUL bytes.
  if (decodeText(bytes.subarray(0, SNIFFED_BYTES)).includes("\0")) return undefined;
  // A lone CR stays, because git does not treat it as the end of a line.
  return decodeText(bytes).replaceAll("\r\n", "\n");
}
