import type { Database } from "bun:sqlite";
import { unique } from "../../support/collections.ts";
import { systemCodeOf } from "../../support/errors.ts";
import { timed } from "../../support/log.ts";
import type { Reporter } from "../../support/reporter.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { dialectOf } from "../dialects.ts";
import { readersOf, storeImports } from "../imports.ts";
import { readOfKey, readOfPath } from "../resolve/project.ts";
import type { Resolution } from "../resolve/resolve.ts";
import { type FileRow, KIND } from "./database.ts";
import { type Digest, type Job, skipUnread } from "./digest.ts";
import { delayJit } from "./jit.ts";
import { digestInParallel } from "./pool.ts";
import { StoredFacts } from "./stored-facts.ts";

export interface Difference {
  readonly stamps: ReadonlyMap<string, string>;
  readonly stored: ReadonlyMap<string, FileRow>;
  /** New, or with another stamp. */
  readonly suspects: readonly string[];
  readonly removed: readonly FileRow[];
}

export interface Work {
  readonly parsed: number;
  readonly resolved: number;
}

interface ReadJob extends Job {
  readonly blob: string;
}

/** Parses the files that changed, then resolves them and every file whose edges rested on what they offered. */
export async function update(
  db: Database,
  snapshot: Snapshot,
  difference: Difference,
  report: Reporter,
): Promise<Work> {
  const { stamps, stored, suspects, removed } = difference;
  using _ = delayJit();
  const writer = new FileWriter(db);
  for (const row of removed) writer.remove(row);
  {
    using progress = report.progress("Reading code", suspects.length);
    const changed = async function* (): AsyncGenerator<ReadJob> {
      for (const path of suspects) {
        const stamp = stamps.get(path) ?? "";
        const content = await snapshot.read(path).catch(unreadable);
        progress.advance();
        if (!content) writer.write(path, stamp, "", skipUnread(path, "it cannot be read"));
        else if (content.blob === "" || content.blob !== stored.get(path)?.blob) yield { path, ...content };
        else db.query("UPDATE files SET stamp = ? WHERE path = ?").run(stamp, path);
      }
    };
    await timed("parse changed files", () =>
      digestInParallel(changed(), suspects.length, ({ path, blob }, digest) =>
        writer.write(path, stamps.get(path) ?? "", blob, digest),
      ),
    );
  }
  const stale = unique([...writer.written, ...readersOf(db, writer.outdated)]).sort();
  await timed("resolve calls", () => resolveAgain(db, stale, report));
  return { parsed: writer.written.length, resolved: stale.length };
}

function unreadable(error: unknown): undefined {
  if (!/^E[A-Z]+$/.test(systemCodeOf(error) ?? "")) throw error;
}

/** Replaces what is stored of files, and notes which reads that makes out of date. */
class FileWriter {
  readonly written: string[] = [];
  readonly outdated = new Set<number>();

  constructor(private readonly db: Database) {}

  remove({ id, path }: FileRow): void {
    this.#replaceFacts(id, path, {});
    for (const table of ["edges", "open", "imports", "reads"])
      this.db.query(`DELETE FROM ${table} WHERE file = ?`).run(id);
    this.db.query("DELETE FROM files WHERE id = ?").run(id);
  }

  write(path: string, stamp: string, blob: string, digest: Digest): void {
    const { language = null, problem = null } = digest;
    const { id } = this.db
      .query(
        `INSERT INTO files (path, stamp, blob, language, family, problem) VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (path)
        DO UPDATE SET stamp = ?2, blob = ?3, language = ?4, family = ?5, problem = ?6 RETURNING id`,
      )
      .get(path, stamp, blob, language, language && dialectOf(language).family, problem) as { id: number };
    this.#replaceFacts(id, path, digest);
    this.written.push(path);
  }

  #replaceFacts(id: number, path: string, { surface, whole, mentions, keys = [], units = [] }: Digest): void {
    const { db } = this;
    const old = db
      .query<{ surface: Uint8Array }, [number]>("DELETE FROM facts WHERE file = ? RETURNING surface")
      .get(id);
    if (!old || !surface || Buffer.compare(old.surface, surface) !== 0) this.outdated.add(readOfPath(path));
    if (surface) db.query("INSERT INTO facts VALUES (?, ?, ?)").run(id, surface, whole ?? null);

    db.query("DELETE FROM mentions WHERE file = ?").run(id);
    if (mentions) db.query("INSERT INTO mentions VALUES (?, ?)").run(id, mentions);

    const oldKeys = db.query<{ key: string }, [number]>("DELETE FROM published WHERE file = ? RETURNING key").all(id);
    for (const key of new Set(keys).symmetricDifference(new Set(oldKeys.map(({ key }) => key))))
      this.outdated.add(readOfKey(key));
    for (const key of keys) db.query("INSERT OR IGNORE INTO published VALUES (?, ?)").run(key, id);

    db.query("DELETE FROM units WHERE file = ?").run(id);
    const insert = db.query("INSERT INTO units VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const [index, unit] of units.entries()) {
      const { name, anchor, type, signature, doc, lines, nameLine, parent, exported, entry } = unit;
      const naming = [name, anchor.slice(name.length), bareName(name)];
      insert.run(id, index, ...naming, type, signature, doc, lines.start, lines.end, nameLine, parent, exported, entry);
    }
  }
}

function resolveAgain(db: Database, paths: readonly string[], report: Reporter): void {
  using progress = report.progress("Resolving calls", paths.length);
  const facts = new StoredFacts(db);
  for (const path of paths) {
    const id = facts.files.get(path)?.id ?? -1;
    const { resolutions, imports, reads } = facts.resolve(path);
    for (const table of ["edges", "open", "imports"]) db.query(`DELETE FROM ${table} WHERE file = ?`).run(id);
    db.query("INSERT OR REPLACE INTO reads VALUES (?, ?)").run(id, new Uint8Array(Uint32Array.from(reads).buffer));
    storeEdges(db, id, resolutions, facts.files);
    storeImports(db, id, imports);
    progress.advance();
  }
}

function storeEdges(db: Database, file: number, resolutions: readonly Resolution[], files: StoredFacts["files"]): void {
  const insertEdge = db.query("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?, ?, ?)");
  const insertOpen = db.query("INSERT OR IGNORE INTO open VALUES (?, ?, ?, ?, ?)");
  // Every call has its line, but of a unit's references to one thing the first is enough.
  const referenced = new Set<string>();
  for (const { site, targets, open, slots } of resolutions) {
    const isNew = (target: string): boolean =>
      site.kind !== "reference" || referenced.size < referenced.add(`${site.unit} ${target}`).size;
    for (const { path, unit, certain } of targets) {
      const targetFile = files.get(path)?.id ?? -1;
      const kind = certain ? KIND[site.kind] : site.kind === "call" ? KIND.possible : KIND.mention;
      if (isNew(`${targetFile} ${unit} ${kind}`)) insertEdge.run(targetFile, unit, kind, file, site.unit, site.line);
    }
    for (const name of slots.length > 0 ? [...open, ...slots] : open)
      if (isNew(name)) insertOpen.run(name, KIND[site.kind], file, site.unit, site.line);
  }
}
