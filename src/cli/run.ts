import { errorResultOf } from "../commands/command.ts";
import { openContext } from "../commands/context.ts";
import { bad, dim, field } from "../pipeline/render/document.ts";
import { renderPretty } from "../pipeline/render/pretty.ts";
import { VERSION_LINE } from "../support/build.ts";
import type { Environment } from "../support/environment.ts";
import { asUltragitError } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import { Warnings } from "../support/reporter.ts";
import { parseArguments } from "./arguments.ts";
import { execute, printMessages } from "./execute.ts";
import { formatIn, parametersOf, readInvocation, subcommandsOf, unknownCommand } from "./invocation.ts";
import { CLI_COMMANDS } from "./table.ts";
import { ClosedPipe, systemTerminal, type Terminal } from "./terminal.ts";

/** Runs one command line, and returns the exit status. */
export async function runCli(argv: readonly string[], env: Environment): Promise<number> {
  const terminal = systemTerminal(env);
  const defaultFormat = terminal.out.isTerminal ? "pretty" : "json";
  try {
    const { cwd, named, strays, tokens, wantsHelp } = await readInvocation(argv, process.cwd(), CLI_COMMANDS);
    if (["--version", "-V", "version"].includes(strays[0] ?? "")) {
      terminal.out.write(`${VERSION_LINE}\n`);
      return 0;
    }
    const wantsFamily = wantsHelp && subcommandsOf(strays[0], CLI_COMMANDS).length > 0;
    if (strays.length > 0 && !wantsFamily) throw unknownCommand(strays, CLI_COMMANDS);
    if (wantsHelp || !named) {
      const { commandHelp, overviewHelp } = await import("./help.ts");
      const help = named ? commandHelp(named.name, named.command) : await overviewHelp(CLI_COMMANDS);
      terminal.out.write(renderPretty(help, terminal.out));
      return 0;
    }
    const { name, command } = named;
    const { format: chosen, ...input } = parseArguments(name, parametersOf(command), tokens);
    const format = String(chosen ?? defaultFormat);
    const warnings = new Warnings(terminal.progress);
    const { interactive, stdin } = terminal;
    using context = openContext({ cwd, env, report: warnings, format, interactive, stdin, now: () => new Date() });
    return await execute(command, { name, input, context, warnings, terminal });
  } catch (error) {
    return error instanceof ClosedPipe ? 0 : printError(error, formatIn(argv) ?? defaultFormat, terminal);
  }
}

function printError(thrown: unknown, format: string, terminal: Terminal): number {
  const error = asUltragitError(thrown);
  const { kind, message, hint, cause } = error;
  for (const each of new Set([thrown, cause])) if (each instanceof Error) debug(each.stack ?? each.message);
  if (format === "pretty" || format === "markdown") {
    printMessages([field(bad("error:"), message), field(dim("hint:"), hint)], terminal);
  } else {
    terminal.err.write(`${JSON.stringify(errorResultOf(error))}\n`);
  }
  return kind === "input" ? 2 : 1;
}
