import { homedir } from "node:os";
import { type Context, openContext } from "../../commands/context.ts";
import type { Parameter, Parameters } from "../../commands/parameters.ts";
import { listedCommands, type Table } from "../../commands/table.ts";
import { parametersOf, readInvocation, splitAtCommand } from "../invocation.ts";
import { DIRECTORY, DIRECTORY_PARAMETER, HELP, offeredFlag, tokensOf } from "../tokens.ts";
import type { TypedLine } from "./line.ts";
import { after, type Offer, valuesOf } from "./values.ts";

const HELP_OFFER: Offer = { word: HELP, description: "Show examples and flags" };

const BEFORE_A_COMMAND: readonly Offer[] = [
  HELP_OFFER,
  { word: "--version", description: "Show the version" },
  { word: DIRECTORY, description: DIRECTORY_PARAMETER.help },
];

/** The ways to go on with the word under the cursor. */
export async function offersFor(line: TypedLine, table: Table, context: Context): Promise<Offer[]> {
  const home = context.env.HOME ?? homedir();
  const expand = (word: string): string => word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home);
  const current = line.current.includes("/") ? expand(line.current) : line.current;
  const offers = await candidates(argumentsOf(line.earlier).map(expand), current, table, context);
  const fitting = offers.filter(({ word }) => word.startsWith(current) && !/\p{Cc}/u.test(word));
  const distinct = new Map(fitting.map((offer) => [offer.word, offer])).values();
  return [...distinct].map((offer) => ({ ...offer, word: line.current + offer.word.slice(current.length) }));
}

/** What follows the program's name. Of git's own flags in `git … ultragit`, only `-C` bears on us. */
function argumentsOf(words: readonly string[]): string[] {
  const name = words.findIndex((word, at) => /(^|[/-])ultragit(\.exe)?$/.test(word) && words[at - 1] !== DIRECTORY);
  const directories = words
    .slice(0, Math.max(name, 0))
    .filter((word, at) => word === DIRECTORY || words[at - 1] === DIRECTORY);
  return [...directories, ...words.slice(Math.max(name, 0) + 1)];
}

async function candidates(args: string[], current: string, table: Table, outer: Context): Promise<Offer[]> {
  const wantsDirectory = args.at(-1) === DIRECTORY;
  const invocation = await readInvocation(wantsDirectory ? args.slice(0, -1) : args, outer.cwd, table);
  using context = openContext({ ...outer, cwd: invocation.cwd });
  const given = (key: string): string | undefined => invocation.tokens.findLast((token) => token.key === key)?.value;
  const values = (parameter: Parameter, typed: string): Promise<Offer[]> =>
    valuesOf(parameter, typed, { context, path: given("path"), revision: given("rev") });

  if (wantsDirectory) return values(DIRECTORY_PARAMETER, current);
  if (!invocation.named) {
    return current.startsWith("-") ? [...BEFORE_A_COMMAND] : commandWords(invocation.strays, table);
  }
  const { name, command } = invocation.named;
  const parameters = parametersOf(command);
  if (/^-[^=]*$/.test(current) && !args.includes("--")) return flagsOf(parameters);

  const own = splitAtCommand(args).rest.slice(name.split(" ").length);
  const { key = "", value = "" } = tokensOf(parameters, [...own, current]).at(-1) ?? {};
  const parameter = parameters[key];
  // What comes before the value is `--flag=`, if anything.
  return parameter ? after(current.slice(0, current.length - value.length), await values(parameter, value)) : [];
}

/** The next word of each command whose name begins with the words so far. */
async function commandWords(typed: readonly string[], table: Table): Promise<Offer[]> {
  const commands = await listedCommands(table);
  const following = commands.flatMap(({ name, command }) => {
    const words = name.split(" ");
    const [word, next] = words.slice(typed.length);
    return word && typed.every((each, at) => each === words[at]) ? { word, next, summary: command.summary } : [];
  });
  return [...Map.groupBy(following, ({ word }) => word)].map(([word, family]) => ({
    word,
    description: family.map(({ next, summary }) => next ?? summary).join(", "),
  }));
}

function flagsOf(parameters: Parameters): Offer[] {
  const flags = Object.entries(parameters).filter(([, { position }]) => !position);
  return [...flags.map(([key, each]) => ({ word: offeredFlag(key, each), description: each.help })), HELP_OFFER];
}
