import { describeParameters, formatUsage } from "../../../src/cli/help.ts";
import type { ListedCommand } from "../../../src/commands/table.ts";
import { CONFIG_FILE } from "../../../src/workspace/settings.ts";
import { COMMON_FLAGS, ENVIRONMENT, EXIT_STATUSES, FLAG_RULES, PRECEDENCE, SETTING_LIST, TARGETS } from "./facts.ts";
import { code, GENERATED, page, prose, table } from "./markdown.ts";

export function commandsPage(groups: ReadonlyMap<string, readonly ListedCommand[]>): string {
  const link = (name: string): string => `[${code(name)}](#${name.replaceAll(" ", "-")})`;
  const contents = [...groups.values()].flat().map(({ name, command }) => [link(name), prose(command.summary)]);
  return page(
    "# Commands",
    GENERATED,
    table(["Command", "What it does"], contents),
    "## Every command",
    TARGETS,
    table(["Flag", "Effect"], formatRows(COMMON_FLAGS)),
    FLAG_RULES,
    table(["Exit status", "Meaning"], EXIT_STATUSES),
    ...[...groups].flatMap(([group, commands]) => [`## ${group}`, ...commands.flatMap(commandSection)]),
  );
}

function commandSection({ name, command }: ListedCommand): string[] {
  const examples = command.examples.map(([args, effect]) => `# ${effect}\nultragit ${args}`);
  const parameters = describeParameters(command);
  return [
    `### ${name}`,
    code(formatUsage(name, command)),
    prose(`${command.summary}. ${command.details ?? ""}`.trim()),
    ["```sh", ...examples, "```"].join("\n"),
    ...(parameters.length > 0 ? [table(["Argument or flag", "Meaning"], formatRows(parameters))] : []),
  ];
}

export function settingsPage(): string {
  const rows = SETTING_LIST.map(([name, { help, fallback, env }]) => [
    code(`ultragit.${name}`),
    code(env),
    fallback === undefined || String(fallback) === "" ? "" : code(String(fallback)),
    prose(help),
  ]);
  return page(
    "# Settings",
    GENERATED,
    PRECEDENCE,
    table(["Git config", "Environment", "Default", "Meaning"], rows),
    "## The committed file",
    `These are all that ${code(CONFIG_FILE)} can set, each at its default. Any other key is ignored with a warning.`,
    ["```toml", ...committedDefaults(), "```"].join("\n"),
    "## Other environment variables",
    table(["Variable", "Meaning"], formatRows(ENVIRONMENT)),
    "A `.env` or `bunfig.toml` in the current directory is never read.",
  );
}

function committedDefaults(): string[] {
  const entries = SETTING_LIST.flatMap(([, { toml, fallback }]) => {
    const [, section, key] = /^(.+)\.(.+)$/.exec(toml ?? "") ?? [];
    return key ? { section, line: `${key} = ${JSON.stringify(fallback)}` } : [];
  });
  const sections = Map.groupBy(entries, ({ section }) => section);
  return [...sections].flatMap(([section, lines]) => [`[${section}]`, ...lines.map(({ line }) => line)]);
}

function formatRows(rows: readonly (readonly [string, string])[]): string[][] {
  return rows.map(([name, meaning]) => [code(name), prose(meaning)]);
}
