import * as v from "valibot";
import type { ResultCommand, ToolDescription } from "../commands/command.ts";
import { choice, count, type InputOf, type Parameter, type Parameters } from "../commands/parameters.ts";
import { listedCommands, type Table } from "../commands/table.ts";
import { didYouMean } from "../support/closest.ts";
import { isRecord } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";

/** A command as an agent sees it. */
export interface Tool {
  readonly name: string;
  readonly command: ResultCommand;
  readonly description: ToolDescription;
  /** The parameters that a call may set. */
  readonly parameters: Parameters;
  readonly isTextOnly: boolean;
}

/** The tools of `mcp --lean`, and where their descriptions are shorter than the commands' own. */
const LEAN: Readonly<Record<string, Partial<ToolDescription>>> = {
  why: {},
  callers: { offers: { path: "", max_results: "" } },
  outline: { use: "Cheaper than reading a file: its units' lines and signatures.", offers: { path: "", level: "" } },
  check: { use: "After editing: what the diff breaks or forgets.", offers: { range: "default: uncommitted" } },
  tests: { offers: { for: "a path; default: the diff", top: "" } },
  annotate: {
    use: "Record what the code does not show.",
    offers: { path: "", intent: "", constraint: "what must stay true", rejected: "what failed, and why" },
  },
};

const JSON_TYPES: Record<Parameter["kind"], object> = {
  text: { type: "string" },
  number: { type: "number" },
  switch: { type: "boolean" },
  list: { type: "array", items: { type: "string" } },
};

export async function loadTools(table: Table, lean: boolean): Promise<Tool[]> {
  return (await listedCommands(table)).flatMap(({ name, command }) => {
    if (!("run" in command) || !command.tool) return [];
    if (lean && !LEAN[name]) return [];
    const description = { ...command.tool, ...(lean && LEAN[name]) };
    const { offers, requires = [], writes, textOnly = false } = description;
    const isTextOnly = lean || textOnly;
    const exposed = Object.entries(command.parameters).flatMap(([key, parameter]) => {
      const required = parameter.required || requires.includes(key);
      return offers[key] === undefined ? [] : [[key, { ...parameter, help: offers[key], required }]];
    });
    const parameters = {
      ...Object.fromEntries(exposed),
      ...(!writes && !lean && { max_tokens: count("") }),
      ...(!isTextOnly && { format: choice(["json", "text"], "") }),
    };
    return { name, command, description, parameters, isTextOnly };
  });
}

/** Kept minimal, because it costs tokens in every conversation. */
export function buildInputSchema({ parameters }: Tool): Record<string, unknown> {
  const entries = Object.entries(parameters);
  const properties = entries.map(([key, { kind, choices, help }]) => [
    key,
    { ...JSON_TYPES[kind], ...(choices && { enum: choices }), ...(help && { description: help }) },
  ]);
  const required = entries.filter(([, parameter]) => parameter.required).map(([key]) => key);
  return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

/** The command's whole input: the validated arguments, and defaults for the rest. */
export function validateArguments({ name, command, parameters }: Tool, args: unknown): InputOf<Parameters> {
  const given = isRecord(args) ? args : {};
  const hint = `${name} takes ${Object.keys(parameters).join(", ")}.`;
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(parameters, key)) continue;
    const meant = didYouMean(key, Object.keys(parameters));
    throw inputError("usage", `${name} has no argument "${key}"`, meant ? `Did you mean ${meant}?` : hint);
  }
  const entries = Object.entries({ ...command.parameters, ...parameters }).map(([key, { schema, kind, required }]) => {
    // Models often pass null or "" for an omitted argument, and a string for a list of one.
    const raw = given[key] === null || given[key] === "" ? undefined : given[key];
    if (required && raw === undefined) throw inputError("usage", `${key} is missing`, hint);
    const result = v.safeParse(schema, kind === "list" && typeof raw === "string" ? [raw] : raw);
    if (!result.success) {
      const problem = kind === "list" ? "must be a list of strings" : result.issues[0].message;
      throw inputError("usage", `${key} ${problem}, but got ${JSON.stringify(raw).slice(0, 80)}`, hint);
    }
    return [key, result.output];
  });
  return Object.fromEntries(entries);
}
