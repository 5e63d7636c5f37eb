import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { repositoryCacheDir, type Workspace } from "../../workspace/workspace.ts";

/**
 * Runs `ultragit hook ARGS` in a detached process, and waits only briefly, so that a slow remote cannot hold up git.
 * Its messages come back through a file, which this hook or the next one prints.
 */
export async function runInBackground({ repo, settings }: Workspace, args: readonly string[]): Promise<void> {
  const child = Bun.spawn([process.execPath, "hook", "--", ...args], {
    cwd: repo.git.cwd,
    env: repo.git.env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  });
  await Promise.race([child.exited, Bun.sleep(settings.hookWait)]);
}

function messageFile(repo: Repository): string {
  return join(repositoryCacheDir(repo), "hook-messages");
}

export function leaveMessages(repo: Repository, messages: readonly string[]): void {
  if (messages.length === 0) return;
  mkdirSync(dirname(messageFile(repo)), { recursive: true });
  appendFileSync(messageFile(repo), messages.map((message) => `${message.replaceAll("\n", " ")}\n`).join(""));
}

export function collectMessages(repo: Repository): string[] {
  try {
    const text = readFileSync(messageFile(repo), "utf8");
    rmSync(messageFile(repo));
    return text.split("\n").filter(Boolean);
  } catch {
    return [];
  }
}
