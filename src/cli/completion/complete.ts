// Tab completion. The scripts in shells/ pass the line to this hidden command, which prints the candidates: the words
// that could replace the one under the cursor.
import { defineTextCommand } from "../../commands/command.ts";
import type { Context } from "../../commands/context.ts";
import { argument, text } from "../../commands/parameters.ts";
import { languageOf } from "../../languages/index.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { completeLine } from "./candidates.ts";
import { readLine } from "./line.ts";
import { quoteForBash, REPLIES } from "./replies.ts";
import { SHELL } from "./shell.ts";

export const command = defineTextCommand({
  summary: "Print completion candidates",
  examples: [],
  parameters: {
    shell: SHELL,
    line: argument("LINE", "The command line up to the cursor, as typed"),
    breaks: text("CHARACTERS", "Readline's word separators"),
  },
  async *write({ shell, line, breaks }, context) {
    const typed = readLine(line, shell, breaks);
    try {
      const candidates = await completeLine(typed, context);
      yield REPLIES[shell](candidates, typed)
        .map((reply) => `${reply}\n`)
        .join("");
      const [only, other] = candidates;
      if (only && !other && languageOf(only.word)) warmCache([...typed.earlier, only.word], context);
    } catch (error) {
      // A half-typed line is often wrong, and then has no candidates.
      debug(`no completion: ${messageOf(error)}`);
    }
  },
});

/** Parsing is too slow for a key press, so a background process caches the file while its anchor is typed. */
function warmCache(words: readonly string[], { cwd, env }: Context): void {
  const line = `${words.map((word) => quoteForBash(word, undefined)).join(" ")} `;
  const options = { cwd, env, stdout: "ignore", stderr: "ignore", detached: true } as const;
  Bun.spawn([process.execPath, "__complete", "bash", "--", line], options).unref();
}
