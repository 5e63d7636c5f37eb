import { flagOf, type Parameter, type Parameters, text } from "../commands/parameters.ts";

/** One argument, or one flag with its value. `key` names its parameter, and is undefined if there is none. */
export interface Token {
  readonly key: string | undefined;
  /** As it was spelled; undefined for an argument. */
  readonly flag?: string;
  /** Undefined if it was left out, or given to a `--no-…`, which takes none. */
  readonly value: string | undefined;
}

/** Every command takes these two. No parameter's key can start with a dash. */
export const HELP = "--help";
export const DIRECTORY = "-C";

export const DIRECTORY_PARAMETER: Parameter = text("DIR", "Run it as if started in DIR");

/** Says what each word after a command's name is. Parsing and completion both read a line through this. */
export function tokensOf(parameters: Parameters, args: readonly string[]): Token[] {
  const entries = Object.entries(parameters);
  const flags = new Map(entries.flatMap(([key, { position }]) => (position ? [] : [[flagOf(key), key]])));
  const places = entries.filter(([, { position }]) => position);
  const rest = [...args];
  let taken = 0;

  const inFreeText = (): boolean => taken >= places.length && places.at(-1)?.[1].position === "words";
  const argument = (value: string): Token => {
    const key = (inFreeText() ? places.at(-1) : places[taken])?.[0];
    taken++;
    return { key, value };
  };
  const switchTurnedOffBy = (flag: string): string | undefined => {
    const key = flag.startsWith("--no-") ? flags.get(flag.replace("no-", "")) : undefined;
    return key && parameters[key]?.kind === "switch" ? key : undefined;
  };
  // A following flag means that the value was forgotten; other text may well start with a dash.
  const nextValue = (): string | undefined => {
    const [next = ""] = rest[0]?.split("=") ?? [];
    return next === HELP || flags.has(next) || switchTurnedOffBy(next) ? undefined : rest.shift();
  };
  const flagToken = (word: string): Token => {
    const [flag = "", attached] = word.split(/=(.*)/s);
    const key = flags.get(flag);
    if (key) return { key, flag, value: attached ?? (parameters[key]?.kind === "switch" ? "true" : nextValue()) };
    return { key: switchTurnedOffBy(flag), flag, value: attached === undefined ? "false" : undefined };
  };

  const tokens: Token[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") tokens.push(...rest.splice(0).map(argument));
    else if (word === DIRECTORY) tokens.push({ key: DIRECTORY, flag: word, value: rest.shift() });
    else if (word === HELP || word === "-h") tokens.push({ key: HELP, flag: word, value: "true" });
    // A question may well name another tool's flag, as in "what does tar -x do".
    else if (word.startsWith("--") || (/^-./.test(word) && !inFreeText())) tokens.push(flagToken(word));
    else tokens.push(argument(word));
  }
  return tokens;
}

/** The flag as help and completion offer it. */
export function offeredFlag(key: string, { negated }: Parameter): string {
  return flagOf(negated ? `no_${key}` : key);
}
