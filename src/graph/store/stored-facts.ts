import type { Database } from "bun:sqlite";

import { memoize } from "../../support/lazy.ts";
import type { FactSource, Facts, Location, Surface } from "../../syntax/facts/index.ts";
import { dialectOf } from "../dialects.ts";
import { type Locations, Project } from "../resolve/project.ts";
import { type Resolution, resolveFile } from "../resolve/resolve.ts";
import { type FileRow, storedFiles } from "./database.ts";
import { unpack } from "./packing.ts";

/** Counts packed bytes. Unpacked, a surface is about twenty times as large. */
const MAX_CACHED_BYTES = 4 * 1024 * 1024;

/** The facts in a database that no longer changes. */
export class StoredFacts implements FactSource {
  readonly files: ReadonlyMap<string, FileRow>;
  readonly #locations: Locations = new Map();
  readonly #cached = new Map<string, Surface | undefined>();
  #cachedBytes = 0;

  constructor(private readonly db: Database) {
    this.files = storedFiles(db);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  facts(path: string): Surface | undefined {
    if (this.#cached.has(path)) return this.#cached.get(path);
    const packed = this.db
      .query<{ surface: Uint8Array }, [number]>("SELECT surface FROM facts WHERE file = ?")
      .get(this.files.get(path)?.id ?? -1)?.surface;
    const surface = packed && unpack<Surface>(packed);
    this.#cached.set(path, surface);
    this.#cachedBytes += packed?.length ?? 0;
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

  resolve(path: string): {
    resolutions: Resolution[];
    imports: Location[];
    reads: ReadonlySet<number>;
    project: Project;
  } {
    if (this.#cachedBytes > MAX_CACHED_BYTES) {
      this.#cached.clear();
      this.#locations.clear();
      this.#cachedBytes = 0;
    }
    const row = this.db
      .query<{ language: string; whole: Uint8Array | null }, [string]>(
        "SELECT language, whole FROM files JOIN facts ON id = file WHERE path = ?",
      )
      .get(path);
    const project = new Project(this, this.#locations);
    if (!row?.whole) return { resolutions: [], imports: [], reads: project.reads, project };
    const [dialect, facts] = [dialectOf(row.language), unpack<Facts>(row.whole)];
    const resolutions = resolveFile(project, dialect, path, facts);
    const imports = (facts.imports ?? []).map((specifier) => project.locate(dialect, specifier, path));
    return { resolutions, imports, reads: project.reads, project };
  }
}
