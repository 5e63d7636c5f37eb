import type { Git } from "./git.ts";

/** Git's settings. As git prints them, section and key names are in lower case. */
export type GitConfig = ReadonlyMap<string, string>;

export async function readConfig(git: Git): Promise<GitConfig> {
  const { stdout } = await git.attempt(["config", "--null", "--list"]);
  const config = new Map<string, string>();
  for (const entry of stdout.split("\0")) {
    const cut = entry.indexOf("\n");
    // A key with no value means true.
    if (cut >= 0) config.set(entry.slice(0, cut), entry.slice(cut + 1));
    else if (entry !== "") config.set(entry, "true");
  }
  return config;
}

/** Each remote's address, by name. */
export function listRemotes(config: GitConfig): Map<string, string> {
  const remotes = new Map<string, string>();
  for (const [key, url] of config) {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    if (name) remotes.set(name, url);
  }
  return remotes;
}

export function isPartialClone(config: GitConfig): boolean {
  return config.has("extensions.partialclone") || [...config].some(([k, v]) => k.endsWith(".promisor") && v === "true");
}
