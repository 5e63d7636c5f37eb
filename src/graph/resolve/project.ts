import type { Dialect, Location } from "../../syntax/facts/dialect.ts";
import type { FactSource, Surface } from "../../syntax/facts/index.ts";

/** Stands for a file, whatever its extension, since an import may try several. */
export function readOfPath(path: string): number {
  return Bun.hash.xxHash32(path.replace(/(?:\.d)?\.[^./]*$/, ""));
}

export function readOfKey(key: string): number {
  return Bun.hash.xxHash32(key, 1);
}

/** Where imports lead, and what was read to learn it. One can serve every file of a version. */
export type Locations = Map<string, { readonly location: Location; readonly reads: ReadonlySet<number> }>;

/** A view of the facts that remembers what was asked of it. A file's edges hold until one of its reads changes. */
export class Project implements FactSource {
  readonly reads = new Set<number>();
  /** Terms are compared by identity, so a file must not be loaded twice. */
  readonly #held = new Map<string, Surface | undefined>();

  constructor(
    private readonly source: FactSource,
    private readonly locations: Locations = new Map(),
  ) {}

  /** A file's sites share terms with its surface, so the two must come from one copy. */
  adopt(path: string, facts: Surface): void {
    this.#held.set(path, facts);
  }

  has(path: string): boolean {
    this.reads.add(readOfPath(path));
    return this.source.has(path);
  }

  facts(path: string): Surface | undefined {
    if (!this.#held.has(path)) this.#held.set(path, this.has(path) ? this.source.facts(path) : undefined);
    return this.#held.get(path);
  }

  publishers(key: string): readonly string[] {
    this.reads.add(readOfKey(key));
    return this.source.publishers(key);
  }

  locate(dialect: Dialect, specifier: string, from: string): Location {
    const key = `${from}\0${specifier}`;
    let found = this.locations.get(key);
    if (!found) {
      const probe = new Project(this.source);
      found = { location: dialect.locate?.(specifier, from, probe) ?? "unknown", reads: probe.reads };
      this.locations.set(key, found);
    }
    for (const read of found.reads) this.reads.add(read);
    return found.location;
  }
}
