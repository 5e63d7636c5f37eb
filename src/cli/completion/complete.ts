import { defineTextCommand } from "../../commands/command.ts";
import { argument, text } from "../../commands/parameters.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { CLI_COMMANDS } from "../table.ts";
import { readLine } from "./line.ts";
import { offersFor } from "./offers.ts";
import { REPLIES } from "./replies.ts";
import { SHELL } from "./shell.ts";

export const command = defineTextCommand({
  summary: "Answer a completion script",
  examples: [],
  parameters: {
    shell: SHELL,
    line: argument("LINE", "The command line up to the cursor, as typed"),
    breaks: text("CHARACTERS", "Those at which Readline cuts a word"),
  },
  async *write({ shell, line, breaks }, context) {
    const typed = readLine(line, shell, breaks);
    try {
      const replies = REPLIES[shell](await offersFor(typed, CLI_COMMANDS, context), typed);
      yield replies.map((reply) => `${reply}\n`).join("");
    } catch (error) {
      // A half-typed line is often wrong, and then there is simply nothing to offer.
      debug(`no completion: ${messageOf(error)}`);
    }
  },
});
