import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { BUILD_ID } from "../support/build.ts";
import { messageOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import { isDatabaseDamage, openDatabase, removeDatabase } from "./sqlite.ts";

const MAX_BYTES = 256 * 1024 * 1024;
const FLUSH_BYTES = 4 * 1024 * 1024;

/** The key of a cached value of type `T`. Only {@link defineFact} makes one. */
export type CacheKey<T> = string & { readonly valueType: T };

/** Declares one kind of cached fact. `Parts` must name everything that the value depends on, by object id if it has one. */
export function defineFact<Parts extends readonly unknown[], T>(name: string): (...parts: Parts) => CacheKey<T> {
  return (...parts) => `${name} ${JSON.stringify(parts)}` as CacheKey<T>;
}

/** Stores facts by key. A cache that is missing, damaged, busy or read-only only costs time. */
export class Cache {
  readonly #prefix: string;
  readonly #unwritten = new Map<string, Uint8Array>();
  readonly #inProgress = new Map<string, Promise<unknown>>();
  #unwrittenBytes = 0;
  #database: Database | "unusable" | undefined;

  /** Entries are visible only in the `namespace` in which they were stored. */
  constructor(
    private readonly path: string,
    namespace = "",
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.#prefix = `${BUILD_ID}${namespace} `;
  }

  getBytes(key: CacheKey<Uint8Array>): Uint8Array | undefined {
    const unwritten = this.#unwritten.get(key);
    if (unwritten) return unwritten;
    const row = this.#use((db) =>
      db
        .query<{ value: unknown; checksum: number }, [string]>("SELECT value, checksum FROM entries WHERE key = ?")
        .get(this.#prefix + key),
    );
    return row?.value instanceof Uint8Array && row.checksum === checksum(key, row.value) ? row.value : undefined;
  }

  setBytes(key: CacheKey<Uint8Array>, value: Uint8Array): void {
    this.#unwritten.set(key, value);
    this.#unwrittenBytes += value.length;
    if (this.#unwrittenBytes > FLUSH_BYTES) this.flush();
  }

  get<T>(key: CacheKey<T>): T | undefined {
    const bytes = this.getBytes(key as CacheKey<never>);
    return bytes && JSON.parse(new TextDecoder().decode(bytes));
  }

  set<T>(key: CacheKey<T>, value: NoInfer<T>): void {
    this.setBytes(key as CacheKey<never>, Buffer.from(JSON.stringify(value)));
  }

  /** The cached value, or the computed one. `undefined` is returned but not kept. */
  async remember<T>(key: CacheKey<T>, compute: () => Promise<T>): Promise<T> {
    const cached = this.get<T>(key);
    if (cached !== undefined) return cached;
    return this.shared(key, async () => {
      const value = await compute();
      if (value !== undefined) this.set(key, value);
      return value;
    });
  }

  /** Callers that ask for one key while it is being computed share the work. */
  shared<T>(key: CacheKey<T>, compute: () => Promise<T>): Promise<T> {
    const work = this.#inProgress.get(key) ?? compute().finally(() => this.#inProgress.delete(key));
    this.#inProgress.set(key, work);
    return work as Promise<T>;
  }

  /** Any other use creates the file. */
  exists(): boolean {
    return existsSync(this.path);
  }

  /** Deletes the file, and with it the entries of every build and namespace. */
  remove(): void {
    this.#disconnect();
    removeDatabase(this.path);
    this.#database = undefined;
  }

  close(): void {
    this.flush();
    this.#disconnect();
  }

  #disconnect(): void {
    if (this.#database !== "unusable") this.#database?.close();
    this.#database = "unusable";
  }

  flush(): void {
    const entries = [...this.#unwritten];
    this.#unwritten.clear();
    this.#unwrittenBytes = 0;
    if (entries.length === 0) return;
    this.#use((db) => {
      const insert = db.query("INSERT OR REPLACE INTO entries (key, value, checksum) VALUES (?, ?, ?)");
      const write = db.transaction(() => {
        for (const [key, value] of entries) insert.run(this.#prefix + key, value, checksum(key, value));
        while (usedBytes(db) > this.maxBytes && db.run(EVICT_OLDEST_HALF).changes > 0);
      });
      write.immediate();
    });
  }

  #use<T>(work: (db: Database) => T): T | undefined {
    if (this.#database === "unusable") return undefined;
    try {
      this.#database ??= openDatabase(this.path, SETUP);
      return work(this.#database);
    } catch (error) {
      debug(`cache ${this.path}: ${messageOf(error)}`);
      this.#disconnect();
      if (isDatabaseDamage(error)) removeDatabase(this.path);
      return undefined;
    }
  }
}

const EVICT_OLDEST_HALF = "DELETE FROM entries WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM entries)";
const SETUP = `PRAGMA busy_timeout = 1000; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL, checksum INTEGER NOT NULL)`;

function usedBytes(db: Database): number {
  const sql = `SELECT (page_count - freelist_count) * page_size AS bytes
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return db.query<{ bytes: number }, []>(sql).get()?.bytes ?? 0;
}

/** SQLite notices a damaged page, but not a damaged value. */
function checksum(key: string, value: Uint8Array): number {
  return Bun.hash.xxHash32(value, Bun.hash.xxHash32(key));
}
