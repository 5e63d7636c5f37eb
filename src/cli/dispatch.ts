import { statSync } from "node:fs";
import { resolve } from "node:path";
import { cac } from "cac";
import { type Command, listFormats } from "../commands/command.ts";
import { choice, type Parameter, type Parameters, toFlag } from "../commands/parameters.ts";
import type { Table } from "../commands/table.ts";
import { inputError } from "../support/errors.ts";
import { shield, unshield } from "./shield.ts";

/** A command line that is parsed, but not yet validated. */
export interface CommandLine {
  readonly cwd: string;
  readonly wantsHelp: boolean;
  readonly allowsPager: boolean;
  /** The values typed for each parameter, by key. Undefined stands for a flag whose value is missing. */
  readonly values: Readonly<Record<string, readonly (string | undefined)[]>>;
  readonly extraArguments: readonly string[];
  readonly badFlags: readonly (string | undefined)[];
}

export interface Actions<T> {
  command(name: string, command: Command, line: CommandLine): Promise<T>;
  /** `words` start where a command's name was expected. */
  noCommand(words: readonly string[], line: CommandLine): Promise<T>;
}

/** Declares the table's commands to cac, which matches one, parses its flags and runs its action. */
export async function dispatch<T>(argv: readonly string[], cwd: string, table: Table, actions: Actions<T>): Promise<T> {
  const { leading, words } = splitAtCommand(argv, table);
  const cli = cac("ultragit");
  const fallback = cli.command("[...arguments]");
  // cac parses the line again for each declared command, which slows start-up, so only possible matches are declared.
  for (const name of Object.keys(table)) if (name[0] === words[0]?.[0]) cli.command(`${name} [...arguments]`);

  // The first pass only matches the name, so that no other command has to be loaded.
  cli.parse(["", "", ...words.slice(0, 1)], { run: false });
  const matched = cli.matchedCommand ?? fallback;
  const command = (await table[matched.name]?.load())?.command;
  const parameters = command ? allParameters(command) : {};

  // Arguments and values are declared optional, because `validateInput` explains a mistake better than cac does.
  cli.option("-C [dir]", "").option("-h, --help", "").option("--no-pager", "").option("--bad-flag [word]", "");
  const optionNames = new Map<string, string | undefined>();
  for (const [key, { position, help }] of Object.entries(parameters)) {
    if (!position) optionNames.set(key, matched.option(`${toFlag(key)} [value]`, help).options.at(-1)?.name);
  }

  matched.action((args: string[], options: Record<string, unknown>) => {
    const remaining = unshield(args).concat(options["--"] as string[]) as string[];
    const values = Object.entries(parameters).map(([key, parameter]) => [
      key,
      parameter.position ? remaining.splice(0, countWords(parameter)) : unshield(options[optionNames.get(key) ?? key]),
    ]);
    const line = {
      cwd: unshield(options.C).reduce(changeDirectory, cwd),
      wantsHelp: Boolean(options.help),
      allowsPager: ![options.pager].flat().includes(false),
      values: Object.fromEntries(values),
      extraArguments: remaining,
      badFlags: unshield(options.badFlag),
    };
    return command ? actions.command(matched.name, command, line) : actions.noCommand(words, line);
  });
  const shielded = shield([...leading, ...words.slice(command ? 1 : 0)], parameters);
  cli.parse(["", "", matched.name, ...shielded], { run: false });
  return cli.runMatchedCommand();
}

/** How many words an argument may take. As in git, a range may be written as its two ends. */
function countWords({ position, placeholder }: Parameter): number {
  if (position === "words") return Number.POSITIVE_INFINITY;
  return placeholder === "RANGE" ? 2 : 1;
}

/** Sets apart the flags that may precede a command, and joins a two-word name, which cac could not match otherwise. */
function splitAtCommand(argv: readonly string[], table: Table): { leading: string[]; words: string[] } {
  const leading: string[] = [];
  const words = [...argv];
  for (let [word] = words; word !== undefined; [word] = words) {
    if (word === "-C" || word === "--format") leading.push(...words.splice(0, 2));
    else if (word.startsWith("--format=") || word === "--no-pager") leading.push(...words.splice(0, 1));
    else if (["--help", "-h", "help"].includes(word)) leading.push(...words.splice(0, 1).fill("--help"));
    else break;
  }
  const pair = words.slice(0, 2).join(" ");
  return { leading, words: Object.hasOwn(table, pair) ? [pair, ...words.slice(2)] : words };
}

/** A command's own parameters and `--format`. */
export function allParameters(command: Command): Parameters {
  const formats = listFormats(command);
  if (formats.length === 0) return command.parameters;
  return { ...command.parameters, format: choice(formats, "How to print (default: pretty on a terminal, else json)") };
}

/** Reads `--format` alone, so that even a usage error is printed in the format that was asked for. */
export function findFormat(argv: readonly string[]): string | undefined {
  const { options } = cac().parse(["", "", ...shield(argv, { format: choice([], "") })]);
  return unshield(options.format).at(-1);
}

function changeDirectory(from: string, directory: string | undefined): string {
  if (directory === undefined) throw inputError("usage", "-C needs a directory", "Write `ultragit -C DIR COMMAND`.");
  const path = resolve(from, directory);
  if (isDirectory(path)) return path;
  throw inputError("unknown_directory", `cannot change to "${directory}"`, "Give -C a directory that exists.");
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
