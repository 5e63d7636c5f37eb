import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, systemCodeOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";

const PATIENCE_MS = 30_000;

/**
 * Lets writers take turns rather than race and retry. It is SQLite's file lock, which the system frees when its
 * holder dies. Nothing may rely on it for safety: when it cannot be had, the caller goes on without.
 */
export async function takeTurn(path: string): Promise<Disposable> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    let db: Database | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true });
      db = new Database(path);
      db.run("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
      return db;
    } catch (error) {
      db?.close();
      if (systemCodeOf(error) !== "SQLITE_BUSY" || Date.now() > deadline) {
        debug(`going on without ${path}: ${messageOf(error)}`);
        return { [Symbol.dispose]() {} };
      }
      await Bun.sleep(10 + Math.random() * 40);
    }
  }
}
