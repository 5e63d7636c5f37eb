import { COMMANDS, GROUPS, type Table } from "../commands/table.ts";

/** The commands shared with MCP, plus those of the command line alone. */
export const CLI_COMMANDS: Table = {
  ...COMMANDS,
  schema: { group: GROUPS.programs, load: () => import("./schema.ts") },
  mcp: { group: GROUPS.programs, load: () => import("../mcp/command.ts") },
  "agent install": { group: GROUPS.programs, load: () => import("../agents/install/command.ts") },
  "agent hook": { group: GROUPS.programs, load: () => import("../agents/hook/command.ts") },
  completion: { group: GROUPS.programs, load: () => import("./completion/script.ts") },
  __complete: { load: () => import("./completion/complete.ts") },
};
