// The command-line front end: `dispatch` parses the line with cac, `validateInput` types the values, and `execute` runs
// the command. A parameter is an argument (given by position) or a flag. A switch is a flag that is true or false.
import { toErrorResult } from "../commands/command.ts";
import { openContext } from "../commands/context.ts";
import { bad, dim, field } from "../pipeline/render/document.ts";
import { VIEW_FORMATS } from "../pipeline/render/index.ts";
import { VERSION_LINE } from "../support/build.ts";
import type { Environment } from "../support/environment.ts";
import { asUltragitError } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import { Warnings } from "../support/reporter.ts";
import { findSubcommands, unknownCommandError, validateInput } from "./arguments.ts";
import { allParameters, dispatch, findFormat } from "./dispatch.ts";
import { createPreview, execute, printMessages } from "./execute.ts";
import { CLI_COMMANDS } from "./table.ts";
import { ClosedPipe, systemTerminal, type Terminal } from "./terminal.ts";

/** Runs one command line, and returns the exit status. */
export async function runCli(argv: readonly string[], env: Environment): Promise<number> {
  const terminal = systemTerminal(env);
  const defaultFormat = terminal.out.isTerminal ? "pretty" : "json";
  const print = (text: string): number => {
    terminal.out.write(text);
    return 0;
  };
  try {
    return await dispatch(argv, process.cwd(), CLI_COMMANDS, {
      async command(name, command, line) {
        if (line.wantsHelp) return print((await import("./help.ts")).commandHelp(name, command, terminal.out));
        const { format: chosen, ...input } = validateInput(name, allParameters(command), line);
        const format = String(chosen ?? defaultFormat);
        const warnings = new Warnings(terminal.progress);
        const { cwd, allowsPager } = line;
        const { interactive, stdin } = terminal;
        const preview = createPreview(terminal, format);
        const now = (): Date => new Date();
        using context = openContext({ cwd, env, report: warnings, format, interactive, stdin, now, preview });
        return await execute(command, { name, input, context, warnings, terminal, allowsPager });
      },
      async noCommand(words, { wantsHelp }) {
        if (["--version", "-V", "version"].includes(words[0] ?? "")) return print(`${VERSION_LINE}\n`);
        const wantsOverview = words.length === 0 || (wantsHelp && findSubcommands(words[0], CLI_COMMANDS).length > 0);
        if (!wantsOverview) throw unknownCommandError(words, CLI_COMMANDS);
        return print(await (await import("./help.ts")).overviewHelp(CLI_COMMANDS, terminal.out));
      },
    });
  } catch (error) {
    return error instanceof ClosedPipe ? 0 : printError(error, findFormat(argv) ?? defaultFormat, terminal);
  }
}

function printError(thrown: unknown, format: string, terminal: Terminal): number {
  const error = asUltragitError(thrown);
  const { kind, message, hint, cause } = error;
  for (const each of new Set([thrown, cause])) if (each instanceof Error) debug(each.stack ?? each.message);
  if (VIEW_FORMATS.includes(format)) {
    printMessages([field(bad("error:"), message), field(dim("hint:"), hint)], terminal);
  } else {
    terminal.err.write(`${JSON.stringify(toErrorResult(error))}\n`);
  }
  return kind === "input" ? 2 : 1;
}
