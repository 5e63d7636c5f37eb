import type { Command } from "../commands/command.ts";
import { ALIASES, displayFlag } from "../commands/parameters.ts";
import { GROUPS, listedCommands, type Table } from "../commands/table.ts";
import { blocks, code, dim, heading, item, paragraph, rows, strong, verbatim } from "../pipeline/render/document.ts";
import { renderPretty, type Screen } from "../pipeline/render/pretty.ts";
import { allParameters } from "./dispatch.ts";

export const FIRST_EXAMPLES = [
  ["why src/app.ts:42", "Why is this line here?"],
  ["why src", "What must I know about this directory?"],
  ["deps connect", "What breaks if I change this function?"],
  ["check", "What does my diff put at risk?"],
] as const;

export async function overviewHelp(table: Table, screen: Screen): Promise<string> {
  const entries = await listedCommands(table);
  const width = Math.max(...entries.map(({ name }) => name.length));
  const help = blocks(
    paragraph("ultragit tells you what you must know before changing code."),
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
      [code("ultragit --no-pager COMMAND …"), "Print long output without git's pager"],
      [code("ultragit --version"), ""],
    ]),
  );
  return renderPretty(help, screen);
}

export function commandHelp(name: string, command: Command, screen: Screen): string {
  const sections = Map.groupBy(describeParameters(command), ([syntax]) => (syntax[0] === "-" ? "Flags" : "Arguments"));
  const examples = command.examples.map(([args, effect]) => [
    paragraph(dim(`# ${effect}`)),
    verbatim(`ultragit ${args}`),
  ]);
  const help = blocks(
    paragraph(`${command.summary}.`),
    item(strong("Examples"), null, examples),
    item(strong("Usage"), null, verbatim(formatUsage(name, command))),
    command.details && paragraph(command.details),
    [...sections].map(([title, entries]) => [heading(title), rows(entries.map(([left, help]) => [code(left), help]))]),
  );
  return renderPretty(help, screen);
}

export function formatUsage(name: string, command: Command): string {
  const parameters = Object.values(allParameters(command));
  const positionals = parameters.filter(({ position }) => position);
  const words = positionals.map(({ placeholder, required }) => (required ? placeholder : `[${placeholder}]`));
  return ["ultragit", name, ...words, ...(parameters.length > positionals.length ? ["[FLAGS]"] : [])].join(" ");
}

/** How each parameter is written, and its help text. */
export function describeParameters(command: Command): [syntax: string, help: string][] {
  return Object.entries(allParameters(command)).map(([key, parameter]) => [
    `${parameter.position ? "" : displayFlag(key, parameter)} ${parameter.placeholder ?? ""}`.trim(),
    ALIASES[key] && !parameter.position ? `${parameter.help}. Also ${ALIASES[key]}` : parameter.help,
  ]);
}
