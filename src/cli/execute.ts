import { type Command, envelopeOf, type ResultCommand, resultOf, schemaNameOf } from "../commands/command.ts";
import type { Context } from "../commands/context.ts";
import type { InputOf, Parameters } from "../commands/parameters.ts";
import { type Block, field, warn } from "../pipeline/render/document.ts";
import { renderMarkdown } from "../pipeline/render/markdown.ts";
import { renderPretty } from "../pipeline/render/pretty.ts";
import { timed } from "../support/log.ts";
import type { Warnings } from "../support/reporter.ts";
import type { Terminal } from "./terminal.ts";

export interface Execution {
  readonly name: string;
  readonly input: InputOf<Parameters>;
  readonly context: Context;
  readonly warnings: Warnings;
  readonly terminal: Terminal;
}

/** Runs a command and prints its result. Returns the exit status. */
export async function execute(command: Command, execution: Execution): Promise<number> {
  const { name, input, context, warnings, terminal } = execution;
  if ("write" in command) {
    for await (const text of command.write(input, context)) terminal.out.write(text);
    printWarnings(execution);
    return 0;
  }
  if (context.format === "jsonl" && command.stream) {
    const $schema = schemaNameOf(name);
    for await (const line of command.stream(input, context)) terminal.out.write(jsonLine({ $schema, ...line }));
    if (warnings.messages.length > 0)
      terminal.out.write(jsonLine(resultOf({ type: "warnings" }, envelopeOf(name, warnings))));
    printWarnings(execution);
    return 0;
  }
  const output = await timed(name, () => command.run(input, context));
  await timed("render", () => print(command, output, execution));
  return command.exitStatus?.(output, input) ?? 0;
}

function print(command: ResultCommand, output: object, execution: Execution): void {
  const { name, input, warnings, terminal } = execution;
  const { format } = execution.context;
  const bare = command.bare?.(output, input);
  if (bare !== undefined || format === "pretty" || format === "markdown") {
    const render = (view: Block[]): string =>
      format === "pretty" ? renderPretty(view, terminal.out) : renderMarkdown(view);
    terminal.out.write(bare ?? render(command.view(output, input)));
    printWarnings(execution);
    return;
  }
  const envelope = envelopeOf(name, warnings);
  const result = command.formats?.[format]?.write(output, envelope) ?? resultOf(output, envelope);
  // Indentation helps a person, and costs an agent tokens.
  terminal.out.write(`${JSON.stringify(result, null, terminal.out.isTerminal ? 2 : 0)}\n`);
}

function jsonLine(value: object): string {
  return `${JSON.stringify(value)}\n`;
}

function printWarnings({ warnings, terminal }: Execution): void {
  printMessages(
    warnings.messages.map((message) => field(warn("warning:"), message)),
    terminal,
  );
}

/** A log or a pipe is searched by line, so only a terminal gets wrapped text. */
export function printMessages(messages: readonly Block[], { err }: Terminal): void {
  err.write(renderPretty(messages, { color: err.color, width: err.isTerminal ? err.width : Number.POSITIVE_INFINITY }));
}
