import type { Database } from "bun:sqlite";
import { lazy, memoize } from "../../support/lazy.ts";
import { listWords } from "../../syntax/facts/clues.ts";
import type { Dialect, FactSource, Facts, Location, Surface } from "../../syntax/facts/index.ts";
import { dialectOf } from "../dialects.ts";
import { type Locations, Project } from "../resolve/project.ts";
import { type Resolution, resolveFile, type SiteFilter } from "../resolve/resolve.ts";
import { type ClueFile, findByClues, loadClues } from "./clues.ts";
import type { FileRow } from "./database.ts";
import { unpack } from "./packing.ts";

/** Counts packed bytes. Unpacked, a surface is about twenty times as large. */
const MAX_CACHED_BYTES = 2 * 1024 * 1024;

export interface SourceFacts {
  readonly path: string;
  readonly dialect: Dialect;
  readonly facts: Facts;
}

export interface ResolvedFile {
  readonly resolutions: Resolution[];
  readonly project: Project;
  listImports(): Location[];
}

/**
 * The facts in a database whose files no longer change, though more of them may be parsed. A result that rests on a
 * file which is not parsed yet is void: `misses` then grows, and `takeMissing` lists the file.
 */
export class StoredFacts implements FactSource {
  misses = 0;
  readonly clues = lazy(() => loadClues(this.db));
  readonly #missing = new Set<string>();
  readonly #locations: Locations = new Map();
  readonly #cached = new Map<string, Surface | undefined>();
  readonly #publishers = new Map<string, string[]>();
  readonly #named = new Map<string, readonly Resolution[]>();
  #cachedBytes = 0;

  constructor(
    private readonly db: Database,
    private readonly files: ReadonlyMap<string, FileRow>,
  ) {}

  has(path: string): boolean {
    return this.files.has(path);
  }

  facts(path: string): Surface | undefined {
    if (this.#cached.has(path)) return this.#cached.get(path);
    if (!this.#areParsed([path])) return undefined;
    const packed = this.db
      .query<{ surface: Uint8Array }, [number]>("SELECT surface FROM facts WHERE file = ?")
      .get(this.files.get(path)?.id ?? -1)?.surface;
    const surface = packed && unpack<Surface>(packed);
    this.#cached.set(path, surface);
    this.#cachedBytes += packed?.length ?? 0;
    return surface;
  }

  publishers(key: string): readonly string[] {
    const known = this.#publishers.get(key);
    if (known) return known;
    if (!this.#areParsed(this.#findPossiblePublishers(key))) return [];
    const sql = "SELECT path FROM published JOIN files ON id = file WHERE key = ? ORDER BY path";
    const rows = this.db.query<{ path: string }, [string]>(sql).all(key);
    return this.#publishers.getOrInsert(
      key,
      rows.map(({ path }) => path),
    );
  }

  takeMissing(): string[] {
    const paths = [...this.#missing];
    this.#missing.clear();
    return paths;
  }

  /** Undefined for a file that is not source code. Each call makes a new copy. */
  load(path: string): SourceFacts | undefined {
    if (!this.#areParsed([path])) return undefined;
    const row = this.db
      .query<{ language: string; packed: Uint8Array }, [string]>(
        `SELECT language, coalesce(whole, surface) AS packed FROM files JOIN facts ON id = file
        WHERE path = ? AND language IS NOT NULL`,
      )
      .get(path);
    if (!row) return undefined;
    return { path, dialect: dialectOf(row.language), facts: { sites: [], ...unpack<Surface>(row.packed) } };
  }

  /** A view that sees this copy of a file. */
  openProject(source?: SourceFacts): Project {
    if (this.#cachedBytes > MAX_CACHED_BYTES) {
      for (const cache of [this.#cached, this.#locations, this.#publishers]) cache.clear();
      this.#cachedBytes = 0;
      Bun.gc(true);
    }
    const project = new Project(this, this.#locations);
    if (source) project.adopt(source.path, source.facts);
    return project;
  }

  /** Undefined for a file that is not source code. */
  dialectAt(path: string): Dialect | undefined {
    const select = this.db.query<{ language: string | null }, [string]>("SELECT language FROM files WHERE path = ?");
    const language = select.get(path)?.language;
    return language ? dialectOf(language) : undefined;
  }

  /** In bytes. */
  sizeOf(paths: Iterable<string>): number {
    return Iterator.from(paths).reduce((sum, path) => sum + (this.files.get(path)?.size ?? 0), 0);
  }

  /** Of all source files, in bytes. */
  readonly codeSize = lazy((): number => this.sizeOf(this.#sources().map(({ path }) => path)));

  /** The source files with all of these clues, sorted. */
  findSources(clues: readonly string[]): string[] {
    return findByClues(this.#sources(), clues).sort();
  }

  resolve(source: SourceFacts | undefined, isWanted?: SiteFilter): ResolvedFile {
    const project = this.openProject(source);
    if (!source) return { resolutions: [], project, listImports: () => [] };
    const { path, dialect, facts } = source;
    return {
      resolutions: resolveFile(project, dialect, path, facts.sites, isWanted),
      project,
      listImports: () => (facts.imports ?? []).map((specifier) => project.locate(dialect, specifier, path)),
    };
  }

  /** Resolves the sites of a file that end in a word. Undefined if that rests on a file which is not parsed yet. */
  resolveName(path: string, word: string): readonly Resolution[] | undefined {
    const key = `${word} ${path}`;
    if (this.#named.has(key)) return this.#named.get(key);
    const { misses } = this;
    const isWanted: SiteFilter = ({ text }) => text.includes(word) && listWords(text).at(-1) === word;
    const { resolutions } = this.resolve(this.load(path), isWanted);
    return this.misses > misses ? undefined : this.#named.getOrInsert(key, resolutions);
  }

  #areParsed(paths: readonly string[]): boolean {
    const unparsed = paths.filter((path) => this.files.get(path)?.parsed === 0);
    for (const path of unparsed) this.#missing.add(path);
    this.misses += unparsed.length;
    return unparsed.length === 0;
  }

  readonly #sources = lazy(() => this.clues().filter(({ language }) => language !== null));

  readonly #skimmedByDialect = lazy((): Map<Dialect, ClueFile[]> => {
    const isPartial = this.files.values().some(({ parsed }) => !parsed);
    const skimmed = isPartial ? this.#sources().filter(({ path }) => !this.files.get(path)?.parsed) : [];
    return Map.groupBy(skimmed, ({ language }) => dialectOf(language ?? ""));
  });

  readonly #findPossiblePublishers = memoize((key: string): string[] =>
    [...this.#skimmedByDialect()].flatMap(([dialect, files]) => {
      const clues = dialect.clues.ofPublisher(key);
      return clues ? findByClues(files, clues) : [];
    }),
  );
}
