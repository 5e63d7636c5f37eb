/**
 * The commands that the CLI and the MCP server share. `table.ts` lists them.
 *
 * - A command's **input** holds its validated parameters, and its **context** the directory, clock and reporter.
 * - `run` returns the **output**, which is plain data. The **envelope** adds `$schema` and warnings to make the result.
 * - A **view** turns the output into blocks of text. `results/` has the schemas and views that commands share.
 */

import * as v from "valibot";
import type { Block } from "../pipeline/render/document.ts";
import { VIEW_FORMATS } from "../pipeline/render/index.ts";
import type { UltragitError } from "../support/errors.ts";
import type { Warnings } from "../support/reporter.ts";
import type { Context } from "./context.ts";
import type { InputOf, Parameters } from "./parameters.ts";

interface Description<P extends Parameters> {
  readonly summary: string;
  readonly details?: string;
  /** Each is the arguments after `ultragit`, and what they do. */
  readonly examples: readonly (readonly [string, string])[];
  readonly parameters: P;
}

/** One line of `--format jsonl`. */
export interface TaggedLine {
  readonly type: string;
  readonly [field: string]: unknown;
}

/** How a command is described to a coding agent. Keep it short: it costs tokens in every conversation. */
export interface ToolDescription<Key extends string = string> {
  /** When to use it. */
  readonly use: string;
  /** The parameters that a call may set, each with a hint where its name does not say enough. */
  readonly offers: { readonly [Name in Key]?: string };
  /** Parameters that are optional on the command line, but required over MCP. */
  readonly requires?: readonly string[];
  readonly writes?: true;
  /** It answers in text alone. Other tools answer in JSON unless asked for text. */
  readonly textOnly?: true;
  /** The lists of the result that a token budget cuts at the start. */
  readonly newestLast?: readonly string[];
}

/** A command with a result. Parsing, help, completion, the reference, JSON Schema and MCP all come from this. */
export interface ResultCommand<P extends Parameters = Parameters, Output extends object = object>
  extends Description<P> {
  /** The result, without the `$schema`, `warnings` and `complete` that every result gets. */
  readonly output: v.GenericSchema<Output> & { readonly entries: v.ObjectEntries };
  /** Present if `mcp` serves the command. */
  readonly tool?: ToolDescription<keyof P & string>;
  /** Set if it may open an editor or ask for a password, which a line of progress would write over. */
  readonly prompts?: true;
  run(input: InputOf<P>, context: Context): Promise<Output>;
  view(output: Output, input: InputOf<P>): Block[];
  /** For `text`, where `view` would waste tokens or put the most important last. */
  text?(output: NoInfer<Output>, input: InputOf<P>): Block[];
  /** For `jsonl`, if the output is only known as a whole. */
  lines?(output: NoInfer<Output>): TaggedLine[];
  /** For `jsonl`, if each line can be printed as soon as it is known. */
  stream?(input: InputOf<P>, context: Context): AsyncIterable<TaggedLine>;
  /** Further JSON formats, by name. What one returns is printed as it is. */
  readonly formats?: Readonly<Record<string, { write(output: Output, envelope: Envelope): object }>>;
  /** Text to print in place of any format, when the input asks for it. */
  bare?(output: Output, input: InputOf<P>): string | undefined;
  exitStatus?(output: Output, input: InputOf<P>): number;
}

/** A command with a fixed output format, such as a script or JSON Lines. */
interface TextCommand<P extends Parameters = Parameters> extends Description<P> {
  write(input: InputOf<P>, context: Context): AsyncIterable<string>;
}

export type Command = ResultCommand | TextCommand;

export function defineCommand<P extends Parameters, Output extends object>(
  command: ResultCommand<P, Output>,
): ResultCommand<P, Output> {
  const { run, lines } = command;
  if (!lines) return command;
  return {
    ...command,
    async *stream(input, context) {
      yield* lines(await run(input, context));
    },
  };
}

export function defineTextCommand<P extends Parameters>(command: TextCommand<P>): TextCommand<P> {
  return command;
}

export function listFormats(command: Command): string[] {
  if ("write" in command) return [];
  return ["json", ...VIEW_FORMATS, ...(command.stream ? ["jsonl"] : []), ...Object.keys(command.formats ?? {})];
}

export interface Envelope {
  readonly $schema: string;
  readonly warnings?: string[];
  readonly complete?: false;
}

export function schemaName(name: string): string {
  return `ultragit-${name.replaceAll(" ", "-")}/v1`;
}

export function makeEnvelope(name: string, { messages, complete }: Warnings): Envelope {
  return {
    $schema: schemaName(name),
    ...(messages.length > 0 && { warnings: messages }),
    ...(!complete && { complete }),
  };
}

/** The JSON result: `$schema` first and the warnings last. */
export function toResult(output: object, { $schema, ...trailer }: Envelope): object {
  return { $schema, ...output, ...trailer };
}

export function toErrorResult({ code, message, hint }: UltragitError): object {
  return { $schema: schemaName("error"), error: { code, message, hint } };
}

export function buildResultSchema(name: string, command: ResultCommand): v.GenericSchema {
  return v.object({
    $schema: v.literal(schemaName(name)),
    ...command.output.entries,
    warnings: v.optional(v.array(v.string())),
    complete: v.optional(v.boolean()),
  });
}

/** A line for each item of the tagged lists, and then one with all the other fields. */
export function toLines<T extends object>(output: T, tags: { readonly [Key in keyof T]?: string }): TaggedLine[] {
  const rest: Record<string, unknown> = {};
  const items = Object.entries(output).flatMap(([key, value]) => {
    const type = tags[key as keyof T];
    if (type && Array.isArray(value)) return value.map((entry) => ({ type, ...entry }));
    rest[key] = value;
    return [];
  });
  return [...items, { type: "stats", ...rest }];
}
