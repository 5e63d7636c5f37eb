import type { CallToolResult } from "@modelcontextprotocol/server";
import { makeEnvelope, toErrorResult, toResult } from "../commands/command.ts";
import { type ContextInput, openContext } from "../commands/context.ts";
import type { Discovery } from "../git/discovery.ts";
import { asUltragitError } from "../support/errors.ts";
import { Warnings } from "../support/reporter.ts";
import { fitToBudget } from "./budget.ts";
import { type Tool, validateArguments } from "./tools.ts";

/** The state shared by all calls. */
export interface Session {
  readonly surroundings: ContextInput;
  readonly discovery: () => Promise<Discovery>;
  /** The default budget. */
  readonly maxTokens: number;
}

/** Returns the JSON that the command would print. Each call has its own context, so it sees every change. */
export async function callTool(tool: Tool, args: unknown, session: Session): Promise<CallToolResult> {
  const report = new Warnings();
  let budget = session.maxTokens;
  try {
    const input = validateArguments(tool, args);
    if (typeof input.max_tokens === "number") budget = input.max_tokens;
    // Stdin carries the protocol, so a command may not read it or open an editor.
    const detached = { report, format: "json", interactive: false, stdin: async function* () {} };
    using context = openContext({ ...session.surroundings, ...detached }, session.discovery);
    // A command with its own `max_tokens` chooses what to drop first.
    const output = await tool.command.run({ ...input, max_tokens: budget }, context);
    const result = toResult(output, makeEnvelope(tool.name, report));
    return { content: [{ type: "text", text: fitToBudget(result, budget, tool.description.newestLast) }] };
  } catch (error) {
    const text = fitToBudget(toErrorResult(asUltragitError(error)), budget);
    return { content: [{ type: "text", text }], isError: true };
  }
}
