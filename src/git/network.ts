import type { Environment } from "../support/environment.ts";
import { collectOutput, type Git, type GitResult } from "./git.ts";

/** How a conversation with a remote may go. */
export interface Manner {
  /** Whether git and ssh may ask for a password. Someone who can answer can also interrupt, so there is no limit. */
  readonly interactive: boolean;
  /** 0 for no limit. */
  readonly timeoutSeconds: number;
}

/** With no terminal, these are the other ways in which a prompt can appear. */
const NO_PROMPTS: Environment = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", SSH_ASKPASS_REQUIRE: "never" };

/** Runs a git command that reaches a remote. Undefined if the remote did not answer in time. */
export async function reachRemote(
  git: Git,
  args: readonly string[],
  { interactive, timeoutSeconds }: Manner,
): Promise<GitResult | undefined> {
  const child = git.converse(args, interactive ? {} : { env: NO_PROMPTS, detached: true });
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

/** Safe to print: an address may carry a password or a token. */
export function withoutCredentials(text: string): string {
  return text.replace(/(\bhttps?:\/\/)[^\s/]*@/g, "$1");
}
