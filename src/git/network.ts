import type { Environment } from "../support/environment.ts";
import { collectOutput, type Git, type GitResult } from "./git.ts";

export interface Network {
  /** Whether git and ssh may prompt for a password. There is then no timeout, since the user can interrupt. */
  readonly interactive: boolean;
  /** 0 for no limit. */
  readonly timeoutSeconds: number;
}

/** Turns off the prompts that need no terminal. */
const NO_PROMPTS: Environment = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", SSH_ASKPASS_REQUIRE: "never" };

/** Runs a git command that contacts a remote. Undefined on a timeout. */
export async function runRemote(
  git: Git,
  args: readonly string[],
  { interactive, timeoutSeconds }: Network,
): Promise<GitResult | undefined> {
  const child = git.spawn(args, interactive ? {} : { env: NO_PROMPTS, detached: true });
  await child.stdin.end();
  let timer: Timer | undefined;
  const expiry = new Promise<undefined>((resolve) => {
    if (!interactive && timeoutSeconds > 0) timer = setTimeout(resolve, Math.min(timeoutSeconds * 1000, 2 ** 31 - 1));
  });
  const finished = await Promise.race([collectOutput(child), expiry]);
  clearTimeout(timer);
  if (finished) return finished;
  try {
    // The whole group, since it is ssh or a transport helper that hangs.
    process.kill(-child.pid);
  } catch {
    child.kill();
  }
  return undefined;
}

/** Removes passwords and tokens from addresses. */
export function withoutCredentials(text: string): string {
  return text.replace(/(\bhttps?:\/\/)[^\s/]*@/g, "$1");
}
