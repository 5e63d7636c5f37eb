import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { gitFailure } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Git holds a ref's lock for milliseconds. One this old was left by a killed process. */
export const ABANDONED_AFTER_MS = 3000;

/** Moves a ref only if it is still at `expected` (undefined: does not exist). False if it has moved. */
export async function swapRef(
  repo: Repository,
  ref: string,
  to: string,
  expected: string | undefined,
): Promise<boolean> {
  const stderr = await updateRef(repo, ref, ["update-ref", ref, to, expected ?? ""]);
  if (stderr === undefined) return true;
  if (/but expected|reference already exists|unable to resolve reference '.*'$/m.test(stderr)) return false;
  throw gitFailure(["update-ref"], stderr);
}

/** Sets a ref to derived data. It gets no reflog, which would keep every old version alive. */
export async function overwriteRef(repo: Repository, ref: string, to: string): Promise<void> {
  const stderr = await updateRef(repo, ref, ["-c", "core.logAllRefUpdates=false", "update-ref", ref, to]);
  if (stderr === undefined) return;
  // Git refuses to touch a ref whose file holds garbage.
  if (!stderr.includes("reference broken")) throw gitFailure(["update-ref"], stderr);
  rmSync(join(repo.commonDir, ref));
  await overwriteRef(repo, ref, to);
}

/** Returns git's error, if any, after waiting for or clearing a lock on the ref. */
async function updateRef(repo: Repository, ref: string, args: readonly string[]): Promise<string | undefined> {
  for (;;) {
    const { status, stderr } = await repo.git.attempt(args);
    if (status === 0) return undefined;
    if (!stderr.includes(`${ref}.lock': File exists`)) return stderr;
    await clearAbandonedLock(repo, ref);
  }
}

/** Waits for the ref's current lock to go, and deletes it if it is abandoned. */
export async function clearAbandonedLock(repo: Repository, ref: string): Promise<void> {
  const path = join(repo.commonDir, `${ref}.lock`);
  const createdAt = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const seen = createdAt();
  if (seen === undefined) return;
  const deadline = Math.min(seen, Date.now()) + ABANDONED_AFTER_MS;
  while (createdAt() === seen) {
    if (Date.now() >= deadline) rmSync(path, { force: true });
    else await Bun.sleep(20);
  }
}
