/** Reads what earlier commits did to the changed files. */

import { type Commit, readCommits } from "../../git/commits.ts";
import { type FilePatch, patchesOf } from "../../git/patches.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { classifyMessage, type MessageKind } from "../../lineage/commits/kind.ts";
import { listPathCommits, type PathCommit } from "../../lineage/files/path-commits.ts";
import { unique } from "../../support/collections.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Edit } from "../delta.ts";
import { CONTEXT_LINES } from "../hunks.ts";

/** The lines of a hunk as git prints them, each after a space, `-` or `+`. */
export type PatchHunk = readonly string[];

export interface EarlierChange {
  readonly commit: Commit;
  readonly kind: MessageKind;
  readonly hunks: readonly PatchHunk[];
}

/** A revert that does not say so is looked for among this many of a file's newest commits. */
const RECENT_COMMITS = 30;

/** Such a commit explains no behaviour, but undoing it breaks something again. */
const FIXES_AREA = /^fix\((?:types?|deps|ci)\)!?:|^fix(?:e[sd])? (?:mypy|pyright|typing|type (?:hint|annotation))/i;

const FILE_HUNKS = defineFact<[commit: string, path: string], readonly string[]>("file hunks");
const COMMIT_HUNKS = defineFact<[commit: string], Record<string, readonly string[]>>("commit hunks");

/** For each path, newest first: all of its fixes and reverts, and its other commits if they are recent. */
export async function readEarlierChanges(
  workspace: Workspace,
  tip: string,
  paths: readonly string[],
): Promise<Map<string, EarlierChange[]>> {
  const histories = await listPathCommits(workspace, tip, paths);
  const all = [...histories.values()].flat();
  const commits = await readCommits(workspace.repo, unique(all.map(({ commit }) => commit)));
  const wanted = [...histories].flatMap(([file, history]) =>
    history.flatMap((entry, index) => {
      const commit = commits.get(entry.commit);
      const kind = commit && (FIXES_AREA.test(commit.subject) ? "fix" : classifyMessage(commit));
      return commit && kind && (kind !== "change" || index < RECENT_COMMITS) ? [{ file, entry, commit, kind }] : [];
    }),
  );
  const entries = wanted.map(({ entry }) => entry);
  // With the former paths too, git shows a rename as one, and not as a new file.
  const hunks = await readFileHunks(workspace, entries, unique(all.map(({ path }) => path)));
  const changes = new Map(paths.map((path): [string, EarlierChange[]] => [path, []]));
  for (const { file, entry, commit, kind } of wanted) {
    changes.get(file)?.push({ commit, kind, hunks: (hunks.get(entry) ?? []).map(parseHunk) });
  }
  return changes;
}

/** In a partial clone, the entries from the first one whose files are missing have no hunks. */
async function readFileHunks(
  { repo, cache }: Workspace,
  entries: readonly PathCommit[],
  paths: readonly string[],
): Promise<Map<PathCommit, readonly string[] | undefined>> {
  const hunks = new Map(entries.map((entry) => [entry, cache.get(FILE_HUNKS(entry.commit, entry.path))]));
  const missing = Map.groupBy(
    entries.filter((entry) => !hunks.get(entry)),
    ({ commit }) => commit,
  );
  const read = async (): Promise<void> => {
    for await (const { commit, files } of patchesOf(repo, [...missing.keys()], { paths, context: CONTEXT_LINES })) {
      for (const entry of missing.get(commit) ?? []) {
        const found = files.find((file) => pathOf(file) === entry.path)?.hunks ?? [];
        cache.set(FILE_HUNKS(commit, entry.path), found);
        hunks.set(entry, found);
      }
    }
  };
  await unlessUnreadable(read(), undefined);
  return hunks;
}

/** All that a commit did, by path. */
export async function readWholeChange({ repo, cache }: Workspace, commit: string): Promise<Map<string, PatchHunk[]>> {
  const read = async (): Promise<Record<string, readonly string[]>> => {
    const [patch] = await Array.fromAsync(patchesOf(repo, [commit], { context: CONTEXT_LINES }));
    return Object.fromEntries(patch?.files.map((file) => [pathOf(file), file.hunks]) ?? []);
  };
  const files = await unlessUnreadable(cache.remember(COMMIT_HUNKS(commit), read), {});
  return new Map(Object.entries(files).map(([path, hunks]) => [path, hunks.map(parseHunk)]));
}

function pathOf({ path, oldPath }: FilePatch): string {
  return path || oldPath;
}

function parseHunk(text: string): PatchHunk {
  return text.split("\n").filter((line, index) => index > 0 && /^[-+ ]/.test(line));
}

export function toEdit(lines: PatchHunk): Edit {
  const without = (sign: string): string[] => lines.filter((line) => line[0] !== sign).map((line) => line.slice(1));
  return { before: without("+"), after: without("-") };
}
