import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type GitConfig, listRemotes } from "../git/config.ts";
import { withoutCredentials } from "../git/network.ts";
import { didYouMean } from "../support/closest.ts";
import { unique } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";
import { contentId } from "../support/json.ts";
import { SWITCH } from "../support/values.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { NOTES_REF } from "./tree.ts";

export interface Remote {
  /** A remote's name or URL, as passed to git. */
  readonly address: string;
  /** The address without credentials, for messages. */
  readonly name: string;
  /** Its notes as last seen. The ref is outside `refs/notes`, so that pushing all notes skips it. */
  readonly trackingRef: string;
  /** Where the user's own `git fetch` puts them. We never write it: that fetch fails if the ref moves under it. */
  readonly fetchedRef: string;
}

export function remoteAt(config: GitConfig, address: string): Remote {
  const folder = listRemotes(config).has(address) ? `remotes/${address}` : `addresses/${contentId(address, 16)}`;
  const refs = { trackingRef: `refs/ultragit/${folder}/notes`, fetchedRef: `refs/ultragit/fetched/${folder}/notes` };
  return { address, name: withoutCredentials(address), ...refs };
}

/** `origin`, or else the first remote that a branch follows, or else the first. */
export function defaultRemote(config: GitConfig): Remote | undefined {
  const names = [...listRemotes(config).keys()];
  const followed = [...config].filter(([key]) => /^branch\..+\.remote$/.test(key)).map(([, name]) => name);
  const name = ["origin", ...followed, ...names].find((candidate) => names.includes(candidate));
  return name === undefined ? undefined : remoteAt(config, name);
}

/** The remotes whose notes are merged automatically. Any other may be an untrusted fork. */
export function followedRemotes(config: GitConfig): Remote[] {
  const known = listRemotes(config);
  const wanted = [...known.keys()].filter((name) => name === "upstream" || syncSetting(config, name) === true);
  return unique([defaultRemote(config)?.address ?? [], wanted].flat())
    .filter((name) => syncSetting(config, name) !== false)
    .map((name) => remoteAt(config, name));
}

/** `remote.NAME.ultragitSync`: false keeps the hooks away from a remote, and true makes them follow it. */
export function syncSetting(config: GitConfig, name: string): boolean | undefined {
  return SWITCH.parse(config.get(`remote.${name}.ultragitsync`) ?? "");
}

export function chooseRemote(config: GitConfig, cwd: string, typed: string | undefined): Remote {
  if (typed === undefined) {
    const remote = defaultRemote(config);
    if (remote) return remote;
    throw inputError("no_remote", "this repository has no remote", "Add one with `git remote add origin URL`.");
  }
  const names = [...listRemotes(config).keys()];
  if (names.includes(typed) || (typed.includes(":") && !typed.startsWith("-"))) return remoteAt(config, typed);
  if (existsSync(resolve(cwd, typed))) return remoteAt(config, resolve(cwd, typed));
  const meant = didYouMean(typed, names);
  const hint = meant ? `Did you mean ${meant}?` : "Give a name that `git remote` lists, or an address.";
  throw inputError("unknown_remote", `no remote is named "${typed}"`, hint);
}

/**
 * Makes every `git fetch` bring the notes too. It is a pattern, because a plain name fails while the remote has no
 * notes. It writes to a separate ref, so it cannot discard a note.
 */
export function fetchRefspec({ fetchedRef }: Remote): string {
  return `+${NOTES_REF}*:${fetchedRef}*`;
}

const askedKey = defineFact<[trackingRef: string], true>("asked");

/** A remote with no notes leaves no tracking ref, so this records that it was checked. */
export function markAsked({ cache }: Workspace, { trackingRef }: Remote): void {
  cache.set(askedKey(trackingRef), true);
}

export function hasBeenAsked({ cache }: Workspace, { trackingRef }: Remote): boolean {
  return cache.get(askedKey(trackingRef)) === true;
}
