import { leaveMessages } from "../../notes/hooks/background.ts";
import { escapeControls } from "../../pipeline/render/escape.ts";
import { asUltragitError } from "../../support/errors.ts";
import { Warnings } from "../../support/reporter.ts";
import { defineTextCommand } from "../command.ts";
import { argument, optionalArgument } from "../parameters.ts";
import { EVENTS } from "./events.ts";

export const command = defineTextCommand({
  summary: "Do the work of a git hook; the hooks that init installs run this",
  examples: [],
  parameters: {
    event: argument("EVENT", "A hook's name, or work that a hook has put in the background"),
    first: optionalArgument("ARGUMENT", "Depends on the event"),
    second: optionalArgument("ARGUMENT", "Depends on the event"),
  },

  /** An error is printed as a line of text, so that the git command never fails. */
  async *write({ event, first, second }, context) {
    const report = new Warnings();
    const reportError = (error: unknown): void => {
      const { message, hint } = asUltragitError(error);
      report.advise(`${message}. ${hint}`);
    };
    const handler = Object.hasOwn(EVENTS, event) ? EVENTS[event] : undefined;
    try {
      const workspace = { ...(await context.workspace()), report };
      await handler?.run(workspace, context, first, second).catch(reportError);
      if (handler?.inBackground) return leaveMessages(workspace.repo, report.messages);
    } catch (error) {
      reportError(error);
    }
    for (const message of report.messages) yield `ultragit: ${escapeControls(message)}\n`;
  },
});
