import { type Command, makeEnvelope, schemaName, toResult } from "../commands/command.ts";
import type { Context } from "../commands/context.ts";
import type { InputOf, Parameters } from "../commands/parameters.ts";
import { type Block, field, warn } from "../pipeline/render/document.ts";
import { type Printable, render } from "../pipeline/render/index.ts";
import { renderPretty } from "../pipeline/render/pretty.ts";
import { timed } from "../support/log.ts";
import type { Warnings } from "../support/reporter.ts";
import type { Source } from "../support/streams.ts";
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
  const { format } = context;
  const print = async (pieces: Source<Printable>): Promise<void> => {
    const options = { format, screen: terminal.out, indentJson: terminal.out.isTerminal };
    for await (const text of render(pieces, options)) terminal.out.write(text);
  };
  const printWarnings = (): void =>
    printMessages(
      warnings.messages.map((message) => field(warn("warning:"), message)),
      terminal,
    );

  if ("write" in command || (format === "jsonl" && command.stream)) {
    await print(streamResult(command, execution));
    printWarnings();
    return 0;
  }
  const output = await timed(name, () => command.run(input, context));
  const text = command.bare?.(output, input);
  if (text !== undefined || format === "pretty" || format === "markdown") {
    await print([text === undefined ? { view: command.view(output, input) } : { text }]);
    printWarnings();
  } else {
    const envelope = makeEnvelope(name, warnings);
    await print([{ json: command.formats?.[format]?.write(output, envelope) ?? toResult(output, envelope) }]);
  }
  return command.exitStatus?.(output, input) ?? 0;
}

async function* streamResult(command: Command, execution: Execution): AsyncGenerator<Printable> {
  const { name, input, context, warnings } = execution;
  if ("write" in command) {
    for await (const text of command.write(input, context)) yield { text };
    return;
  }
  for await (const line of command.stream?.(input, context) ?? [])
    yield { json: { $schema: schemaName(name), ...line } };
  if (warnings.messages.length > 0) yield { json: toResult({ type: "warnings" }, makeEnvelope(name, warnings)) };
}

/** A log or a pipe is searched by line, so only a terminal gets wrapped text. */
export function printMessages(messages: readonly Block[], { err }: Terminal): void {
  err.write(renderPretty(messages, { color: err.color, width: err.isTerminal ? err.width : Number.POSITIVE_INFINITY }));
}
