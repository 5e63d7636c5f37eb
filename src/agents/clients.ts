/**
 * The front end for coding agents' hooks. `hook/` answers them, and `install/` registers them.
 *
 * - A **client** is a program that runs an agent. This file has all that differs between clients, but for their tools.
 * - An **event** is one call of the hook: after a tool, or when the agent is about to stop.
 * - A **touch** is a tool's read or edit of a file, a **spot** is the lines that it concerns,
 *   and a **fact** is one line of what the agent is told.
 * - A **conversation** is the events with one session id. It remembers the touches and the facts told.
 */

import { join } from "node:path";
import type { Environment } from "../support/environment.ts";

export const CLIENT_NAMES = ["claude", "codex", "gemini", "copilot", "cursor"] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];

/** Paths of settings files. A relative one starts at the repository's root. */
export interface SettingsFiles {
  readonly hooks: string;
  readonly servers: string;
}

export interface Client {
  /** The client's own folder, which exists once it has been used. */
  findFolder(home: string, env: Environment): string;
  findPersonalFiles(folder: string, home: string, env: Environment): SettingsFiles;
  readonly sharedFiles: SettingsFiles;
  readonly events: { readonly tool: string; readonly stop: string };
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

function inFolder(hooks: string, servers: string): Client["findPersonalFiles"] {
  return (folder) => ({ hooks: join(folder, hooks), servers: join(folder, servers) });
}

const LIKE_CLAUDE = {
  events: { tool: "PostToolUse", stop: "Stop" },
  addContext: (text: string) => ({ hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: text } }),
  continueWith: (reason: string) => ({ decision: "block", reason }),
};

export const CLIENTS: Readonly<Record<ClientName, Client>> = {
  claude: {
    ...LIKE_CLAUDE,
    findFolder: (home, env) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    findPersonalFiles: (_folder, home, env) => ({
      hooks: ".claude/settings.local.json",
      servers: join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
    }),
    sharedFiles: { hooks: ".claude/settings.json", servers: ".mcp.json" },
    describeHook: matching("Read|Edit|MultiEdit|Write|Bash", TIMEOUT_SECONDS),
  },
  codex: {
    ...LIKE_CLAUDE,
    findFolder: (home, env) => env.CODEX_HOME || join(home, ".codex"),
    findPersonalFiles: inFolder("hooks.json", "config.toml"),
    sharedFiles: { hooks: ".codex/hooks.json", servers: ".codex/config.toml" },
    nextStep: "Codex skips a new hook until you trust it: run /hooks in Codex.",
    describeHook: matching("Bash|apply_patch", TIMEOUT_SECONDS),
  },
  gemini: {
    findFolder: (home, env) => join(env.GEMINI_CLI_HOME || home, ".gemini"),
    findPersonalFiles: inFolder("settings.json", "settings.json"),
    sharedFiles: { hooks: ".gemini/settings.json", servers: ".gemini/settings.json" },
    events: { tool: "AfterTool", stop: "AfterAgent" },
    describeHook: matching("read_file|read_many_files|replace|write_file|run_shell_command", TIMEOUT_SECONDS * 1000),
    addContext: (text) => ({ hookSpecificOutput: { hookEventName: "AfterTool", additionalContext: text } }),
    continueWith: (reason) => ({ decision: "deny", reason }),
  },
  copilot: {
    findFolder: (home, env) => env.COPILOT_HOME || join(home, ".copilot"),
    findPersonalFiles: inFolder("hooks/ultragit.json", "mcp-config.json"),
    sharedFiles: { hooks: ".github/hooks/ultragit.json", servers: ".github/mcp.json" },
    events: { tool: "postToolUse", stop: "agentStop" },
    isVersioned: true,
    describeHook: (bash) => ({ type: "command", bash, timeoutSec: TIMEOUT_SECONDS }),
    addContext: (additionalContext) => ({ additionalContext }),
    continueWith: LIKE_CLAUDE.continueWith,
  },
  cursor: {
    findFolder: (home) => join(home, ".cursor"),
    findPersonalFiles: inFolder("hooks.json", "mcp.json"),
    sharedFiles: { hooks: ".cursor/hooks.json", servers: ".cursor/mcp.json" },
    events: { tool: "postToolUse", stop: "stop" },
    isVersioned: true,
    describeHook: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
    addContext: (text) => ({ additional_context: text }),
    continueWith: (text) => ({ followup_message: text }),
  },
};
