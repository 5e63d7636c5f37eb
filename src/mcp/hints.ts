import type { Tool } from "./tools.ts";

/** A command line in backticks, a flag that has its command already, or any other flag. */
const COMMAND_OR_FLAG = /`[^`]*`|ultragit [a-z]+ --|(?<![\w"-])--([a-z][a-z-]*)/g;

/** Rewords a message for a caller of the tool: `--max-results` becomes `max_results`. */
export function nameArguments(message: string, { name, command, parameters }: Tool): string {
  return message.replace(COMMAND_OR_FLAG, (whole, flag: string | undefined) => {
    const key = flag?.replaceAll("-", "_") ?? "";
    if (Object.hasOwn(parameters, key)) return key;
    // The tool lacks this flag, so the message has to say where it can be given.
    return key === "format" || Object.hasOwn(command.parameters, key) ? `ultragit ${name} ${whole}` : whole;
  });
}
