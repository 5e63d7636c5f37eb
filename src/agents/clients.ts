/**
 * The front end for coding agents' hooks. `hook/` answers them, and `install/` registers them.
 *
 * - A **client** is a program that runs an agent. This file has all that differs between clients, but for their tools.
 * - An **event** is one call of the hook: after a tool, or when the agent is about to stop.
 * - A **touch** is the lines of a file that a tool read or edited, and a **fact** is one line of what the agent is told.
 * - A **conversation** is the events with one session id. It remembers the touches and the facts told.
 */

export const CLIENT_NAMES = ["claude", "codex", "gemini", "copilot", "cursor"] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];

/** Where a client keeps a setting. `~` is the client's own folder, and other paths start at the repository's root. */
interface SettingsFiles {
  readonly personal: string;
  readonly shared: string;
}

export interface Client {
  /** The client's own folder in the home directory, and the variable that moves it. */
  readonly folder: string;
  readonly folderVariable?: string;
  readonly events: { readonly tool: string; readonly stop: string };
  readonly hooksFile: SettingsFiles;
  readonly serversFile: SettingsFiles;
  /** Whether the hooks file must say `"version": 1`. */
  readonly isVersioned?: true;
  /** What the user has to do before the client runs the hooks. */
  readonly nextStep?: string;
  describeHook(command: string, isForTool: boolean): object;
  addContext(text: string): object;
  continueWith(text: string): object;
}

/** The client's own limit, for a hook that fails to keep to `ultragit.agentTimeout`. */
const TIMEOUT_SECONDS = 30;

function matching(matcher: string, timeout: number): Client["describeHook"] {
  return (command, isForTool) => ({ ...(isForTool && { matcher }), hooks: [{ type: "command", command, timeout }] });
}

const LIKE_CLAUDE = {
  events: { tool: "PostToolUse", stop: "Stop" },
  addContext: (text: string) => ({ hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: text } }),
  continueWith: (reason: string) => ({ decision: "block", reason }),
};

export const CLIENTS: Readonly<Record<ClientName, Client>> = {
  claude: {
    ...LIKE_CLAUDE,
    folder: ".claude",
    folderVariable: "CLAUDE_CONFIG_DIR",
    hooksFile: { personal: ".claude/settings.local.json", shared: ".claude/settings.json" },
    serversFile: { personal: "~/../.claude.json", shared: ".mcp.json" },
    describeHook: matching("Read|Edit|MultiEdit|Write|Bash", TIMEOUT_SECONDS),
  },
  codex: {
    ...LIKE_CLAUDE,
    folder: ".codex",
    folderVariable: "CODEX_HOME",
    hooksFile: { personal: "~/hooks.json", shared: ".codex/hooks.json" },
    serversFile: { personal: "~/config.toml", shared: ".codex/config.toml" },
    nextStep: "Codex skips a new hook until you trust it: run /hooks in Codex.",
    describeHook: matching("Bash|apply_patch", TIMEOUT_SECONDS),
  },
  gemini: {
    folder: ".gemini",
    events: { tool: "AfterTool", stop: "AfterAgent" },
    hooksFile: { personal: "~/settings.json", shared: ".gemini/settings.json" },
    serversFile: { personal: "~/settings.json", shared: ".gemini/settings.json" },
    describeHook: matching("read_file|replace|write_file|run_shell_command", TIMEOUT_SECONDS * 1000),
    addContext: (text) => ({ hookSpecificOutput: { hookEventName: "AfterTool", additionalContext: text } }),
    continueWith: (reason) => ({ decision: "deny", reason }),
  },
  copilot: {
    folder: ".copilot",
    folderVariable: "COPILOT_HOME",
    events: { tool: "postToolUse", stop: "agentStop" },
    hooksFile: { personal: "~/hooks/ultragit.json", shared: ".github/hooks/ultragit.json" },
    serversFile: { personal: "~/mcp-config.json", shared: ".github/mcp.json" },
    isVersioned: true,
    describeHook: (bash) => ({ type: "command", bash, timeoutSec: TIMEOUT_SECONDS }),
    addContext: (additionalContext) => ({ additionalContext }),
    continueWith: LIKE_CLAUDE.continueWith,
  },
  cursor: {
    folder: ".cursor",
    events: { tool: "postToolUse", stop: "stop" },
    hooksFile: { personal: "~/hooks.json", shared: ".cursor/hooks.json" },
    serversFile: { personal: "~/mcp.json", shared: ".cursor/mcp.json" },
    isVersioned: true,
    describeHook: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
    addContext: (text) => ({ additional_context: text }),
    continueWith: (text) => ({ followup_message: text }),
  },
};
