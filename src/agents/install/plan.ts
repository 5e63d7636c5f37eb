import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { isRecord } from "../../support/collections.ts";
import type { Environment } from "../../support/environment.ts";
import { parseToml } from "../../support/toml.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName, type SettingsFiles } from "../clients.ts";
import { addToJson, type Entry, isInJson, removeFromJson } from "./json.ts";
import { appendLines, removeLines } from "./lines.ts";

/** How one file is changed, in either direction. An undefined text stands for no file. */
export interface FileEdit {
  readonly path: string;
  readonly holds: string;
  add(text: string | undefined): string | undefined;
  /** Leaves what the user has edited. */
  remove(text: string | undefined): string | undefined;
  isIn(text: string): boolean;
}

const SERVER = { command: "ultragit", args: ["mcp", "--lean"] };
const TOML_SERVER = ["[mcp_servers.ultragit]", 'command = "ultragit"', 'args = ["mcp", "--lean"]'];

/** The clients that have a folder of their own or in the repository, or a program on PATH. */
export function findClients(root: string | undefined, env: Environment): ClientName[] {
  return CLIENT_NAMES.filter(
    (name) =>
      existsSync(CLIENTS[name].findFolder(env.HOME || homedir(), env)) ||
      (root !== undefined && existsSync(join(root, `.${name}`))) ||
      Bun.which(name, { PATH: env.PATH ?? "" }),
  );
}

export function findSettingsFiles(name: ClientName, isShared: boolean, env: Environment): SettingsFiles {
  const { sharedFiles, findFolder, findPersonalFiles } = CLIENTS[name];
  const home = env.HOME || homedir();
  return isShared ? sharedFiles : findPersonalFiles(findFolder(home, env), home, env);
}

/** `root` is needed only for files with a relative path. */
export function planEdits(name: ClientName, files: SettingsFiles, root: string): FileEdit[] {
  const { events, describeHook, isVersioned } = CLIENTS[name];
  const mark = `ultragit agent hook ${name}`;
  // Where ultragit is missing or too old, the hook does nothing. Status 2 would block the agent.
  const command = `${mark} 2>/dev/null || true`;
  const hooks: Entry[] = [
    { path: ["hooks", events.tool], value: describeHook(command, true), mark },
    { path: ["hooks", events.stop], value: describeHook(command, false), mark },
    ...(isVersioned ? [{ path: ["version"], value: 1, neededBy: "hooks" }] : []),
  ];
  // Claude Code's personal hooks are for one project, so its server is too.
  const project = !isAbsolute(files.hooks) && isAbsolute(files.servers) ? ["projects", root] : [];
  const value = name === "copilot" ? { type: "local", ...SERVER, tools: ["*"] } : SERVER;
  const server: Entry = { path: [...project, "mcpServers", "ultragit"], value };

  const locate = (path: string): string => (isAbsolute(path) ? path : join(root, path));
  const [hooksPath, serversPath] = [locate(files.hooks), locate(files.servers)];
  if (hooksPath === serversPath) return [editJson(hooksPath, "hooks and MCP server", [...hooks, server])];
  return [
    editJson(hooksPath, "hooks", hooks),
    serversPath.endsWith(".toml") ? editToml(serversPath) : editJson(serversPath, "MCP server", [server]),
  ];
}

/** Keeps a personal file in the work tree from being committed, unless git ignores it already. */
export async function planExclusion({ git, commonDir }: Repository, file: string): Promise<FileEdit> {
  const args = ["check-ignore", "--quiet", "--no-index", file];
  const { status } = await git.attempt(args, { env: { GIT_LITERAL_PATHSPECS: undefined } });
  const lines = ["# Added by ultragit agent install", `/${file}`];
  return {
    path: join(commonDir, "info/exclude"),
    holds: "ignore rule",
    add: (text) => (status === 0 ? text : appendLines(text, lines)),
    remove: (text) => removeLines(text, lines),
    isIn: () => false,
  };
}

function editJson(path: string, holds: string, entries: readonly Entry[]): FileEdit {
  return {
    path,
    holds,
    add: (text) => addToJson(text, entries),
    remove: (text) => removeFromJson(text, entries),
    isIn: (text) => isInJson(text, entries),
  };
}

function editToml(path: string): FileEdit {
  return {
    path,
    holds: "MCP server",
    add(text) {
      if (findTomlServer(text)) return text;
      const added = appendLines(text, TOML_SERVER);
      // This throws if the servers are an inline table, which cannot be extended.
      findTomlServer(added);
      return added;
    },
    // Keys or tables that were added to the server would be left without a command, or join another table.
    remove: (text) => (Bun.deepEquals(findTomlServer(text), SERVER) ? removeLines(text, TOML_SERVER) : text),
    isIn: (text) => findTomlServer(text) !== undefined,
  };
}

function findTomlServer(text = ""): unknown {
  const table = parseToml(text);
  return "mcp_servers" in table && isRecord(table.mcp_servers) ? table.mcp_servers.ultragit : undefined;
}
