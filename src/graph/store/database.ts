import type { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { BUILD_ID } from "../../support/build.ts";
import { isDatabaseDamage, openDatabase, retryWhileBusy } from "../../workspace/sqlite.ts";
import { repositoryCacheDir } from "../../workspace/workspace.ts";

/**
 * The `kind` column of `edges` and `open`. `possible` is an uncertain call, and `mention` an uncertain reference.
 * An `override` leads from a member to the one that it overrides.
 */
export const KIND = { call: 0, reference: 1, possible: 2, override: 3, mention: 4 } as const;

/** An edge is keyed by its target, so that the callers of a unit are stored together. */
const TABLES = {
  files: `(id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, blob TEXT, size INT, parsed INT,
    language TEXT, family TEXT, problem TEXT)`,
  clues: "(file INTEGER PRIMARY KEY, hashes BLOB, imports TEXT)",
  met: "(need TEXT PRIMARY KEY) WITHOUT ROWID",
  facts: "(file INTEGER PRIMARY KEY, surface BLOB, whole BLOB)",
  reads: "(file INTEGER PRIMARY KEY, hashes BLOB)",
  mentions: "(file INTEGER PRIMARY KEY, words TEXT)",
  published: "(key TEXT, file INT, PRIMARY KEY (key, file)) WITHOUT ROWID",
  units: `(file INT, unit INT, name TEXT, suffix TEXT, bare TEXT, type TEXT, signature TEXT, doc TEXT, first INT, last INT,
    nameLine INT, parent INT, exported INT, entry INT, PRIMARY KEY (file, unit)) WITHOUT ROWID`,
  edges: `(targetFile INT, targetUnit INT, kind INT, file INT, unit INT, line INT,
    PRIMARY KEY (targetFile, targetUnit, kind, file, unit, line)) WITHOUT ROWID`,
  imports: "(target TEXT, file INT, PRIMARY KEY (target, file)) WITHOUT ROWID",
  open: "(name TEXT, kind INT, file INT, unit INT, line INT, PRIMARY KEY (name, kind, file, unit, line)) WITHOUT ROWID",
};
const INDEXES = { published: "(file)", imports: "(file)", edges: "(file, kind)", open: "(file, kind)" };

const LAYOUT = Bun.hash.xxHash32(BUILD_ID) >>> 1;

/** Each worktree has its own graph. */
export function graphPath(repo: Repository): string {
  const name = repo.gitDir === repo.commonDir ? "graph" : `graph-${basename(repo.gitDir)}`;
  return join(repositoryCacheDir(repo), `${name}.sqlite`);
}

export function openOnDisk(path: string): Promise<Database> {
  const setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = 50";
  return retryWhileBusy(() => openDatabase(path, setup));
}

/** The bytes of a database that we cannot open, unless someone is writing to it. */
export function imageAt(path: string): Uint8Array | undefined {
  try {
    return Bun.file(`${path}-wal`).size > 0 ? undefined : readFileSync(path);
  } catch {
    return undefined;
  }
}

export function hasCurrentLayout(db: Database): boolean {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version === LAYOUT;
}

export function createLayout(db: Database): void {
  const old = db.query<{ name: string }, []>("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  for (const { name } of old) db.run(`DROP TABLE "${name.replaceAll('"', '""')}"`);
  for (const [name, columns] of Object.entries(TABLES)) db.run(`CREATE TABLE ${name} ${columns}`);
  for (const [name, columns] of Object.entries(INDEXES)) db.run(`CREATE INDEX ${name}_by_file ON ${name} ${columns}`);
  db.run(`PRAGMA user_version = ${LAYOUT}`);
}

/** Thrown when a stored value cannot be decoded. */
export class DamagedGraph extends Error {}

export function isDamage(error: unknown): boolean {
  return error instanceof DamagedGraph || isDatabaseDamage(error);
}

export interface FileRow {
  readonly id: number;
  readonly path: string;
  readonly stamp: string;
  readonly blob: string;
  readonly size: number;
  readonly parsed: 0 | 1;
}

export function storedFiles(db: Database): Map<string, FileRow> {
  const rows = db.query<FileRow, []>("SELECT id, path, stamp, blob, size, parsed FROM files").all();
  return new Map(rows.map((row) => [row.path, row]));
}

export function countRows(db: Database): { files: number; units: number; edges: number } {
  const count = (rows: string): number => db.query<{ n: number }, []>(`SELECT count(*) n FROM ${rows}`).get()?.n ?? 0;
  return { files: count("files WHERE parsed AND language IS NOT NULL"), units: count("units"), edges: count("edges") };
}
