import type { Workspace } from "../workspace/workspace.ts";

/** The commits that one commit can reach. */
export interface Ancestry {
  /** 1 for a root, and otherwise above that of every parent. Undefined for a commit that is not reachable. */
  generationOf(commit: string): number | undefined;
}

/** Sorted by key, which is the first 64 bits of a commit's id: a million commits load in a few milliseconds. */
interface Generations {
  readonly keys: BigUint64Array;
  readonly values: Uint32Array;
}

const NONE: Generations = { keys: new BigUint64Array(), values: new Uint32Array() };
const BYTES_PER_COMMIT = 12;

/** Cached for the last tip asked about, and moved to another at a cost that follows the distance. */
export async function ancestryOf(workspace: Workspace, tip: string): Promise<Ancestry> {
  const cached = workspace.cache.getBytes("ancestry");
  const cachedTip = cached && new TextDecoder().decode(cached.subarray(-tip.length));
  let table = cached ? decode(cached.subarray(0, -tip.length)) : NONE;
  if (cachedTip !== tip) {
    const movable = cachedTip !== undefined && (await workspace.repo.objects.idOf(cachedTip)) !== undefined;
    table = await advance(workspace, movable ? table : NONE, movable ? `${cachedTip}...${tip}` : tip);
    const parts = [table.keys.buffer, table.values.buffer].map((buffer) => new Uint8Array(buffer));
    workspace.cache.setBytes("ancestry", Buffer.concat([...parts, Buffer.from(tip)]));
  }
  return { generationOf: (commit) => table.values[indexOf(table.keys, keyOf(commit))] };
}

/**
 * The reachable commits that pass a `git log` filter, in no particular order. It is cached like the ancestry, so
 * whether a commit passes must depend on that commit alone.
 */
export async function commitsMatching(workspace: Workspace, tip: string, filter: readonly string[]): Promise<string[]> {
  const { repo, cache } = workspace;
  const key = `matching ${JSON.stringify(filter)}`;
  const cached = cache.get<{ tip: string; commits: string[] }>(key);
  if (cached?.tip === tip) return cached.commits;

  const base = cached && (await repo.objects.idOf(cached.tip)) ? cached : undefined;
  const range = base ? `${base.tip}...${tip}` : tip;
  const commits = new Set(base?.commits);
  for (const line of await repo.git.list(
    ["log", "--format=%m%H", "--no-patch", "--left-right", range, ...filter],
    "\n",
  )) {
    if (line.startsWith("<")) commits.delete(line.slice(1));
    else commits.add(line.slice(1));
  }
  const sorted = [...commits].sort();
  cache.set(key, { tip, commits: sorted });
  return sorted;
}

export async function isAncestor({ repo, cache }: Workspace, ancestor: string, commit: string): Promise<boolean> {
  const ask = async (): Promise<boolean> =>
    (await repo.git.line(["merge-base", "--is-ancestor", ancestor, commit])) !== undefined;
  return ancestor === commit || cache.remember(`ancestor ${ancestor} ${commit}`, ask);
}

async function advance({ repo }: Workspace, old: Generations, range: string): Promise<Generations> {
  const left = new Set<bigint>();
  const added = new Map<bigint, number>();
  const args = ["rev-list", "--left-right", "--parents", "--topo-order", "--reverse", range, "--"];
  for (const line of await repo.git.list(args, "\n")) {
    const [key = 0n, ...parents] = line.slice(1).split(" ").map(keyOf);
    if (line.startsWith("<")) left.add(key);
    else added.set(key, 1 + Math.max(0, ...parents.map((p) => added.get(p) ?? old.values[indexOf(old.keys, p)] ?? 0)));
  }
  const kept = left.size > 0 ? old.keys.filter((key) => !left.has(key)) : old.keys;
  const keys = new BigUint64Array(kept.length + added.size);
  keys.set(kept);
  keys.set([...added.keys()], kept.length);
  keys.sort();

  const values = new Uint32Array(keys.length);
  let from = 0;
  for (const [index, key] of keys.entries()) {
    while ((old.keys[from] ?? key) < key) from++;
    values[index] = (old.keys[from] === key ? old.values[from] : added.get(key)) ?? 0;
  }
  return { keys, values };
}

function decode(bytes: Uint8Array): Generations {
  const count = bytes.length / BYTES_PER_COMMIT;
  // Copied, since a typed array needs an aligned buffer.
  const { buffer } = new Uint8Array(bytes);
  return { keys: new BigUint64Array(buffer, 0, count), values: new Uint32Array(buffer, count * 8, count) };
}

function keyOf(commit: string): bigint {
  return BigInt(`0x${commit.slice(0, 16)}`);
}

/** -1 if absent. */
function indexOf(keys: BigUint64Array, key: bigint): number {
  let low = 0;
  for (let high = keys.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((keys[middle] ?? key) < key) low = middle + 1;
    else high = middle;
  }
  return keys[low] === key ? low : -1;
}
