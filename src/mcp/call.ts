import { envelopeOf, errorResultOf, resultOf } from "../commands/command.ts";
import { openContext, type Surroundings } from "../commands/context.ts";
import type { Discovery } from "../git/discovery.ts";
import { asUltragitError } from "../support/errors.ts";
import { Warnings } from "../support/reporter.ts";
import { withinBudget } from "./budget.ts";
import { inputOf, type Tool } from "./tools.ts";

export interface Answer {
  /** The JSON that the command would print, or its error. */
  readonly text: string;
  readonly isError: boolean;
}

/** What all calls have in common. */
export interface Session {
  readonly surroundings: Surroundings;
  readonly discovery: () => Promise<Discovery>;
  /** For a call that names none. */
  readonly maxTokens: number;
}

/** Each call reads the code and the notes anew, so it sees every change, and shares no state with another call. */
export async function callTool(tool: Tool, args: unknown, session: Session): Promise<Answer> {
  const report = new Warnings();
  let budget = session.maxTokens;
  try {
    const input = inputOf(tool, args);
    if (typeof input.max_tokens === "number") budget = input.max_tokens;
    // Our stdin carries the protocol, and no person is there to use an editor.
    const detached = { report, format: "json", interactive: false, stdin: async function* () {} };
    using context = openContext({ ...session.surroundings, ...detached }, session.discovery);
    // A command with a budget of its own knows best what it can spare.
    const output = await tool.command.run({ ...input, max_tokens: budget }, context);
    const result = resultOf(output, envelopeOf(tool.name, report));
    return { text: withinBudget(result, budget, tool.description.newestLast), isError: false };
  } catch (error) {
    return { text: withinBudget(errorResultOf(asUltragitError(error)), budget), isError: true };
  }
}
