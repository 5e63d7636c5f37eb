import { isRecord } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";

/** Only distinctive patterns, since a note may well discuss passwords and tokens. */
const PATTERNS: Readonly<Record<string, RegExp>> = {
  "a private key": /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|AGE-SECRET-KEY-1[0-9A-Z]{58}/,
  "an AWS access key": /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/,
  "a GitHub token": /\b(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{40})/,
  "a GitLab token": /\bglpat-[\w-]{20}/,
  "a Slack token": /\bxox[abeprs]-\d[\w-]{10}|hooks\.slack\.com\/services\/T\w+\/B\w+\/\w{20}/,
  "a Stripe key": /\b[rs]k_live_[A-Za-z0-9]{16}/,
  "a Google API key": /\bAIza[\w-]{35}/,
  "a package registry token": /\b(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50}|hf_[A-Za-z0-9]{34})/,
  "an API key": /\bsk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{32}|\bSG\.[\w-]{22}\.[\w-]{43}/,
  "a JSON web token": /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20}/,
};

/** These capture a value, which counts only if it looks random. */
const SETTINGS: Readonly<Record<string, RegExp>> = {
  "a password in an address": /:\/\/[^\s/:@]{0,100}:([^\s/@]{6,200})@/g,
  "an access token": /\b(?:Bearer|Basic) ([\w.~+/=-]{20,200})/g,
  "a password or key":
    /(?:passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key)["']? ?[:=] ?["']?([\w+/=!@#%^&*-]{16,200})/gi,
};

export function findSecret(text: string): string | undefined {
  const shape = Object.entries(PATTERNS).find(([, pattern]) => pattern.test(text));
  const setting = Object.entries(SETTINGS).find(([, pattern]) =>
    text.matchAll(pattern).some(([, value = ""]) => looksRandom(value)),
  );
  return (shape ?? setting)?.[0];
}

/** Words and names rarely alternate between letters and digits. */
function looksRandom(value: string): boolean {
  const turns = value.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0;
  return turns >= (value.length < 16 ? 1 : 3) && !/^[$<{%]|example|x{4}/i.test(value);
}

/** Checks every string in a value. The error says where the secret is, and never repeats it. */
export function refuseSecrets(value: unknown, source = "the note"): void {
  for (const [path, text] of stringsIn(value, "")) {
    const kind = findSecret(text);
    if (!kind) continue;
    throw inputError(
      "looks_like_secret",
      `${source} seems to hold ${kind}${path && `, in ${path}`}`,
      "Notes go to everyone who can clone. Remove it, or pass --allow-secret if it is not a secret.",
    );
  }
}

function* stringsIn(value: unknown, path: string): Generator<[path: string, text: string]> {
  if (typeof value === "string") yield [path, value];
  else if (Array.isArray(value)) for (const [at, item] of value.entries()) yield* stringsIn(item, `${path}[${at}]`);
  else if (isRecord(value)) for (const key in value) yield* stringsIn(value[key], path ? `${path}.${key}` : key);
}
