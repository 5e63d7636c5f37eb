import type { Repository } from "../git/repository.ts";
import { readTree } from "../git/trees.ts";
import { compareText, isRecord } from "../support/collections.ts";
import { memoize } from "../support/lazy.ts";
import { type Catalog, filesAmong, keyOf, type Mention, type Role } from "./catalog.ts";

/**
 * How the reverse index is laid out in git. `index.json` names the notes commit that it covers. A mention goes in
 * `shards/<bucket of its file>/<first digit of its commit>.json`, so a lookup reads one folder, and a write stays
 * small even when one file has most of the notes.
 */

export const INDEX_REF = "refs/notes/ultragit-deps";

const INDEX_SCHEMA = "ultragit-deps-index/v1";
const HEADER = "index.json";
const SHARDS = "shards";
const MESSAGES = "messages.json";

export class CorruptIndex extends Error {}

/** `[commit, anchor]` pairs by role and file. */
type Shard = Record<string, [string, string][]>;

export interface IndexHeader {
  /** The notes commit that it describes. */
  readonly covers: string;
  readonly notes: number;
}

/** Of the commits that `tip` reaches, those whose messages matter to notes. Finding them means unpacking every commit. */
export interface MessageSearch {
  readonly tip: string;
  readonly commits: string[];
}

/** Undefined unless `index build` has stored one, and it is sound. */
export async function storedMessageSearch(repo: Repository): Promise<MessageSearch | undefined> {
  const { tip, commits } = (await readDocument(repo, `${INDEX_REF}:${MESSAGES}`).catch(() => undefined)) ?? {};
  return isId(tip) && Array.isArray(commits) && commits.every(isId) ? { tip, commits } : undefined;
}

function isId(value: unknown): value is string {
  return typeof value === "string" && /^[0-9a-f]{40,64}$/.test(value);
}

export class StoredIndex implements Catalog {
  readonly #bucket: (name: string) => Promise<Shard[]>;

  private constructor(
    private readonly repo: Repository,
    readonly tree: string,
    readonly header: IndexHeader,
  ) {
    this.#bucket = memoize(async (name) => {
      const entries = (await readTree(repo, `${tree}:${SHARDS}/${name}`)) ?? [];
      return Promise.all(entries.map(async ({ id }) => shardFrom(await readDocument(repo, id))));
    });
  }

  /** Undefined if there is none. Throws {@link CorruptIndex}, as do the lookups. */
  static async open(repo: Repository): Promise<StoredIndex | undefined> {
    const [exists, tree] = await Promise.all([repo.objects.idOf(INDEX_REF), repo.objects.idOf(`${INDEX_REF}^{tree}`)]);
    if (!exists) return undefined;
    const { covers, notes } = (tree && (await readDocument(repo, `${tree}:${HEADER}`))) || {};
    if (!tree || !isId(covers) || typeof notes !== "number") throw new CorruptIndex();
    return new StoredIndex(repo, tree, { covers, notes });
  }

  async mentions(role: Role, file: string): Promise<Mention[]> {
    const key = keyOf(role, file);
    const pairs = (await this.#bucket(bucketOf(key))).flatMap((shard) => pairsIn(shard, key));
    return pairs.map(([commit, anchor]) => ({ role, file, anchor, commit }));
  }

  async files(role: Role): Promise<string[]> {
    const buckets = (await readTree(this.repo, `${this.tree}:${SHARDS}`)) ?? [];
    const shards = await Promise.all(buckets.map(({ name }) => this.#bucket(name)));
    return filesAmong(shards.flat().flatMap(Object.keys), role);
  }

  async mentionsInShard(path: string): Promise<Mention[]> {
    const document = await readDocument(this.repo, `${this.tree}:${path}`);
    const shard = document ? shardFrom(document) : {};
    return Object.keys(shard).flatMap((key) => {
      const [role, file = ""] = key.split(/:(.*)/s);
      return pairsIn(shard, key).map(([commit, anchor]) => ({ role: role as Role, file, anchor, commit }));
    });
  }
}

export function shardPathOf({ role, file, commit }: Mention): string {
  return `${SHARDS}/${bucketOf(keyOf(role, file))}/${commit.charAt(0)}.json`;
}

/** Every query looks the root up, so it shares its bucket with nothing. */
function bucketOf(key: string): string {
  if (key.endsWith(":.")) return "root";
  return (Bun.hash.crc32(key) % 256).toString(16).padStart(2, "0");
}

/** The files of an index with these shards. A shard with no mentions is deleted. */
export function* indexFiles(
  header: IndexHeader,
  shards: ReadonlyMap<string, readonly Mention[]>,
  messages?: MessageSearch,
): Generator<[path: string, text: string | null]> {
  const serialize = (fields: object): string => `${JSON.stringify({ $schema: INDEX_SCHEMA, ...fields })}\n`;
  yield [HEADER, serialize(header)];
  if (messages) yield [MESSAGES, serialize(messages)];
  for (const [path, mentions] of shards) {
    yield [path, mentions.length > 0 ? serialize({ entries: shardOf(mentions) }) : null];
  }
}

function shardOf(mentions: readonly Mention[]): Shard {
  const sorted = mentions.toSorted((a, b) => compareText(a.commit, b.commit) || compareText(a.anchor, b.anchor));
  const groups = [...Map.groupBy(sorted, ({ role, file }) => keyOf(role, file))].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(groups.map(([key, group]) => [key, group.map(({ commit, anchor }) => [commit, anchor])]));
}

async function readDocument(repo: Repository, name: string): Promise<Record<string, unknown> | undefined> {
  const object = await repo.objects.read(name);
  if (!object?.bytes) return undefined;
  try {
    const document: unknown = JSON.parse(object.bytes.toString());
    if (isRecord(document) && document.$schema === INDEX_SCHEMA) return document;
  } catch {
    // As corrupt as a document of the wrong kind.
  }
  throw new CorruptIndex();
}

function shardFrom(document: Record<string, unknown> | undefined): Shard {
  if (!isRecord(document?.entries)) throw new CorruptIndex();
  return document.entries as Shard;
}

/** Checked only on use, so that a lookup pays for its own key alone. */
function pairsIn(shard: Shard, key: string): [string, string][] {
  const pairs: unknown = shard[key] ?? [];
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && typeof pair[0] === "string" && typeof pair[1] === "string";
  if (!Array.isArray(pairs) || !pairs.every(isPair)) throw new CorruptIndex();
  return pairs;
}
