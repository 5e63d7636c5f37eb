/**
 * Rewrites a command line so that cac 7.1 reads it correctly. Left to itself, cac:
 * - turns `007`, `1234e56` and `""` into numbers, and takes a value that starts with a dash for a flag;
 * - lets a switch swallow the next argument, and takes `--dry-run=false` for true;
 * - accepts `--maxResults`, `--rev.x` and `--no-rev`, and drops `--constructor` without an error;
 * - overwrites values when a line mixes two spellings of a flag.
 */
import { ALIASES, type Parameters, toFlag } from "../commands/parameters.ts";

/** Prefixed to text, so that cac sees neither a number nor a flag. No real argument can contain a NUL. */
const TEXT = "\0";

/** A flag that is not spelled exactly as declared becomes a value of `--bad-flag`. */
export function shield(words: readonly string[], parameters: Parameters): string[] {
  const flags = new Map(Object.entries({ "-C": "text", "-h": "bare", "--help": "bare", "--no-pager": "bare" }));
  for (const [key, { position, kind }] of Object.entries(parameters)) {
    if (!position) flags.set(toFlag(key), kind === "switch" ? kind : "text");
    if (kind === "switch") flags.set(toFlag(`no_${key}`), "bare");
  }
  const argv: string[] = [];
  let openFlag: string | undefined;
  let inFreeText = false;
  for (const [index, typed] of words.entries()) {
    const mayBeAlias = openFlag === undefined || typed.startsWith("--");
    const word = (mayBeAlias && expandAlias(typed, words.slice(index + 1), parameters, inFreeText)) || typed;
    const [, flag = word, value] = /^(--.*?)=(.*)/s.exec(word) ?? [];
    const kind = flags.get(flag);
    // If one of our long flags comes next, the value was forgotten. Any other word is the value.
    const isValue: boolean = openFlag === "-C" || (openFlag !== undefined && !(kind && flag.startsWith("--")));
    openFlag = !isValue && flags.get(word) === "text" ? word : undefined;
    if (isValue) argv.push(TEXT + typed);
    else if (word === "--") return [...argv, ...words.slice(index)];
    else if (kind === "switch" || (kind === "text" && value !== undefined))
      argv.push(`${flag}=${TEXT}${value ?? true}`);
    else if (kind && value === undefined) argv.push(word);
    // Free text may name another tool's short flag, as in "what does tar -x do".
    else if ((inFreeText ? /^--/ : /^-./).test(word)) argv.push(`--bad-flag=${TEXT}${word}`);
    else {
      argv.push(TEXT + word);
      inFreeText = Object.values(parameters).some(({ position }) => position === "words");
    }
  }
  return argv;
}

/** The long flag that an alias stands for, with the value that is attached to it: `-n5` is `--limit=5`. */
function expandAlias(
  word: string,
  following: readonly string[],
  parameters: Parameters,
  inFreeText: boolean,
): string | undefined {
  const [, alias, value] = /^(--[^=]+|-\w)(?:=?(.+))?$/s.exec(word) ?? [];
  const key = Object.keys(parameters).find((each) => ALIASES[each] === alias && alias !== undefined);
  if (key === undefined) return undefined;
  // Short flags cannot be run together.
  if (parameters[key]?.kind === "switch" && /^-\w\w/.test(word)) return undefined;
  // A question may hold "-n" as a word, so there it is a flag only with a number, and after the last word.
  const [number = "", next = "--"] = value === undefined ? following : [value, ...following];
  if (inFreeText && !(/^\d+$/.test(number) && next.startsWith("-"))) return undefined;
  return value === undefined ? toFlag(key) : `${toFlag(key)}=${value}`;
}

/** The values of a flag, as typed. cac gives an array only for a repeated flag, and `true` for a missing value. */
export function unshield(parsed: unknown): (string | undefined)[] {
  return [parsed ?? []].flat().map((value) => (value === true ? undefined : String(value).replace(TEXT, "")));
}
