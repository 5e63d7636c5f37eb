import { Database } from "bun:sqlite";
import { mkdirSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, systemCodeOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";

const PATIENCE_MS = 30_000;

/** Excludes others until it is disposed of. It is SQLite's file lock, which the system frees when its holder dies. */
export async function lock(path: string, patienceMs: number, onWait?: () => void): Promise<Disposable> {
  const deadline = Date.now() + patienceMs;
  mkdirSync(dirname(path), { recursive: true });
  for (;;) {
    const db = new Database(path);
    try {
      db.run("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
      return db;
    } catch (error) {
      db.close();
      if (systemCodeOf(error) === "SQLITE_NOTADB") truncateSync(path);
      else if (systemCodeOf(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      onWait?.();
      await Bun.sleep(10 + Math.random() * 40);
    }
  }
}

/**
 * Lets writers take turns rather than race and retry.
 * Nothing may rely on it for safety: when it cannot be had, the caller goes on without.
 */
export function takeTurn(path: string): Promise<Disposable> {
  return lock(path, PATIENCE_MS).catch((error) => {
    debug(`going on without ${path}: ${messageOf(error)}`);
    return { [Symbol.dispose]() {} };
  });
}
