/** Searches a whole snapshot with `git grep`, and keeps what it found so that the next search reads only changed files. */

import { escapePattern, type GrepLine, type GrepQuery, grep, type Version } from "../git/grep.ts";
import { isDefined, unique } from "../support/collections.ts";
import { lazy } from "../support/lazy.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface Scan<T> extends GrepQuery {
  /** Identifies the pattern and `digest` together. */
  readonly name: string;
  /** What is kept of one file's lines. Undefined drops the file. */
  readonly digest: (lines: readonly GrepLine[], path: string) => T | undefined;
}

/** The files that a caller cares about: those at these paths, and those that hold one of these whole words. */
export interface Interest {
  readonly words: readonly string[];
  readonly paths: readonly string[];
}

/** Given an `interest`, the result may lack all other files. */
export type Scanner = <T>(scan: Scan<T>, interest?: Interest) => Promise<Map<string, T>>;

type Entries<T> = [path: string, digest: T][];

/** Past this many changed files, searching everything again is quicker than naming them. */
const MAX_CHANGED = 1000;
/** Past this many words or files of interest, it pays to search everything once and keep the result. */
const MAX_OF_INTEREST = 500;

const SCANNED = defineFact<[scan: string, commit: string], Entries<unknown>>("scanned");
const LAST_SCANNED = defineFact<[scan: string], string>("last scanned commit");

export function openScanner(workspace: Workspace, snapshot: Version): Scanner {
  const uncommitted = lazy(() => listUncommitted(workspace, snapshot));
  return async (scan, interest) => {
    const { commit } = snapshot;
    const isNew = workspace.cache.get(LAST_SCANNED(scan.name)) === undefined;
    const few = isNew && interest ? await listIfFew(workspace, snapshot, interest) : undefined;
    if (few) return new Map((await rescan(workspace, snapshot, scan, { entries: [], changed: few })).entries);
    if (commit === undefined) return new Map((await rescan(workspace, snapshot, scan)).entries);
    const [entries, changed] = await Promise.all([scanCommit(workspace, commit, scan), uncommitted()]);
    return new Map((await rescan(workspace, snapshot, scan, { entries, changed })).entries);
  };
}

/** A search for plain words is some thirty times quicker than one for phrases. */
async function listIfFew(
  { repo }: Workspace,
  version: Version,
  { words, paths }: Interest,
): Promise<string[] | undefined> {
  if (words.length > MAX_OF_INTEREST) return undefined;
  const query = { pattern: words.map(escapePattern).join("|"), flags: ["-w", "-l"] };
  const found = unique([...paths, ...(words.length > 0 ? (await grep(repo.git, version, query)).files.keys() : [])]);
  return found.length > MAX_OF_INTEREST ? undefined : found;
}

async function scanCommit<T>(workspace: Workspace, commit: string, scan: Scan<T>): Promise<Entries<T>> {
  const { repo, cache } = workspace;
  const known = cache.get(SCANNED(scan.name, commit));
  if (known) return known as Entries<T>;
  const last = cache.get(LAST_SCANNED(scan.name));
  const before = last && (cache.get(SCANNED(scan.name, last)) as Entries<T> | undefined);
  const diff = last && before && (await repo.git.line(["diff-tree", "-r", "-z", "--name-only", last, commit]));
  const earlier =
    before && diff !== undefined ? { entries: before, changed: diff.split("\0").filter(Boolean) } : undefined;
  const { entries, isComplete } = await rescan(workspace, { kind: "commit", commit }, scan, earlier);
  if (isComplete) {
    cache.set(SCANNED(scan.name, commit), entries);
    cache.set(LAST_SCANNED(scan.name), commit);
  }
  return entries;
}

/** Brings the result for an earlier version up to date. With none, it searches every file. */
async function rescan<T>(
  { repo }: Workspace,
  version: Version,
  scan: Scan<T>,
  earlier?: { readonly entries: Entries<T>; readonly changed: readonly string[] },
): Promise<{ entries: Entries<T>; isComplete: boolean }> {
  const base = earlier && earlier.changed.length <= MAX_CHANGED ? earlier : undefined;
  const { files, isComplete } = await grep(repo.git, version, scan, base?.changed);
  const changed = new Set(base?.changed);
  const kept = base?.entries.filter(([path]) => !changed.has(path) && !files.has(path)) ?? [];
  const found = [...files].flatMap(([path, lines]): Entries<T> => {
    const digest = scan.digest(lines, path);
    return isDefined(digest) ? [[path, digest]] : [];
  });
  return { entries: [...kept, ...found], isComplete };
}

/** The paths at which the snapshot may differ from its commit. */
async function listUncommitted({ repo }: Workspace, { kind, commit = "" }: Version): Promise<string[]> {
  if (kind === "commit") return [];
  const diff = ["diff-index", "-z", "--name-only", "--ignore-submodules"];
  const commands =
    kind === "index"
      ? [[...diff, "--cached", commit, "--"]]
      : [
          [...diff, commit, "--"],
          ["ls-files", "-z", "--others", "--exclude-standard"],
        ];
  return unique((await Promise.all(commands.map((args) => repo.git.list(args, "\0")))).flat());
}
