import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { failure } from "../support/errors.ts";
import { shellQuote } from "../support/words.ts";
import { gitFailure } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Git holds a ref's lock for milliseconds, or for as long as a `reference-transaction` hook runs. */
export const LOCK_PATIENCE_MS = 15_000;

/** What git says of a lock that is taken, with files and with reftable. */
const LOCKED = /\.lock': File exists|cannot lock references|data is locked/;
const ATTEMPTS = 200;

/** Moves a ref only if it is still at `expected` (undefined: does not exist). False if it has moved. */
export async function swapRef(
  repo: Repository,
  ref: string,
  to: string,
  expected: string | undefined,
): Promise<boolean> {
  const stderr = await updateRef(repo, ref, to, ["update-ref", ref, to, expected ?? ""]);
  if (stderr === undefined) return true;
  if (/but expected|reference already exists|unable to resolve reference '.*'$/m.test(stderr)) return false;
  throw gitFailure(["update-ref"], stderr);
}

/** Sets a ref to derived data. It gets no reflog, which would keep every old version alive. */
export async function overwriteRef(repo: Repository, ref: string, to: string): Promise<void> {
  const stderr = await updateRef(repo, ref, to, ["-c", "core.logAllRefUpdates=false", "update-ref", ref, to]);
  if (stderr === undefined) return;
  // Git refuses to touch a ref whose file holds garbage.
  if (!stderr.includes("reference broken")) throw gitFailure(["update-ref"], stderr);
  rmSync(join(repo.commonDir, ref));
  await overwriteRef(repo, ref, to);
}

/** Returns git's error, if any, after waiting for whoever holds the ref's lock. */
async function updateRef(
  repo: Repository,
  ref: string,
  to: string,
  args: readonly string[],
): Promise<string | undefined> {
  for (let attempt = 1; ; attempt++) {
    // In its own session, git outlives a signal to our process group, and so releases the lock.
    const { status, stderr } = await repo.git.attempt(args, { detached: true });
    if (status === 0) return undefined;
    if (status > 128) removeOwnLock(lockPath(repo, ref), to);
    if (!LOCKED.test(stderr) || attempt === ATTEMPTS) return stderr;
    await waitForLock(repo, ref);
  }
}

/** After our git was killed. A lock that holds the value which it was writing is the one that it took. */
function removeOwnLock(path: string, value: string): void {
  if (existsSync(path) && readFileSync(path, "latin1").trim() === value) rmSync(path, { force: true });
}

/** Reftable has one lock for all refs. */
export function lockPath({ commonDir }: Repository, ref: string): string {
  const tables = join(commonDir, "reftable/tables.list");
  return `${existsSync(tables) ? tables : join(commonDir, ref)}.lock`;
}

/**
 * Waits for the ref's present lock to go. A lock does not say who holds it, so it is removed only if it is older than the
 * machine's last start, which no holder survives.
 */
export async function waitForLock(repo: Repository, ref: string): Promise<void> {
  const path = lockPath(repo, ref);
  const writtenAt = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const seen = writtenAt();
  if (seen === undefined) return;
  const deadline = Math.min(seen, Date.now()) + LOCK_PATIENCE_MS;
  while (writtenAt() === seen) {
    if (Date.now() < deadline) await Bun.sleep(20);
    else if (seen < Date.now() - uptime() * 1000) rmSync(path, { force: true });
    else {
      const hint = `Try again. If no git is running, a killed one left the lock: \`rm ${shellQuote(path)}\`.`;
      throw failure("notes_busy", `${ref} is locked by another process`, hint);
    }
  }
}
