import * as v from "valibot";
import { MAX_QUESTION_LENGTH } from "../support/limits.ts";

/** One argument or flag. The key `max_results` is its name over MCP, and gives the flag `--max-results`. */
export interface Parameter<T = unknown> {
  readonly schema: v.GenericSchema<unknown, T>;
  readonly kind: "text" | "number" | "switch" | "list";
  readonly help: string;
  /** The name of the value in help. Some, such as `PATH` and `REV`, also choose how it is completed. */
  readonly placeholder?: string;
  readonly choices?: readonly string[];
  /** The values to complete, when neither `choices` nor the placeholder gives them. */
  completions?(): Promise<readonly string[]>;
  /** An argument rather than a flag. Arguments come in the order of their keys; `words` takes all that remain. */
  readonly position?: "one" | "words";
  readonly required?: boolean;
  /** A switch that is on unless turned off, and so is shown as `--no-…`. */
  readonly negated?: boolean;
}

export type Parameters = Readonly<Record<string, Parameter>>;

export type InputOf<P extends Parameters> = { readonly [Key in keyof P]: v.InferOutput<P[Key]["schema"]> };

const nonBlank = v.pipe(v.string("must be text"), v.regex(/\S/, "must not be empty"));

export function argument(placeholder: string, help: string): Parameter<string> {
  return { schema: nonBlank, kind: "text", help, placeholder, position: "one", required: true };
}

export function optionalArgument(placeholder: string, help: string): Parameter<string | undefined> {
  return { ...text(placeholder, help), position: "one" };
}

/** Free text that needs no quotes on the command line. */
export function words(placeholder: string, help: string): Parameter<string> {
  return { ...argument(placeholder, help), position: "words" };
}

export function question(help: string): Parameter<string> {
  const message = `must be at most ${MAX_QUESTION_LENGTH} characters`;
  return { ...words("QUESTION", help), schema: v.pipe(nonBlank, v.maxLength(MAX_QUESTION_LENGTH, message)) };
}

export function text(placeholder: string, help: string): Parameter<string | undefined> {
  return { schema: v.optional(nonBlank), kind: "text", help, placeholder };
}

/** A flag that may be repeated. */
export function list(placeholder: string, help: string): Parameter<string[]> {
  return { schema: v.optional(v.array(nonBlank), []), kind: "list", help, placeholder };
}

export function choice<const T extends string>(choices: readonly T[], help: string): Parameter<T | undefined> {
  const schema = v.optional(v.picklist(choices, `must be one of ${choices.join(", ")}`));
  return { schema, kind: "text", help, placeholder: choices.join("|"), choices };
}

export function count(help: string, min = 0, max?: number): Parameter<number | undefined> {
  const message = `must be a whole number${max === undefined ? `, ${min} or more` : ` from ${min} to ${max}`}`;
  const atLeast = v.pipe(v.number(message), v.integer(message), v.minValue(min, message));
  const schema = max === undefined ? atLeast : v.pipe(atLeast, v.maxValue(max, message));
  return { schema: v.optional(schema), kind: "number", help, placeholder: "N" };
}

export function fraction(help: string): Parameter<number | undefined> {
  const message = "must be a number from 0 to 1";
  const schema = v.pipe(v.number(message), v.minValue(0, message), v.maxValue(1, message));
  return { schema: v.optional(schema), kind: "number", help, placeholder: "0..1" };
}

export function toggle(help: string): Parameter<boolean> {
  return { schema: v.optional(v.boolean("must be true or false"), false), kind: "switch", help };
}

/** On unless turned off. `help` says what `--no-…` does. */
export function negatedSwitch(help: string): Parameter<boolean | undefined> {
  return { schema: v.optional(v.boolean("must be true or false")), kind: "switch", help, negated: true };
}

export function withDefault<T extends string | number>(parameter: Parameter<T | undefined>, value: T): Parameter<T> {
  const schema = v.optional(parameter.schema, value) as v.GenericSchema<unknown, T>;
  return { ...parameter, schema, help: `${parameter.help} (default: ${value})` };
}

/** Git's spelling of a flag, by key. It works in every command that has the flag. */
export const ALIASES: Readonly<Record<string, string>> = {
  limit: "-n",
  lines: "-L",
  patch: "-p",
  staged: "--cached",
  top: "-n",
};

export function toFlag(key: string): string {
  return `--${key.replaceAll("_", "-")}`;
}

/** The flag as help and completion show it. */
export function displayFlag(key: string, { negated }: Parameter): string {
  return toFlag(negated ? `no_${key}` : key);
}
