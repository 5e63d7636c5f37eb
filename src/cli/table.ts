import { COMMANDS, type Table } from "../commands/table.ts";

/** The shared commands, and those that only a command line has. */
export const CLI_COMMANDS: Table = { ...COMMANDS };
