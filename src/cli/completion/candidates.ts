import { homedir } from "node:os";
import { type Context, openContext } from "../../commands/context.ts";
import { ALIASES, displayFlag, type Parameter, text } from "../../commands/parameters.ts";
import { listedCommands } from "../../commands/table.ts";
import { uniqueBy } from "../../support/collections.ts";
import { allParameters, type CommandLine, dispatch } from "../dispatch.ts";
import { CLI_COMMANDS } from "../table.ts";
import type { TypedLine } from "./line.ts";
import { type Candidate, completeValues, withPrefix } from "./values.ts";

/** Appended to the word under the cursor, to find the parameter that the parser assigns it to. */
const CURSOR = "\0";
const DIRECTORY = text("DIR", "Run it as if started in DIR");
const HELP = { word: "--help", description: "Show examples and flags" };
const NO_PAGER = { word: "--no-pager", description: "Print long output without git's pager" };
const LEADING_FLAGS = [
  HELP,
  NO_PAGER,
  { word: "--version", description: "Show the version" },
  { word: "-C", description: DIRECTORY.help },
];

export async function completeLine(line: TypedLine, context: Context): Promise<Candidate[]> {
  const home = context.env.HOME ?? homedir();
  const expand = (word: string): string => word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home);
  const current = line.current.includes("/") ? expand(line.current) : line.current;
  const all = await findCandidates(extractArguments(line.earlier).map(expand), current, context);
  return uniqueBy(all, ({ word }) => word)
    .filter(({ word }) => word.startsWith(current) && !/\p{Cc}/u.test(word))
    .map((candidate) => ({ ...candidate, word: line.current + candidate.word.slice(current.length) }));
}

/** What follows the program's name. Of git's own flags in `git … ultragit`, only `-C` matters. */
function extractArguments(words: readonly string[]): string[] {
  const name = words.findIndex((word, at) => /(^|[/-])ultragit(\.exe)?$/.test(word) && words[at - 1] !== "-C");
  const directories = words.slice(0, Math.max(name, 0)).filter((word, at) => word === "-C" || words[at - 1] === "-C");
  return [...directories, ...words.slice(Math.max(name, 0) + 1)];
}

function findCandidates(args: string[], current: string, outer: Context): Promise<Candidate[]> {
  const complete = async (parameter: Parameter, typed: string, { cwd, values }: CommandLine): Promise<Candidate[]> => {
    using context = openContext({ ...outer, cwd });
    return await completeValues(parameter, typed, { context, path: values.path?.at(-1), revision: values.rev?.at(-1) });
  };
  const wantsDirectory = args.at(-1) === "-C";
  return dispatch(wantsDirectory ? args.slice(0, -1) : [...args, current + CURSOR], outer.cwd, CLI_COMMANDS, {
    async noCommand(words, line) {
      if (wantsDirectory) return complete(DIRECTORY, current, line);
      return current.startsWith("-") ? LEADING_FLAGS : completeCommandName(words.slice(0, -1));
    },
    async command(_, command, line) {
      if (wantsDirectory) return complete(DIRECTORY, current, line);
      const parameters = Object.entries(allParameters(command));
      if (/^-[^=]*$/.test(current) && !args.includes("--")) {
        const flags = parameters.filter(([, { position }]) => !position);
        const long = flags.map(([key, each]) => ({ word: displayFlag(key, each), description: each.help }));
        const aliases = flags.flatMap(([key, { help }]) =>
          ALIASES[key] ? { word: ALIASES[key], description: help } : [],
        );
        return [...long, ...aliases, HELP, NO_PAGER];
      }
      for (const [key, parameter] of parameters) {
        const typed = line.values[key]?.at(-1);
        if (!typed?.endsWith(CURSOR)) continue;
        const value = typed.slice(0, -1);
        // The value may follow `--flag=`.
        return withPrefix(current.slice(0, current.length - value.length), await complete(parameter, value, line));
      }
      return [];
    },
  });
}

/** The next word of each command whose name begins with the words so far. */
async function completeCommandName(typed: readonly string[]): Promise<Candidate[]> {
  const commands = await listedCommands(CLI_COMMANDS);
  const following = commands.flatMap(({ name, command }) => {
    const words = name.split(" ");
    const [word, next] = words.slice(typed.length);
    return word && typed.every((each, at) => each === words[at]) ? { word, next, summary: command.summary } : [];
  });
  return [...Map.groupBy(following, ({ word }) => word)].map(([word, group]) => ({
    word,
    description: group.map(({ next, summary }) => next ?? summary).join(", "),
  }));
}
