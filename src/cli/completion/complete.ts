import { defineTextCommand } from "../../commands/command.ts";
import type { Context } from "../../commands/context.ts";
import { argument, text } from "../../commands/parameters.ts";
import { languageOf } from "../../languages/index.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { CLI_COMMANDS } from "../table.ts";
import { readLine } from "./line.ts";
import { offersFor } from "./offers.ts";
import { quotedForBash, REPLIES } from "./replies.ts";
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
      const offers = await offersFor(typed, CLI_COMMANDS, context);
      yield REPLIES[shell](offers, typed)
        .map((reply) => `${reply}\n`)
        .join("");
      const [only, other] = offers;
      if (only && !other && languageOf(only.word)) completeAhead([...typed.earlier, only.word], context);
    } catch (error) {
      // A half-typed line is often wrong, and then there is simply nothing to offer.
      debug(`no completion: ${messageOf(error)}`);
    }
  },
});

/** A parse takes longer than a key press should. So a file is parsed, for the cache, while its anchor is being typed. */
function completeAhead(words: readonly string[], { cwd, env }: Context): void {
  const line = `${words.map((word) => quotedForBash(word, undefined)).join(" ")} `;
  const options = { cwd, env, stdout: "ignore", stderr: "ignore", detached: true } as const;
  Bun.spawn([process.execPath, "__complete", "bash", "--", line], options).unref();
}
