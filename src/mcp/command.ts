import { defineTextCommand } from "../commands/command.ts";
import { count, toggle, withDefault } from "../commands/parameters.ts";

export const command = defineTextCommand({
  summary: "Serve these commands to a coding agent, over the Model Context Protocol",
  details:
    "It uses stdin and stdout, and serves the repository in which it was started, or else that of the client's roots.",
  examples: [
    ["mcp", "The command to give to an MCP client"],
    ["-C ~/src/app mcp --max-tokens 4000", "For a client that starts it elsewhere, with shorter answers"],
  ],
  parameters: {
    lean: toggle("Offer only why, callers, outline, check, tests and annotate, which answer in text"),
    max_tokens: withDefault(
      count("The most tokens in an answer, unless the call sets its own; 0 means no limit"),
      8000,
    ),
  },
  async *write({ max_tokens, lean }, context) {
    const { serve } = await import("./server.ts");
    yield* serve(context, max_tokens, lean);
  },
});
