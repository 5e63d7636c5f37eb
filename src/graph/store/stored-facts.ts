import type { Database } from "bun:sqlite";
import type { LanguageId } from "../../languages/index.ts";
import { memoize } from "../../support/lazy.ts";
import type { FactSource, Facts, Surface } from "../../syntax/facts/index.ts";
import { dialectOf } from "../dialects.ts";
import { type Locations, Project } from "../resolve/project.ts";
import { type Resolution, resolveFile } from "../resolve/resolve.ts";
import { type FileRow, storedFiles } from "./database.ts";
import { unpack } from "./packing.ts";

/** Packed bytes. Unpacked, a surface is some twenty times as large. */
const MAX_HELD_BYTES = 4 * 1024 * 1024;

/** The facts in a database that no longer changes. */
export class StoredFacts implements FactSource {
  readonly files: ReadonlyMap<string, FileRow>;
  readonly #locations: Locations = new Map();
  readonly #held = new Map<string, Surface | undefined>();
  #heldBytes = 0;

  constructor(private readonly db: Database) {
    this.files = storedFiles(db);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  facts(path: string): Surface | undefined {
    if (this.#held.has(path)) return this.#held.get(path);
    const packed = this.db
      .query<{ surface: Uint8Array }, [number]>("SELECT surface FROM facts WHERE file = ?")
      .get(this.files.get(path)?.id ?? -1)?.surface;
    const surface = packed && unpack<Surface>(packed);
    this.#held.set(path, surface);
    this.#heldBytes += packed?.length ?? 0;
    return surface;
  }

  readonly publishers = memoize((key: string): string[] =>
    this.db
      .query<{ path: string }, [string]>(
        "SELECT path FROM published JOIN files ON id = file WHERE key = ? ORDER BY path",
      )
      .all(key)
      .map(({ path }) => path),
  );

  /** What the sites of a file lead to, and what was read to learn it. */
  resolve(path: string): { resolutions: Resolution[]; reads: ReadonlySet<number> } {
    if (this.#heldBytes > MAX_HELD_BYTES) {
      this.#held.clear();
      this.#locations.clear();
      this.#heldBytes = 0;
    }
    const row = this.db
      .query<{ language: LanguageId; whole: Uint8Array | null }, [string]>(
        "SELECT language, whole FROM files JOIN facts ON id = file WHERE path = ?",
      )
      .get(path);
    const project = new Project(this, this.#locations);
    const resolutions = row?.whole ? resolveFile(project, dialectOf(row.language), path, unpack<Facts>(row.whole)) : [];
    return { resolutions, reads: project.reads };
  }
}
