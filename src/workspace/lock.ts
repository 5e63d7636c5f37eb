import { truncateSync } from "node:fs";
import { messageOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import { isDatabaseDamage, openDatabase, retryWhileBusy } from "./sqlite.ts";

const OPTIONAL_LOCK_TIMEOUT_MS = 30_000;

/** An exclusive lock, held until it is disposed of. It is SQLite's file lock, which the system frees if its holder dies. */
export function lock(path: string, timeoutMs: number, onWait?: () => void): Promise<Disposable> {
  const acquire = (): Promise<Disposable> =>
    retryWhileBusy(() => openDatabase(path, "PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"), timeoutMs, onWait);
  return acquire().catch((error) => {
    if (!isDatabaseDamage(error)) throw error;
    // The file is emptied rather than removed, so that every process still locks the same file.
    truncateSync(path);
    return acquire();
  });
}

/** Makes writers queue rather than retry. It is only an optimisation: on failure the caller goes on unlocked. */
export function lockIfPossible(path: string): Promise<Disposable> {
  return lock(path, OPTIONAL_LOCK_TIMEOUT_MS).catch((error) => {
    debug(`continuing without ${path}: ${messageOf(error)}`);
    return { [Symbol.dispose]() {} };
  });
}
