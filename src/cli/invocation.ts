import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, formatsOf } from "../commands/command.ts";
import { choice, type Parameters } from "../commands/parameters.ts";
import type { Table } from "../commands/table.ts";
import { likelyMeant } from "../support/closest.ts";
import { inputError, type UltragitError } from "../support/errors.ts";

/** A command line, taken apart as far as is possible without knowing the command. */
export interface Invocation {
  readonly cwd: string;
  /** Undefined when no command is named. */
  readonly name: string | undefined;
  readonly args: readonly string[];
  readonly wantsHelp: boolean;
}

export function readInvocation(argv: readonly string[], startDir: string, table: Table): Invocation {
  const rest = [...argv];
  const args: string[] = [];
  const leadingFlags: string[] = [];
  let cwd = startDir;
  let wantsHelp = false;
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === "--") args.push(arg, ...rest.splice(0));
    else if (arg === "-C") cwd = enter(cwd, rest.shift());
    else if (arg === "--help" || arg === "-h" || (arg === "help" && args.length === 0)) wantsHelp = true;
    else if (args.length === 0 && arg.startsWith("--format=")) leadingFlags.push(arg);
    else if (args.length === 0 && arg === "--format") leadingFlags.push(arg, ...rest.splice(0, 1));
    else args.push(arg);
  }
  if (args.length === 0) return { cwd, name: undefined, args, wantsHelp };

  const name = [args.slice(0, 2).join(" "), args[0]].find((words) => words && Object.hasOwn(table, words));
  if (name) return { cwd, name, args: [...leadingFlags, ...args.slice(name.split(" ").length)], wantsHelp };
  if (wantsHelp && subcommandsOf(args[0], table).length > 0) return { cwd, name: undefined, args, wantsHelp };
  throw unknownCommand(args, table);
}

/** A command's own parameters and `--format`. */
export function parametersOf(command: Command): Parameters {
  const formats = formatsOf(command);
  if (formats.length === 0) return command.parameters;
  return { ...command.parameters, format: choice(formats, "How to print (default: pretty on a terminal, else json)") };
}

/** The format asked for, found without parsing, so that even a usage error is printed in it. */
export function formatIn(argv: readonly string[]): string | undefined {
  const at = argv.findLastIndex((arg) => arg === "--format" || arg.startsWith("--format="));
  return at < 0 ? undefined : (argv[at]?.split("=")[1] ?? argv[at + 1]);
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

function subcommandsOf(word: string | undefined, table: Table): string[] {
  return listedNames(table).filter((name) => name.startsWith(`${word} `));
}

function unknownCommand([first = "", second]: readonly string[], table: Table): UltragitError {
  const subcommands = subcommandsOf(first, table);
  const typed = subcommands.length > 0 && second ? `${first} ${second}` : first;
  const meant = subcommands.length > 0 ? subcommands.join(" or ") : likelyMeant(typed, listedNames(table));
  const hint = meant ? `Did you mean ${meant}?` : "`ultragit --help` lists the commands.";
  return inputError("unknown_command", `"${typed}" is not a command`, hint);
}
