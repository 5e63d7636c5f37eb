import * as v from "valibot";
import { displayFlag, type InputOf, type Parameter, type Parameters, toFlag } from "../commands/parameters.ts";
import type { Table } from "../commands/table.ts";
import { didYouMean } from "../support/closest.ts";
import { inputError, type UltragitError } from "../support/errors.ts";
import { NUMBER, SWITCH } from "../support/values.ts";
import type { CommandLine } from "./dispatch.ts";

/** Turns a parsed line into the command's typed input, or throws a usage error. */
export function validateInput(name: string, parameters: Parameters, line: CommandLine): InputOf<Parameters> {
  if (line.badFlags[0]) throw badFlagError(name, line.badFlags[0], parameters);
  const entries = Object.entries(parameters).map(([key, parameter]) => {
    const typed = line.values[key] ?? [];
    const label = parameter.position ? parameter.placeholder : toFlag(key);
    if (!typed.every((value) => value !== undefined)) throw usageError(name, `${label} needs a value`);
    if (parameter.required && typed.length === 0) throw usageError(name, `${label} is missing`);
    // As in git, the last of a repeated flag wins.
    const text = parameter.position && typed.length > 0 ? joinWords(parameter, typed) : typed.at(-1);
    const result = v.safeParse(parameter.schema, parameter.kind === "list" ? typed : convert(parameter, text));
    if (result.success) return [key, result.output];
    const [{ message, path }] = result.issues;
    throw usageError(name, `${label} ${message}, but got "${path?.[0].value ?? text}"`);
  });
  if (line.extraArguments.length > 0) throw usageError(name, `unexpected argument "${line.extraArguments[0]}"`);
  return Object.fromEntries(entries);
}

/** Free text, or the two ends of a range. */
function joinWords({ position }: Parameter, words: readonly string[]): string {
  return words.join(position === "words" ? " " : "..");
}

/** Text that cannot be converted stays text, for the schema to reject. */
function convert({ kind }: Parameter, text: string | undefined): unknown {
  if (text === undefined || kind === "text") return text;
  return (kind === "number" ? NUMBER : SWITCH).parse(text) ?? text;
}

function badFlagError(name: string, word: string, parameters: Parameters): UltragitError {
  const [flag = ""] = word.split("=");
  const flags = Object.entries(parameters).filter(([, { position }]) => !position);
  if (
    ["--help", "--no-pager"].includes(flag) ||
    flags.some(([key, { kind }]) => kind === "switch" && flag === toFlag(`no_${key}`))
  ) {
    return usageError(name, `${flag} takes no value`);
  }
  const meant = parameters.format?.choices?.includes(flag.slice(2))
    ? `--format ${flag.slice(2)}`
    : didYouMean(flag, [...flags.map(([key, parameter]) => displayFlag(key, parameter)), "--help", "--no-pager"]);
  const hint = meant
    ? `Did you mean ${meant}?`
    : `See \`ultragit ${name} --help\`. Put -- before an argument that starts with a dash.`;
  return inputError("usage", `${name} has no flag ${flag}`, hint);
}

function usageError(name: string, message: string): UltragitError {
  return inputError("usage", message, `See \`ultragit ${name} --help\`.`);
}

/** The listed two-word commands that start with this word. */
export function findSubcommands(word: string | undefined, table: Table): string[] {
  return Object.keys(table).filter((name) => table[name]?.group && name.startsWith(`${word} `));
}

export function unknownCommandError([first = "", second]: readonly string[], table: Table): UltragitError {
  if (first.startsWith("-")) {
    const meant = didYouMean(first, ["--help", "--version"]);
    const hint = meant ? `Did you mean ${meant}?` : "Put a command's flags after its name.";
    return inputError("usage", `ultragit has no flag ${first}`, hint);
  }
  const names = Object.keys(table).filter((name) => table[name]?.group);
  const subcommands = findSubcommands(first, table).join(" or ");
  const pair = `${first} ${second ?? ""}`.trim();
  const pairs = second === undefined ? [] : names.filter((name) => name.includes(" "));
  const meant = didYouMean(pair, pairs) ?? (subcommands || didYouMean(first, names));
  const hint = meant ? `Did you mean ${meant}?` : "`ultragit --help` lists the commands.";
  return inputError("unknown_command", `"${subcommands ? pair : first}" is not a command`, hint);
}
