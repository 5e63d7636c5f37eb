import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../support/environment.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients.ts";
import { addServerToToml, addToJson, type Entry, removeFromJson, removeServerFromToml } from "./edit.ts";

/** How one settings file is changed, in either direction. An empty text stands for no file. */
interface FileEdit {
  readonly path: string;
  readonly holds: string;
  add(text: string): string;
  remove(text: string): string;
}

const SERVER = { command: "ultragit", args: ["mcp", "--lean"] };

/** The clients that have a folder in the home directory or the repository, or a program on PATH. */
export function findClients(root: string, env: Environment): ClientName[] {
  return CLIENT_NAMES.filter(
    (name) =>
      existsSync(findFolder(name, env)) ||
      existsSync(join(root, CLIENTS[name].folder)) ||
      Bun.which(name, { PATH: env.PATH ?? "" }),
  );
}

export function planEdits(name: ClientName, root: string, isShared: boolean, env: Environment): FileEdit[] {
  const client = CLIENTS[name];
  const locate = (files: typeof client.hooksFile): string => {
    const path = isShared ? files.shared : files.personal;
    if (!path.startsWith("~/")) return join(root, path);
    // A file beside the client's folder moves into it when the variable is set.
    return join(
      findFolder(name, env),
      path.slice(env[client.folderVariable ?? ""] && path.startsWith("~/../") ? 5 : 2),
    );
  };
  // Where ultragit is missing or too old, the hook does nothing. Status 2 would block the agent.
  const command = `ultragit agent hook ${name} 2>/dev/null || true`;
  const hooks: Entry[] = [
    ...(client.isVersioned ? [{ path: ["version"], value: 1, isShared: true } as const] : []),
    { path: ["hooks", client.events.tool], value: client.describeHook(command, true), isItem: true },
    { path: ["hooks", client.events.stop], value: client.describeHook(command, false), isItem: true },
  ];
  // Claude Code's personal hooks are for one project, so its server is too.
  const project = name === "claude" && !isShared ? ["projects", root] : [];
  const value = name === "copilot" ? { type: "local", ...SERVER, tools: ["*"] } : SERVER;
  const server: Entry = { path: [...project, "mcpServers", "ultragit"], value };

  const [hooksPath, serversPath] = [locate(client.hooksFile), locate(client.serversFile)];
  if (hooksPath === serversPath) return [editJson(hooksPath, "hooks and MCP server", [...hooks, server])];
  return [
    editJson(hooksPath, "hooks", hooks),
    serversPath.endsWith(".toml")
      ? { path: serversPath, holds: "MCP server", add: addServerToToml, remove: removeServerFromToml }
      : editJson(serversPath, "MCP server", [server]),
  ];
}

function editJson(path: string, holds: string, entries: readonly Entry[]): FileEdit {
  return { path, holds, add: (text) => addToJson(text, entries), remove: (text) => removeFromJson(text, entries) };
}

function findFolder(name: ClientName, env: Environment): string {
  const { folder, folderVariable = "" } = CLIENTS[name];
  return env[folderVariable] || join(env.HOME || homedir(), folder);
}
