/** Facts about commits. A commit's **generation** is 1 for a root, and otherwise higher than that of every parent. */

import { keepPresent, readCommit } from "../../git/commits.ts";
import { gitFailure } from "../../git/git.ts";
import type { Repository } from "../../git/repository.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface Ancestry {
  /** Undefined for a commit that is not reachable. */
  generationOf(commit: string): number | undefined;
}

/** Sorted by key, which is the first 52 bits of a commit's id: a million commits load in a few milliseconds. */
interface Generations {
  readonly keys: Float64Array;
  readonly values: Uint32Array;
}

interface Matches {
  readonly tip: string;
  readonly commits: string[];
}

const NONE: Generations = { keys: new Float64Array(), values: new Uint32Array() };
const BYTES_PER_COMMIT = 12;

const ANCESTRY = defineFact<[tip: string], Ancestry>("ancestry");
const LATEST_GENERATIONS = defineFact<[], Uint8Array>("latest generations");
const MATCHES = defineFact<[tip: string, filter: readonly string[]], string[]>("matching commits");
const LATEST_MATCHES = defineFact<[filter: readonly string[]], Matches | undefined>("latest matching commits");
const IS_ANCESTOR = defineFact<[ancestor: string, commit: string], boolean | undefined>("is ancestor");

/** Cached for the last tip. Updating it for another tip reads only the commits between the two. */
export function loadAncestry(workspace: Workspace, tip: string): Promise<Ancestry> {
  return workspace.cache.shared(ANCESTRY(tip), () => updateAncestry(workspace, tip));
}

async function updateAncestry(workspace: Workspace, tip: string): Promise<Ancestry> {
  const cached = workspace.cache.getBytes(LATEST_GENERATIONS());
  const cachedTip = cached && new TextDecoder().decode(cached.subarray(-tip.length));
  let table = cached ? decode(cached.subarray(0, -tip.length)) : NONE;
  if (cachedTip !== tip) {
    const movable = cachedTip !== undefined && (await workspace.repo.objects.idOf(cachedTip)) !== undefined;
    table = await advance(workspace, movable ? table : NONE, movable ? `${cachedTip}...${tip}` : tip);
    const parts = [table.keys.buffer, table.values.buffer].map((buffer) => new Uint8Array(buffer));
    workspace.cache.setBytes(LATEST_GENERATIONS(), Buffer.concat([...parts, Buffer.from(tip)]));
  }
  return { generationOf: (commit) => table.values[indexOf(table.keys, keyOf(commit))] };
}

/**
 * The reachable commits that pass a `git log` filter, in no particular order. It is cached like the ancestry, so
 * whether a commit passes must depend on that commit alone. With nothing cached, it starts from `earlier`.
 */
export function findMatchingCommits(
  { repo, cache }: Workspace,
  tip: string,
  filter: readonly string[],
  earlier?: () => Promise<Matches | undefined>,
): Promise<string[]> {
  return cache.shared(MATCHES(tip, filter), async () => {
    const key = LATEST_MATCHES(filter);
    const cached = await cache.remember(key, async () => earlier?.());
    if (cached?.tip === tip) return cached.commits;

    const base = cached && (await repo.objects.idOf(cached.tip)) ? cached : undefined;
    const range = base ? `${base.tip}...${tip}` : tip;
    const commits = new Set(base?.commits);
    const args = ["log", "--format=%m%H", "--no-patch", "--left-right", range, ...filter];
    for (const line of await repo.git.list(args, "\n")) {
      if (line.startsWith("<")) commits.delete(line.slice(1));
      else commits.add(line.slice(1));
    }
    const sorted = [...commits].sort();
    cache.set(key, { tip, commits: sorted });
    return sorted;
  });
}

/** False if this clone lacks either commit. */
export async function isAncestor({ repo, cache }: Workspace, ancestor: string, commit: string): Promise<boolean> {
  const ask = async (): Promise<boolean | undefined> => {
    if ((await keepPresent(repo, [ancestor, commit])).length < 2) return undefined;
    return (await runMergeBase(repo, "--is-ancestor", ancestor, commit)) !== undefined;
  };
  return ancestor === commit || ((await cache.remember(IS_ANCESTOR(ancestor, commit), ask)) ?? false);
}

/** Undefined if git's answer is no, as for two commits with no merge base. Any other failure is thrown. */
export async function runMergeBase({ git }: Repository, ...options: string[]): Promise<string | undefined> {
  const args = ["merge-base", ...options];
  const { status, stdout, stderr } = await git.attempt(args);
  if (status > 1 || /^(fatal|error):/m.test(stderr)) throw gitFailure(args, stderr);
  return status === 0 ? stdout.trim() : undefined;
}

async function advance({ repo }: Workspace, old: Generations, range: string): Promise<Generations> {
  const left = new Set<number>();
  const added = new Map<number, number>();
  const args = ["rev-list", "--left-right", "--parents", "--topo-order", "--reverse", range, "--"];
  for await (const line of repo.git.stream(args, "\n")) {
    const key = keyOf(line, 1);
    let highest = 0;
    for (let at = line.indexOf(" "); at >= 0; at = line.indexOf(" ", at + 1)) {
      const parent = keyOf(line, at + 1);
      highest = Math.max(highest, added.get(parent) ?? old.values[indexOf(old.keys, parent)] ?? 0);
    }
    if (line.startsWith("<")) left.add(key);
    else added.set(key, highest + 1);
  }
  const fresh = Float64Array.from(added.keys()).sort();

  // Both lists are sorted, so one pass merges them.
  const keys = new Float64Array(old.keys.length + fresh.length);
  const values = new Uint32Array(keys.length);
  let size = 0;
  for (let from = 0, next = 0; from + next < keys.length; ) {
    const isOld = (old.keys[from] ?? Number.POSITIVE_INFINITY) < (fresh[next] ?? Number.POSITIVE_INFINITY);
    const key = (isOld ? old.keys[from++] : fresh[next++]) ?? 0;
    if (left.size > 0 && left.has(key)) continue;
    keys[size] = key;
    values[size++] = (isOld ? old.values[from - 1] : added.get(key)) ?? 0;
  }
  return { keys: keys.slice(0, size), values: values.slice(0, size) };
}

function decode(bytes: Uint8Array): Generations {
  const count = bytes.length / BYTES_PER_COMMIT;
  // Copied, since a typed array needs an aligned buffer.
  const { buffer } = new Uint8Array(bytes);
  return { keys: new Float64Array(buffer, 0, count), values: new Uint32Array(buffer, count * 8, count) };
}

function keyOf(text: string, start = 0): number {
  return Number.parseInt(text.slice(start, start + 13), 16);
}

/** -1 if absent. */
function indexOf(keys: Float64Array, key: number): number {
  let low = 0;
  for (let high = keys.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((keys[middle] ?? key) < key) low = middle + 1;
    else high = middle;
  }
  return keys[low] === key ? low : -1;
}

/** When a commit was made, in milliseconds. 0 if there is none. */
export async function commitTime(repo: Repository, commit: string | undefined): Promise<number> {
  return ((commit ? (await readCommit(repo, commit))?.committedAt : undefined) ?? 0) * 1000;
}
