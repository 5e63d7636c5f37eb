/** How a flag or a setting is read from text. */
export interface ValueKind<T> {
  /** Completes "It must be …". */
  readonly expects: string;
  parse(text: string): T | undefined;
  /** For a kind that a settings file can give as a list. */
  parseList?(items: readonly unknown[]): T | undefined;
}

export const COUNT: ValueKind<number> = {
  expects: "a whole number, 0 or more",
  parse: (text) => (/^\d{1,15}$/.test(text.trim()) ? Number(text) : undefined),
};

export const NUMBER: ValueKind<number> = {
  expects: "a number",
  parse: (text) => (/^-?(\d+\.?\d*|\.\d+)$/.test(text.trim()) ? Number(text) : undefined),
};

/** Accepts the same spellings as git. */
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

/** A leading `!` would match every other path, which is never what was meant. */
function parseGlobs(items: readonly unknown[]): readonly string[] | undefined {
  return items.every((item): item is string => typeof item === "string" && /^[^!]/.test(item)) ? items : undefined;
}

export const GLOBS: ValueKind<readonly string[]> = {
  expects: 'a list of globs, none of which starts with "!"',
  parse: (text) => parseGlobs(text.match(/\S+/g) ?? []),
  parseList: parseGlobs,
};
