import type { Command } from "../commands/command.ts";
import type { Parameter } from "../commands/parameters.ts";
import { GROUPS, listedCommands, type Table } from "../commands/table.ts";
import {
  type Block,
  blocks,
  code,
  dim,
  heading,
  item,
  paragraph,
  rows,
  strong,
  verbatim,
} from "../pipeline/render/document.ts";
import { parametersOf } from "./invocation.ts";
import { offeredFlag } from "./tokens.ts";

const TAGLINE = "ultragit tells you what you must know before changing code.";

export const FIRST_EXAMPLES = [
  ["summary src", "What is here, and what must I know about it?"],
  ["read src/app.ts connect", "Why is this function as it is?"],
  ["deps src/app.ts connect", "What breaks if I change it?"],
] as const;

export async function overviewHelp(table: Table): Promise<Block[]> {
  const entries = await listedCommands(table);
  const width = Math.max(...entries.map(({ name }) => name.length));
  return blocks(
    paragraph(TAGLINE),
    heading("Examples"),
    rows(FIRST_EXAMPLES.map(([args, effect]) => [code(`ultragit ${args}`), effect])),
    Object.values(GROUPS).map((group) => [
      heading(group),
      rows(entries.filter((e) => e.group === group).map((e) => [code(e.name.padEnd(width)), e.command.summary])),
    ]),
    heading("Usage"),
    rows([
      [code("ultragit [-C DIR] COMMAND …"), "Run it, as if started in DIR"],
      [code("ultragit COMMAND --help"), "Its examples and flags"],
      [code("ultragit --version"), ""],
    ]),
  );
}

export function commandHelp(name: string, command: Command): Block[] {
  const parameters = Object.entries(parametersOf(command));
  const describe = (title: string, entries: [string, Parameter][]): Block[] =>
    entries.length === 0 ? [] : [heading(title), rows(entries.map(([key, p]) => [code(spellingOf(key, p)), p.help]))];
  const examples = command.examples.map(([args, effect]) => [
    paragraph(dim(`# ${effect}`)),
    verbatim(`ultragit ${args}`),
  ]);
  return blocks(
    paragraph(`${command.summary}.`),
    item(strong("Examples"), null, examples),
    item(strong("Usage"), null, verbatim(usageOf(name, command))),
    command.details && paragraph(command.details),
    describe(
      "Arguments",
      parameters.filter(([, { position }]) => position),
    ),
    describe(
      "Flags",
      parameters.filter(([, { position }]) => !position),
    ),
  );
}

export function usageOf(name: string, command: Command): string {
  const parameters = Object.values(parametersOf(command));
  const positionals = parameters.filter(({ position }) => position);
  const words = positionals.map(({ placeholder, required }) => (required ? placeholder : `[${placeholder}]`));
  return ["ultragit", name, ...words, ...(parameters.length > positionals.length ? ["[FLAGS]"] : [])].join(" ");
}

export function spellingOf(key: string, parameter: Parameter): string {
  const { position, placeholder } = parameter;
  if (position) return placeholder ?? key;
  return placeholder ? `${offeredFlag(key, parameter)} ${placeholder}` : offeredFlag(key, parameter);
}
