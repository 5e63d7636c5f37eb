import { cac } from "cac";
import * as v from "valibot";
import { flagOf, type InputOf, type Parameter, type Parameters } from "../commands/parameters.ts";
import { likelyMeant } from "../support/closest.ts";
import { inputError, type UltragitError } from "../support/errors.ts";
import { NUMBER, SWITCH } from "../support/values.ts";
import { HELP, offeredFlag, type Token } from "./tokens.ts";

/**
 * Goes before every value that cac sees. Left to itself, cac turns `0012345` and `1234e56` into numbers, takes
 * `--x=false` for true, and lets a switch swallow the next argument. No real argument can hold a NUL.
 */
const ARMOR = "\0";

/** Parses and validates what follows a command's name. */
export function parseArguments(name: string, parameters: Parameters, tokens: readonly Token[]): InputOf<Parameters> {
  const cli = cac("ultragit");
  for (const [key, { position }] of Object.entries(parameters)) {
    if (!position) cli.option(`${flagOf(key)} <value>`, "");
  }
  const parsed = cli.parse(["", "", ...tokens.map((token) => armored(name, parameters, token))], { run: false });
  const positionals = parsed.args.map(unarmored);

  const input: Record<string, unknown> = {};
  for (const [key, parameter] of Object.entries(parameters)) {
    const given = parameter.position
      ? positionals.splice(0, parameter.position === "one" ? 1 : positionals.length)
      : [parsed.options[camelCase(key)] ?? []].flat().map(unarmored);
    input[key] = validated(name, key, parameter, given);
  }
  if (positionals.length > 0) throw usageError(name, `unexpected argument "${positionals[0]}"`);
  return input;
}

/** Spells a flag as `--flag=VALUE`, the one form that cac reads reliably. */
function armored(name: string, parameters: Parameters, { key, flag, value }: Token): string {
  if (flag === undefined) return ARMOR + value;
  if (key === undefined) throw unknownFlag(name, flag, parameters);
  if (value === undefined) throw usageError(name, `${flag} ${flag === flagOf(key) ? "needs a" : "takes no"} value`);
  return `${flagOf(key)}=${ARMOR}${value}`;
}

function unarmored(value: string): string {
  return value.slice(ARMOR.length);
}

function camelCase(key: string): string {
  return key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function validated(name: string, key: string, parameter: Parameter, given: readonly string[]): unknown {
  const label = parameter.position ? parameter.placeholder : flagOf(key);
  if (parameter.required && given.length === 0) throw usageError(name, `${label} is missing`);
  const result = v.safeParse(parameter.schema, typedValue(parameter, given));
  if (result.success) return result.output;
  const [{ message, path }] = result.issues;
  const refused = path?.[0].value ?? (parameter.position === "words" ? given.join(" ") : given.at(-1));
  throw usageError(name, `${label} ${message}, but got "${refused}"`);
}

/** Text that is not of the right kind stays text, for the schema to refuse. As in git, the last flag wins. */
function typedValue({ kind, position }: Parameter, given: readonly string[]): unknown {
  const last = given.at(-1);
  if (last === undefined) return undefined;
  if (kind === "list") return given;
  if (kind === "number") return NUMBER.parse(last) ?? last;
  if (kind === "switch") return SWITCH.parse(last) ?? last;
  return position === "words" ? given.join(" ") : last;
}

function unknownFlag(name: string, flag: string, parameters: Parameters): UltragitError {
  const flags = Object.entries(parameters).flatMap(([key, each]) => (each.position ? [] : offeredFlag(key, each)));
  const formats = parameters.format?.choices ?? [];
  const asFormat = formats.includes(flag.slice(2)) ? `--format ${flag.slice(2)}` : undefined;
  const meant = asFormat ?? likelyMeant(flag, [...flags, HELP]);
  const hint = meant
    ? `Did you mean ${meant}?`
    : `See \`ultragit ${name} --help\`. Put -- before an argument that starts with a dash.`;
  return inputError("usage", `${name} has no flag ${flag}`, hint);
}

function usageError(name: string, message: string): UltragitError {
  return inputError("usage", message, `See \`ultragit ${name} --help\`.`);
}
