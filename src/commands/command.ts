import * as v from "valibot";
import type { Block } from "../pipeline/render/document.ts";
import type { UltragitError } from "../support/errors.ts";
import type { Warnings } from "../support/reporter.ts";
import type { Context } from "./context.ts";
import type { InputOf, Parameters } from "./parameters.ts";

interface Description<P extends Parameters> {
  /** One line, for the list of commands. */
  readonly summary: string;
  /** What help says beyond the summary. */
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

/** How a command is offered to a coding agent. Every word is paid for in each of its conversations. */
export interface ToolDescription<Key extends string = string> {
  /** When to use it. */
  readonly use: string;
  /** The parameters that a call may set, each with a hint where its name does not say enough. */
  readonly offers: { readonly [Name in Key]?: string };
  /** Those that only a command line can do without. */
  readonly requires?: readonly string[];
  readonly writes?: true;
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
  run(input: InputOf<P>, context: Context): Promise<Output>;
  /** For `pretty` and `markdown`. */
  view(output: Output, input: InputOf<P>): Block[];
  /** For `jsonl`: the result in pieces, each as soon as it is known. */
  stream?(input: InputOf<P>, context: Context): AsyncIterable<TaggedLine>;
  /** Further JSON formats, by name. What one returns is printed as it is. */
  readonly formats?: Readonly<Record<string, { write(output: Output, envelope: Envelope): object }>>;
  /** Text to print in place of any format, when the input asks for it. */
  bare?(output: Output, input: InputOf<P>): string | undefined;
  exitStatus?(output: Output, input: InputOf<P>): number;
}

/** A command whose output has one form of its own, such as a script or JSON Lines. */
export interface TextCommand<P extends Parameters = Parameters> extends Description<P> {
  write(input: InputOf<P>, context: Context): AsyncIterable<string>;
}

export type Command = ResultCommand | TextCommand;

export function defineCommand<P extends Parameters, Output extends object>(
  command: ResultCommand<P, Output>,
): ResultCommand<P, Output> {
  return command;
}

export function defineTextCommand<P extends Parameters>(command: TextCommand<P>): TextCommand<P> {
  return command;
}

export function formatsOf(command: Command): string[] {
  if ("write" in command) return [];
  return ["json", "pretty", "markdown", ...(command.stream ? ["jsonl"] : []), ...Object.keys(command.formats ?? {})];
}

/** What every result carries beside its own fields. */
export interface Envelope {
  readonly $schema: string;
  readonly warnings?: string[];
  readonly complete?: false;
}

export function schemaNameOf(name: string): string {
  return `ultragit-${name.replaceAll(" ", "-")}/v1`;
}

export function envelopeOf(name: string, { messages, complete }: Warnings): Envelope {
  return {
    $schema: schemaNameOf(name),
    ...(messages.length > 0 && { warnings: messages }),
    ...(!complete && { complete }),
  };
}

/** The JSON result: `$schema` first and the warnings last. */
export function resultOf(output: object, { $schema, ...trailer }: Envelope): object {
  return { $schema, ...output, ...trailer };
}

export function errorResultOf({ code, message, hint }: UltragitError): object {
  return { $schema: schemaNameOf("error"), error: { code, message, hint } };
}

export function resultSchemaOf(name: string, command: ResultCommand): v.GenericSchema {
  return v.object({
    $schema: v.literal(schemaNameOf(name)),
    ...command.output.entries,
    warnings: v.optional(v.array(v.string())),
    complete: v.optional(v.boolean()),
  });
}
