/** How a flag or a setting is read from text. */
export interface ValueKind<T> {
  /** Completes "It must be …". */
  readonly expects: string;
  parse(text: string): T | undefined;
}

export const COUNT: ValueKind<number> = {
  expects: "a whole number, 0 or more",
  parse: (text) => (/^\d{1,15}$/.test(text.trim()) ? Number(text) : undefined),
};

export const NUMBER: ValueKind<number> = {
  expects: "a number",
  parse: (text) => (/^-?(\d+\.?\d*|\.\d+)$/.test(text.trim()) ? Number(text) : undefined),
};

/** Takes the spellings that git does. */
export const SWITCH: ValueKind<boolean> = {
  expects: "true or false",
  parse(text) {
    if (/^(true|yes|on|1)$/i.test(text.trim())) return true;
    return /^(false|no|off|0)$/i.test(text.trim()) ? false : undefined;
  },
};

export const TEXT: ValueKind<string> = {
  expects: "some text",
  parse: (text) => text.trim() || undefined,
};

/** Text as editors save it: UTF-8, UTF-16 with a byte order mark, or else Windows-1252. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16EncodingOf(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** By the byte order mark. */
export function utf16EncodingOf([first, second]: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : undefined;
}
