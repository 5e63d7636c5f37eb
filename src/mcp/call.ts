import type { CallToolResult } from "@modelcontextprotocol/server";
import { makeEnvelope, toErrorResult, toResult } from "../commands/command.ts";
import { type ContextInput, openContext } from "../commands/context.ts";
import { toText } from "../commands/text/result.ts";
import { runCancellable } from "../support/cancellation.ts";
import { isRecord } from "../support/collections.ts";
import { asUltragitError } from "../support/errors.ts";
import { type Reporter, Warnings } from "../support/reporter.ts";
import { fitTextToBudget, fitToBudget } from "./budget.ts";
import { nameArguments } from "./hints.ts";
import type { Locator } from "./locate.ts";
import { type Tool, validateArguments } from "./tools.ts";

/** The state shared by all calls. */
export interface Session {
  readonly surroundings: ContextInput;
  readonly locate: Locator;
  /** The default budget. */
  readonly maxTokens: number;
}

/** What one call has from the client besides its arguments. */
export interface Caller {
  readonly signal: AbortSignal;
  readonly progress: Reporter["progress"];
  listRoots(): Promise<string[]>;
}

/** Returns what the command would print. Each call has its own context, so it sees every change. */
export async function callTool(tool: Tool, args: unknown, session: Session, caller: Caller): Promise<CallToolResult> {
  const report = new Warnings(caller.progress);
  const format = tool.isTextOnly || (isRecord(args) && args.format === "text") ? "text" : "json";
  const reword = (message: string): string => nameArguments(message, tool);
  let budget = session.maxTokens;
  try {
    using _progress = report.progress(`Running ${tool.name}`);
    const given = validateArguments(tool, args);
    if (typeof given.max_tokens === "number") budget = given.max_tokens;
    // A command with its own `max_tokens` chooses what to drop first.
    const input = { ...given, max_tokens: budget };
    const { cwd, discovery } = await session.locate(given.path ?? given.for, caller.listRoots);
    // Stdin carries the protocol, so a command may not read it or open an editor.
    const detached = { cwd, report, format, interactive: false, stdin: async function* () {} };
    using context = openContext({ ...session.surroundings, ...detached }, discovery);
    const run = (): Promise<object> => tool.command.run(input, context);
    // A note that is being written is finished, even if no one waits for the answer.
    const output = await (tool.description.writes ? run() : runCancellable(caller.signal, run));

    const reworded = new Warnings();
    for (const each of report.messages) reworded[report.omissions.has(each) ? "warn" : "advise"](reword(each));
    const text =
      format === "text"
        ? fitTextToBudget(toText(tool.command, output, input, reworded), budget, reword)
        : fitToBudget(toResult(output, makeEnvelope(tool.name, reworded)), budget, tool.description.newestLast);
    return { content: [{ type: "text", text }] };
  } catch (thrown) {
    const error = asUltragitError(thrown);
    const hint =
      error.code === "not_a_repository" ? "Call why or outline with an absolute path in one." : reword(error.hint);
    const message = error.code === "usage" ? reword(error.message) : error.message;
    const text =
      format === "text"
        ? fitTextToBudget(`Error: ${message}\n${hint}\n`, budget, reword)
        : fitToBudget(toErrorResult({ ...error, message, hint }), budget);
    return { content: [{ type: "text", text }], isError: true };
  }
}
