import * as v from "valibot";
import type { ResultCommand, ToolDescription } from "../commands/command.ts";
import { count, type InputOf, type Parameter, type Parameters } from "../commands/parameters.ts";
import type { Table } from "../commands/table.ts";
import { likelyMeant } from "../support/closest.ts";
import { isRecord } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";

/** A command as an agent sees it. */
export interface Tool {
  readonly name: string;
  readonly command: ResultCommand;
  readonly description: ToolDescription;
  /** The only ones that a call can set. */
  readonly parameters: Parameters;
}

const BUDGET = { max_tokens: count("") };

const JSON_TYPES: Record<Parameter["kind"], object> = {
  text: { type: "string" },
  number: { type: "number" },
  switch: { type: "boolean" },
  list: { type: "array", items: { type: "string" } },
};

export async function toolsOf(table: Table): Promise<Tool[]> {
  const tools = Object.entries(table).map(async ([name, { load }]): Promise<Tool[]> => {
    const { command } = await load();
    if (!("run" in command) || !command.tool) return [];
    const { offers, requires = [], writes } = command.tool;
    const offered = Object.entries(command.parameters).flatMap(([key, parameter]) => {
      const help = offers[key];
      const required = parameter.required || requires.includes(key);
      return help === undefined ? [] : [[key, { ...parameter, help, required }]];
    });
    return [
      {
        name,
        command,
        description: command.tool,
        parameters: { ...Object.fromEntries(offered), ...(!writes && BUDGET) },
      },
    ];
  });
  return (await Promise.all(tools)).flat();
}

/** No more than a model needs, since every client pays for it in every conversation. */
export function inputSchemaOf({ parameters }: Tool): Record<string, unknown> {
  const entries = Object.entries(parameters);
  const properties = entries.map(([key, { kind, choices, help }]) => [
    key,
    { ...JSON_TYPES[kind], ...(choices && { enum: choices }), ...(help && { description: help }) },
  ]);
  const required = entries.filter(([, parameter]) => parameter.required).map(([key]) => key);
  return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

/** The command's whole input: the checked arguments, and the default of everything else. */
export function inputOf({ name, command, parameters }: Tool, args: unknown): InputOf<Parameters> {
  const given = isRecord(args) ? args : {};
  const takes = `${name} takes ${Object.keys(parameters).join(", ")}.`;
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(parameters, key)) continue;
    const meant = likelyMeant(key, Object.keys(parameters));
    throw inputError("usage", `${name} has no argument "${key}"`, meant ? `Did you mean ${meant}?` : takes);
  }
  const entries = Object.entries({ ...command.parameters, ...parameters }).map(([key, { schema, kind, required }]) => {
    // Models often fill in what they mean to leave out, and give one item without its list.
    const raw = given[key] === null || given[key] === "" ? undefined : given[key];
    if (required && raw === undefined) throw inputError("usage", `${key} is missing`, takes);
    const result = v.safeParse(schema, kind === "list" && typeof raw === "string" ? [raw] : raw);
    if (!result.success) {
      const problem = kind === "list" ? "must be a list of texts" : result.issues[0].message;
      throw inputError("usage", `${key} ${problem}, but got ${JSON.stringify(raw).slice(0, 80)}`, takes);
    }
    return [key, result.output];
  });
  return Object.fromEntries(entries);
}
