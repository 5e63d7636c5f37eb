/** How the history index is laid out. It is a cache of its own that evicts nothing, so a damaged entry reads as absent. */

import type { PathChange } from "../../git/tree-diff.ts";
import { memoize } from "../../support/lazy.ts";
import { type Cache, type CacheKey, defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Delta } from "./delta.ts";
import type { Holders } from "./holders.ts";
import type { Mark } from "./marks.ts";

export interface Summary {
  readonly tip: string;
  readonly commits: number;
  readonly paths: number;
}

export interface StoredCommit {
  readonly number: number;
  /** Its only parent and how it differs from that, unless that is much, or files were both added and deleted. */
  readonly parent?: string;
  readonly changes?: PathChange[];
}

/** For each older version of a file by its blob: the blob of a newer one, and the delta from that. */
export type Deltas = Record<string, readonly [base: string, delta: Delta]>;

/** Numbers hold only for the tip that they were given for. */
interface Numbered<T> {
  readonly tip: string;
  readonly value: T;
}

/** Commits are kept in groups, by this many first digits of their ids. */
export const GROUP_DIGITS = 3;

/** Written last, so that an index whose build was stopped is not taken for a whole one. */
const SUMMARY = defineFact<[], Summary | null>("summary");
const CONTENTS = defineFact<[], Uint8Array>("contents");
const PATHS = defineFact<[], Uint8Array>("paths");
const COMMITS = defineFact<[group: string], Uint8Array>("commits");
const MARKS = defineFact<[path: string], Uint8Array>("marks");
const DELTAS = defineFact<[path: string], Uint8Array>("deltas");
const HOLDERS = defineFact<[group: number], Uint8Array>("holders");

const stores = new WeakMap<Cache, HistoryStore | undefined>();

/** Undefined if there is no index. */
export function openStore({ historyIndex }: Workspace): HistoryStore | undefined {
  return stores.getOrInsertComputed(historyIndex, () => {
    const summary = readSummary(historyIndex);
    return summary && new HistoryStore(historyIndex, summary.tip);
  });
}

export function readSummary(entries: Cache): Summary | undefined {
  return (entries.exists() && entries.get(SUMMARY())) || undefined;
}

export class HistoryStore {
  readonly #written: CacheKey<Uint8Array>[] = [];
  readonly #readGroup = memoize((group: string) => this.#readNumbered<Record<string, StoredCommit>>(COMMITS(group)));

  constructor(
    private readonly entries: Cache,
    readonly tip: string,
  ) {}

  readCommit(id: string): StoredCommit | undefined {
    return this.#readGroup(id.slice(0, GROUP_DIGITS))?.[id];
  }

  writeCommits(group: string, commits: Record<string, StoredCommit>): void {
    this.#writeNumbered(COMMITS(group), commits);
  }

  /** Every path that a commit has had. */
  readPaths(): string[] | undefined {
    return this.#readNumbered(PATHS());
  }

  /** Undefined for a path that has also been a directory. */
  readMarks(path: string): Mark[] | undefined {
    return this.#readNumbered(MARKS(path));
  }

  writeMarks(path: string, marks: readonly Mark[]): void {
    this.#writeNumbered(MARKS(path), marks);
  }

  readDeltas(path: string): Deltas | undefined {
    return this.#read(DELTAS(path));
  }

  writeDeltas(path: string, deltas: Deltas): void {
    this.#write(DELTAS(path), deltas);
  }

  /** A path's number is its place in {@link readPaths}. */
  readHolders(group: number): Holders | undefined {
    return this.#readNumbered(HOLDERS(group));
  }

  writeHolders(group: number, holders: Holders): void {
    this.#writeNumbered(HOLDERS(group), holders);
  }

  /** Until it is finished there is no index, but the deltas of an earlier one can still be read. */
  begin(): void {
    if (readSummary(this.entries) === undefined) this.entries.remove();
    this.entries.set(SUMMARY(), null);
    this.entries.flush();
  }

  finish(commits: number, paths: readonly string[]): void {
    this.#writeNumbered(PATHS(), paths);
    this.#write(CONTENTS(), [...this.#written]);
    this.entries.set(SUMMARY(), { tip: this.tip, commits, paths: paths.length });
    this.entries.flush();
    stores.delete(this.entries);
  }

  /** Reads every entry. */
  isSound(): boolean {
    const isPresent = (key: CacheKey<Uint8Array>): boolean => this.entries.getBytes(key) !== undefined;
    return this.#read<CacheKey<Uint8Array>[]>(CONTENTS())?.every(isPresent) ?? false;
  }

  #readNumbered<T>(key: CacheKey<Uint8Array>): T | undefined {
    const entry = this.#read<Numbered<T>>(key);
    return entry?.tip === this.tip ? entry.value : undefined;
  }

  #writeNumbered<T>(key: CacheKey<Uint8Array>, value: T): void {
    this.#write(key, { tip: this.tip, value } satisfies Numbered<T>);
  }

  #read<T>(key: CacheKey<Uint8Array>): T | undefined {
    const bytes = this.entries.getBytes(key);
    return bytes && JSON.parse(Bun.zstdDecompressSync(bytes).toString());
  }

  #write(key: CacheKey<Uint8Array>, value: unknown): void {
    this.#written.push(key);
    this.entries.setBytes(key, Bun.zstdCompressSync(JSON.stringify(value)));
  }
}
