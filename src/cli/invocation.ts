import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, formatsOf } from "../commands/command.ts";
import { choice, type Parameters } from "../commands/parameters.ts";
import type { Table } from "../commands/table.ts";
import { likelyMeant } from "../support/closest.ts";
import { inputError, type UltragitError } from "../support/errors.ts";
import { DIRECTORY, HELP, type Token, tokensOf } from "./tokens.ts";

/** A command line, taken apart. */
export interface Invocation {
  readonly cwd: string;
  /** Undefined unless the line names a command of the table. */
  readonly named: { readonly name: string; readonly command: Command } | undefined;
  /** What stands in the place of a command that is not in the table. */
  readonly strays: readonly string[];
  /** The command's arguments and flags. */
  readonly tokens: readonly Token[];
  readonly wantsHelp: boolean;
}

export async function readInvocation(argv: readonly string[], startDir: string, table: Table): Promise<Invocation> {
  const { leading, rest } = splitAtCommand(argv);
  const name = [rest.slice(0, 2).join(" "), rest[0]].find((words) => words && Object.hasOwn(table, words));
  const command = name && (await table[name]?.load())?.command;
  const named = name && command ? { name, command } : undefined;
  const args = [...leading, ...rest.slice(named?.name.split(" ").length ?? 0)];
  const tokens = tokensOf(named ? parametersOf(named.command) : {}, args);
  return {
    cwd: tokens.reduce((from, { key, value }) => (key === DIRECTORY ? enter(from, value) : from), startDir),
    named,
    strays: named ? [] : rest,
    tokens: tokens.filter(({ key }) => key !== DIRECTORY && key !== HELP),
    wantsHelp: tokens.some(({ key }) => key === HELP),
  };
}

/** Sets apart the flags that may come before a command's name. */
export function splitAtCommand(argv: readonly string[]): { leading: string[]; rest: string[] } {
  const leading: string[] = [];
  const rest = [...argv];
  for (let [word] = rest; word !== undefined; [word] = rest) {
    if (word === DIRECTORY || word === "--format") leading.push(...rest.splice(0, 2));
    else if (word.startsWith("--format=")) leading.push(...rest.splice(0, 1));
    else if ([HELP, "-h", "help"].includes(word)) leading.push(...rest.splice(0, 1).fill(HELP));
    else break;
  }
  return { leading, rest };
}

/** A command's own parameters and `--format`. */
export function parametersOf(command: Command): Parameters {
  const formats = formatsOf(command);
  if (formats.length === 0) return command.parameters;
  return { ...command.parameters, format: choice(formats, "How to print (default: pretty on a terminal, else json)") };
}

/** The format asked for, found without parsing, so that even a usage error is printed in it. */
export function formatIn(argv: readonly string[]): string | undefined {
  return tokensOf({ format: choice([], "") }, argv).findLast(({ key }) => key === "format")?.value;
}

function enter(from: string, directory: string | undefined): string {
  if (directory === undefined) throw inputError("usage", "-C needs a directory", "Write `ultragit -C DIR COMMAND`.");
  const path = resolve(from, directory);
  try {
    if (statSync(path).isDirectory()) return path;
  } catch {
    // Missing or out of reach: the same to the user as not being a directory.
  }
  throw inputError("unknown_directory", `cannot change to "${directory}"`, "Give -C a directory that exists.");
}

function listedNames(table: Table): string[] {
  return Object.keys(table).filter((name) => table[name]?.group);
}

export function subcommandsOf(word: string | undefined, table: Table): string[] {
  return listedNames(table).filter((name) => name.startsWith(`${word} `));
}

export function unknownCommand([first = "", second]: readonly string[], table: Table): UltragitError {
  if (first.startsWith("-")) {
    const meant = likelyMeant(first, ["--help", "--version"]);
    const hint = meant ? `Did you mean ${meant}?` : "Put a command's flags after its name.";
    return inputError("usage", `ultragit has no flag ${first}`, hint);
  }
  const subcommands = subcommandsOf(first, table);
  const pair = `${first} ${second ?? ""}`.trim();
  const typed = subcommands.length > 0 ? pair : first;
  const pairs = listedNames(table).filter((name) => name.includes(" "));
  const nearPair = second === undefined ? undefined : likelyMeant(pair, pairs);
  const meant = nearPair ?? (subcommands.join(" or ") || likelyMeant(first, listedNames(table)));
  const hint = meant ? `Did you mean ${meant}?` : "`ultragit --help` lists the commands.";
  return inputError("unknown_command", `"${typed}" is not a command`, hint);
}
