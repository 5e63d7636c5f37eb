import { type Command, makeEnvelope, schemaName, toResult } from "../commands/command.ts";
import type { Context } from "../commands/context.ts";
import type { InputOf, Parameters } from "../commands/parameters.ts";
import { toText } from "../commands/text/result.ts";
import { type Block, dim, field, omission, warn } from "../pipeline/render/document.ts";
import { type Printable, render, VIEW_FORMATS } from "../pipeline/render/index.ts";
import { renderPretty } from "../pipeline/render/pretty.ts";
import { timed } from "../support/log.ts";
import type { Warnings } from "../support/reporter.ts";
import type { Source } from "../support/streams.ts";
import { truncate } from "../support/words.ts";
import type { OutputStream, Terminal } from "./terminal.ts";

const OMISSIONS_LENGTH = 1000;

export interface Execution {
  readonly name: string;
  readonly input: InputOf<Parameters>;
  readonly context: Context;
  readonly warnings: Warnings;
  readonly terminal: Terminal;
  readonly allowsPager: boolean;
}

/** Runs a command and prints its result. Returns the exit status. */
export async function execute(command: Command, execution: Execution): Promise<number> {
  const { name, input, context, warnings, terminal } = execution;
  const { format } = context;
  const { out } = terminal;
  const isForPerson = format === "pretty" && out.isTerminal;
  const print = async (pieces: Source<Printable>): Promise<void> => {
    for await (const text of render(pieces, { format, screen: out, indentJson: out.isTerminal })) out.write(text);
  };
  const printWarnings = (): void => {
    const tips = isForPerson ? [...warnings.tips].map((tip) => field(dim("hint:"), tip)) : [];
    printMessages([...warnings.messages.map((message) => field(warn("warning:"), message)), ...tips], terminal);
  };

  if ("write" in command || (format === "jsonl" && command.stream)) {
    await print(streamResult(command, execution));
    printWarnings();
    return 0;
  }
  const output = await timed(name, async () => {
    using _progress = command.prompts ? undefined : terminal.progress(`Running ${name}`);
    return await command.run(input, context);
  });
  const text = command.bare?.(output, input);
  if (text !== undefined) {
    await print([{ text }]);
    printWarnings();
  } else if (format === "text") {
    await print([{ text: toText(command, output, input, warnings) }]);
  } else if (isForPerson && execution.allowsPager) {
    await printPaged(renderPretty(command.view(output, input), out), context, out);
    printWarnings();
  } else if (VIEW_FORMATS.includes(format)) {
    await print([
      { view: [...command.view(output, input), ...(format === "markdown" ? omissionsView(warnings) : [])] },
    ]);
    printWarnings();
  } else {
    const envelope = makeEnvelope(name, warnings);
    await print([{ json: command.formats?.[format]?.write(output, envelope) ?? toResult(output, envelope) }]);
  }
  return command.exitStatus?.(output, input) ?? 0;
}

export function createPreview({ out }: Terminal, format: string): Context["preview"] {
  return format === "pretty" && out.isTerminal ? (view) => out.write(`${renderPretty(view, out)}\n`) : undefined;
}

/** Markdown is posted without stderr, so it has to say itself that it is incomplete. */
function omissionsView({ omissions }: Warnings): Block[] {
  return omissions.size > 0 ? [omission("Incomplete: ", truncate([...omissions].join(". "), OMISSIONS_LENGTH))] : [];
}

async function printPaged(text: string, { cwd, env }: Context, out: OutputStream): Promise<void> {
  const isLong = text.split("\n").length > out.height;
  if (!isLong || !(await (await import("./pager.ts")).showInPager(text, cwd, env))) out.write(text);
}

async function* streamResult(command: Command, execution: Execution): AsyncGenerator<Printable> {
  const { name, input, context, warnings } = execution;
  if ("write" in command) {
    for await (const text of command.write(input, context)) yield { text };
    return;
  }
  using _progress = warnings.progress(`Running ${name}`);
  for await (const line of command.stream?.(input, context) ?? [])
    yield { json: { $schema: schemaName(name), ...line } };
  if (warnings.messages.length > 0) yield { json: toResult({ type: "warnings" }, makeEnvelope(name, warnings)) };
}

/** A log or a pipe is searched by line, so only a terminal gets wrapped text. */
export function printMessages(messages: readonly Block[], { err }: Terminal): void {
  err.write(renderPretty(messages, { color: err.color, width: err.isTerminal ? err.width : Number.POSITIVE_INFINITY }));
}
