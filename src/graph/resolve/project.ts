import type { Dialect, FactSource, Location, Surface } from "../../syntax/facts/index.ts";

/** Ignores the extension, since an import may try several. */
export function readOfPath(path: string): number {
  return Bun.hash.xxHash32(path.replace(/(?:\.d)?\.[^./]*$/, ""));
}

export function readOfKey(key: string): number {
  return Bun.hash.xxHash32(key, 1);
}

/** Caches where imports lead and what was read to find out, for all files of a version. */
export type Locations = Map<string, { readonly location: Location; readonly reads: ReadonlySet<number> }>;

/** `misses` grows with each answer that rests on a file which is not parsed yet. */
interface PartialSource extends FactSource {
  readonly misses: number;
}

/** Records which facts are read. A file's edges stay valid until one of its reads changes. */
export class Project implements FactSource {
  readonly reads = new Set<number>();
  /** Terms are compared by identity, so a file must not be loaded twice. */
  readonly #loaded = new Map<string, Surface | undefined>();

  constructor(
    private readonly source: PartialSource,
    private readonly locations: Locations = new Map(),
  ) {}

  /** A file's sites share terms with its surface, so the two must come from one copy. */
  adopt(path: string, facts: Surface): void {
    this.#loaded.set(path, facts);
  }

  has(path: string): boolean {
    this.reads.add(readOfPath(path));
    return this.source.has(path);
  }

  facts(path: string): Surface | undefined {
    if (!this.#loaded.has(path)) this.#loaded.set(path, this.has(path) ? this.source.facts(path) : undefined);
    return this.#loaded.get(path);
  }

  publishers(key: string): readonly string[] {
    this.reads.add(readOfKey(key));
    return this.source.publishers(key);
  }

  locate(dialect: Dialect, specifier: string, from: string): Location {
    const key = `${from}\0${specifier}`;
    let found = this.locations.get(key);
    if (!found) {
      const [probe, misses] = [new Project(this.source), this.source.misses];
      found = { location: dialect.locate?.(specifier, from, probe) ?? "unknown", reads: probe.reads };
      if (this.source.misses === misses) this.locations.set(key, found);
    }
    for (const read of found.reads) this.reads.add(read);
    return found.location;
  }
}
