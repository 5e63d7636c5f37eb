import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { systemCodeOf } from "../support/errors.ts";
import { removeIfPossible } from "../support/files.ts";

/** Opens or creates a database and runs `setup` on it. If that fails, the database is closed again. */
export function openDatabase(path: string, setup: string): Database {
  mkdirSync(dirname(path), { recursive: true });
  const db = new Database(path);
  try {
    db.run(setup);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** A database in memory that starts as a copy of `image`, or else empty. */
export function openInMemory(image: Uint8Array | undefined): Database {
  // Bytes 18 and 19 ask for a write-ahead log, which a database in memory cannot have.
  return image?.length ? Database.deserialize(image.fill(1, 18, 20)) : new Database(":memory:");
}

/** Retries while the database is locked. It never blocks, since the holder may be in this process. */
export async function retryWhileBusy<T>(attempt: () => T, timeoutMs = 120_000, onWait?: () => void): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      onWait?.();
      await Bun.sleep(10 + Math.random() * 40);
    }
  }
}

export function isDatabaseError(error: unknown): boolean {
  return error instanceof Error && error.name === "SQLiteError";
}

/** Whether the error shows that the file is damaged, as opposed to busy, read-only or on a full disk. */
export function isDatabaseDamage(error: unknown): boolean {
  return isDatabaseError(error) && /CORRUPT|NOTADB|CONSTRAINT|SQLITE_ERROR/.test(systemCodeOf(error) ?? "SQLITE_ERROR");
}

export function removeDatabase(path: string): void {
  for (const suffix of ["", "-wal", "-shm"]) removeIfPossible(path + suffix);
}
