import type { Database } from "bun:sqlite";
import { bareName } from "../../syntax/anchors.ts";
import { dialectOf } from "../dialects.ts";
import { readOfKey, readOfPath } from "../resolve/project.ts";
import type { Resolution } from "../resolve/resolve.ts";
import { type FileRow, KIND } from "./database.ts";
import type { Digest } from "./digest.ts";

/** Replaces what is stored of files, and notes which reads that makes out of date. */
export class FileWriter {
  readonly written: string[] = [];
  readonly outdated = new Set<number>();

  /** `files` is kept equal to the table. */
  constructor(
    private readonly db: Database,
    private readonly files: Map<string, FileRow>,
  ) {}

  remove({ id, path }: FileRow): void {
    this.#forget(id, path, {});
    for (const table of ["edges", "open", "imports", "reads", "clues"])
      this.db.query(`DELETE FROM ${table} WHERE file = ?`).run(id);
    this.db.query("DELETE FROM files WHERE id = ?").run(id);
    this.files.delete(path);
  }

  write(file: Pick<FileRow, "path" | "stamp" | "blob" | "size">, digest: Digest): void {
    const { db } = this;
    const { path, stamp, blob, size } = file;
    const { language = null, problem = null, clues, wholeImports = [], isSkimmed } = digest;
    const old = this.files.get(path);
    const parsed = isSkimmed ? 0 : 1;
    const { id } = db
      .query("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id")
      .get(
        ...[old?.id ?? null, path, stamp, blob, size, parsed],
        ...[language, language && dialectOf(language).family, problem],
      ) as { id: number };
    this.files.set(path, { id, path, stamp, blob, size, parsed });
    if (clues) db.query("INSERT OR REPLACE INTO clues VALUES (?, ?, ?)").run(id, clues, wholeImports.join("\n"));
    else if (old && old.blob !== blob) db.query("DELETE FROM clues WHERE file = ?").run(id);

    if (old?.parsed) this.#forget(id, path, digest);
    else for (const read of [readOfPath(path), ...(digest.keys ?? []).map(readOfKey)]) this.outdated.add(read);
    this.#addFacts(id, digest);
    this.written.push(path);
  }

  #forget(id: number, path: string, { surface, keys = [] }: Digest): void {
    const { db } = this;
    const old = db
      .query<{ surface: Uint8Array }, [number]>("DELETE FROM facts WHERE file = ? RETURNING surface")
      .get(id);
    if (!old || !surface || Buffer.compare(old.surface, surface) !== 0) this.outdated.add(readOfPath(path));
    const oldKeys = db.query<{ key: string }, [number]>("DELETE FROM published WHERE file = ? RETURNING key").all(id);
    for (const key of new Set(keys).symmetricDifference(new Set(oldKeys.map(({ key }) => key))))
      this.outdated.add(readOfKey(key));
    for (const table of ["mentions", "units"]) db.query(`DELETE FROM ${table} WHERE file = ?`).run(id);
  }

  #addFacts(id: number, { surface, whole, mentions, keys = [], units = [] }: Digest): void {
    const { db } = this;
    if (surface) db.query("INSERT INTO facts VALUES (?, ?, ?)").run(id, surface, whole ?? null);
    if (mentions) db.query("INSERT INTO mentions VALUES (?, ?)").run(id, mentions);
    for (const key of keys) db.query("INSERT OR IGNORE INTO published VALUES (?, ?)").run(key, id);
    const insert = db.query("INSERT INTO units VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const [index, unit] of units.entries()) {
      const { name, anchor, type, signature, doc, lines, nameLine, parent, exported, entry } = unit;
      const naming = [name, anchor.slice(name.length), bareName(name)];
      insert.run(id, index, ...naming, type, signature, doc, lines.start, lines.end, nameLine, parent, exported, entry);
    }
  }
}

/** Adds the edges and open sites of one file's resolutions, which are in their order. */
export function storeEdges(
  db: Database,
  files: ReadonlyMap<string, FileRow>,
  from: string,
  resolutions: readonly Resolution[],
): void {
  const file = files.get(from)?.id ?? -1;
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
