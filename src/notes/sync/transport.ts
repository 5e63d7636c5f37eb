import type { GitResult } from "../../git/git.ts";
import { type Network, runRemote, withoutCredentials } from "../../git/network.ts";
import { overwriteRef, waitForLock } from "../../git/refs.ts";
import type { Repository } from "../../git/repository.ts";
import { failure, type UltragitError } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Remote } from "../remotes.ts";
import { NOTES_REF } from "../tree.ts";

/** Each call names the one ref that it moves, and turns off the personal settings that would move others. */

const FETCH = [
  "fetch",
  "--quiet",
  "--refmap=",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--no-auto-gc",
  // A partial clone would otherwise get the notes tree without its blobs.
  "--no-filter",
];

/** Without `--no-verify` the repository's pre-push hook would run its checks again, and start us again. */
const PUSH = ["push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];

const LOST_RACE =
  /non-fast-forward|fetch first|cannot lock ref|failed to (update|lock)|incorrect old value|stale info|reference (already exists|does not exist)/;
const FETCH_ATTEMPTS = 5;

export function networkFor({ settings }: Workspace, interactive: boolean): Network {
  return { interactive, timeoutSeconds: settings.syncTimeout };
}

/** Fetches the remote's notes to its tracking ref. Returns their commit, or undefined if it has none. */
export async function fetchNotes(repo: Repository, remote: Remote, network: Network): Promise<string | undefined> {
  const { address, trackingRef } = remote;
  for (let attempt = 1; ; attempt++) {
    await waitForLock(repo, trackingRef);
    const { status, stderr } = await run(repo, remote, network, [
      ...FETCH,
      "--",
      address,
      `+${NOTES_REF}:${trackingRef}`,
    ]);
    if (status === 0) return repo.objects.idOf(`${trackingRef}^{commit}`);
    if (stderr.includes("couldn't find remote ref"))
      return void (await repo.git.attempt(["update-ref", "-d", trackingRef], { detached: true }));
    // Another fetch moved the tracking ref under us.
    if (!LOST_RACE.test(stderr) || attempt === FETCH_ATTEMPTS) throw unreachable(remote, stderr);
  }
}

/** Never forces. False if the remote has notes that `tip` lacks. */
export async function pushNotes(repo: Repository, remote: Remote, network: Network, tip: string): Promise<boolean> {
  const { address, name, trackingRef } = remote;
  // A push also moves the ref that a fetch would write, unless an exact refspec and its negation rule that out.
  const settings = ["mirror=false", `fetch=${NOTES_REF}:${trackingRef}`, `fetch=^${NOTES_REF}`];
  const overrides = address.includes("=") ? [] : settings.flatMap((setting) => ["-c", `remote.${address}.${setting}`]);
  const args = [...overrides, ...PUSH, "--", address, `${tip}:${NOTES_REF}`];
  const { status, stdout, stderr } = await run(repo, remote, network, args);
  if (status === 0) {
    await overwriteRef(repo, trackingRef, tip);
    return true;
  }
  const verdict = /^!\t.*\t(.*)$/m.exec(stdout)?.[1];
  if (verdict === undefined) throw unreachable(remote, stderr);
  if (LOST_RACE.test(verdict)) return false;
  const said = /^remote: *(\S.*?) *$/m.exec(stderr)?.[1];
  const reason = [/\((.*)\)/.exec(verdict)?.[1] ?? verdict, said].filter(Boolean).join(": ");
  const silence = `\`git config remote.${name}.ultragitSync false\` stops the hooks from trying`;
  const hint = `The notes are safe here. Ask for ${NOTES_REF} to be allowed, or sync with another remote; ${silence}.`;
  throw failure("notes_refused", `${name} refused the notes (${reason})`, hint);
}

/** What a ref of the remote holds, without fetching it. */
export async function peekAtRef(
  repo: Repository,
  remote: Remote,
  network: Network,
  ref: string,
): Promise<string | undefined> {
  const { status, stdout, stderr } = await run(repo, remote, network, ["ls-remote", "--", remote.address, ref]);
  if (status !== 0) throw unreachable(remote, stderr);
  return stdout
    .split("\n")
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split("\t")[0];
}

async function run(repo: Repository, remote: Remote, network: Network, args: readonly string[]): Promise<GitResult> {
  const result = await runRemote(repo.git, args, network);
  if (result) return result;
  const hint = "The notes are safe here. Run `ultragit sync` later, or raise ultragit.syncTimeout.";
  throw failure("remote_timeout", `${remote.name} did not answer in ${network.timeoutSeconds} s`, hint);
}

function unreachable({ name }: Remote, stderr: string): UltragitError {
  const reason = withoutCredentials(stderr.trim().split("\n")[0] ?? "").replace(/^(fatal|error): /, "");
  const hint = /prompts disabled|Permission denied|Authentication failed|passphrase/i.test(stderr)
    ? "Run `ultragit sync` in a terminal, where git can ask for a password."
    : "Run `ultragit sync` when it can be reached.";
  return failure(
    "remote_failed",
    `notes cannot be exchanged with ${name}: ${reason}`,
    `The notes are safe here. ${hint}`,
  );
}
