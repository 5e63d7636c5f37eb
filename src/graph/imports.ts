/** Which files load which when they run. An import of types alone loads nothing. */

import type { Database } from "bun:sqlite";
import type { Location } from "../syntax/facts/index.ts";
import { readOfPath } from "./resolve/project.ts";

/** The target of an import that may lead to any of our files. Any other target is a path, or a package's key. */
const ANY_FILE = "";
const IMPORTERS = "SELECT DISTINCT path FROM imports JOIN files ON id = file WHERE target";

export class Imports {
  constructor(private readonly db: Database) {}

  /** The files that import this one, or its package. */
  importersOf(path: string): string[] {
    const keys = "SELECT key FROM published JOIN files ON id = published.file WHERE path = ?1";
    return this.#paths(`${IMPORTERS} IN (SELECT ?1 UNION ALL ${keys})`, path);
  }

  /** The files with an import that could not be followed, such as one through a bundler's alias. */
  listLostImporters(): string[] {
    return this.#paths(`${IMPORTERS} = ?1`, ANY_FILE);
  }

  /** The files that looked for this one, which need not exist. */
  seekersOf(path: string): string[] {
    return readersOf(this.db, new Set([readOfPath(path)]));
  }

  #paths(sql: string, value: string): string[] {
    return this.db
      .query<{ path: string }, [string]>(sql)
      .all(value)
      .map(({ path }) => path);
  }
}

export function storeImports(db: Database, file: number, locations: readonly Location[]): void {
  const insert = db.query("INSERT OR IGNORE INTO imports VALUES (?, ?)");
  for (const location of locations) {
    if (typeof location === "object") insert.run("path" in location ? location.path : location.prefix, file);
    else if (location !== "external") insert.run(ANY_FILE, file);
  }
}

/** The files whose edges rest on one of these reads. */
export function readersOf(db: Database, reads: ReadonlySet<number>): string[] {
  if (reads.size === 0) return [];
  const rows = db.query<{ path: string; hashes: Uint8Array }, []>(
    "SELECT path, hashes FROM reads JOIN files ON id = file",
  );
  const hasOne = (hashes: Uint8Array): boolean =>
    new Uint32Array(hashes.slice().buffer).some((read) => reads.has(read));
  return rows.all().flatMap(({ path, hashes }) => (hasOne(hashes) ? path : []));
}
