/** Which lines each commit changed, for many files at once. */

import { listWithParents } from "./first-parents.ts";
import { PLAIN_DIFF } from "./git.ts";
import type { Repository } from "./repository.ts";

/** From line `start` of the newer version on, `added` lines stand where `removed` lines stood. */
export interface LineEdit {
  readonly start: number;
  readonly added: number;
  readonly removed: number;
}

/** How a file differs from one parent's. `edits` is undefined for a merge in which another parent has this version. */
export interface FileEdits {
  readonly status: "added" | "deleted" | "changed";
  readonly edits: readonly LineEdit[] | undefined;
}

export interface CommitEdits {
  readonly commit: string;
  /** The nearest ancestors that changed one of the files. */
  readonly parents: readonly string[];
  /** Whether it merges a branch that is not among `parents`, as one that had the files under other names. */
  readonly hidesParent: boolean;
  /** For each parent, or for a root one, the files that differ. */
  readonly files: readonly ReadonlyMap<string, FileEdits>[];
}

/** A file's name before the commit that renamed it, and the edits that came with the rename. */
export interface RenameEdits {
  readonly from: string;
  readonly edits: readonly LineEdit[];
}

/** A commit of the simplified history, whose lines have not been compared yet. */
export type SimplifiedCommit = Omit<CommitEdits, "files">;

const PATCH = [...PLAIN_DIFF, "--patch", "--text", "--no-renames", "--irreversible-delete", "--full-index"];
const DIFF_TREE = ["diff-tree", "--stdin", "-r", "--always", "--format=%x01"];
const WITH_WILDCARDS = { GIT_LITERAL_PATHSPECS: "0" };
/** Otherwise glibc returns each comparison's memory to the system, and the next one has to fault it in again. */
const KEEP_HEAP = { MALLOC_TOP_PAD_: String(16 * 1024 * 1024) };

/** Git quotes any other path in a patch. */
export function isPlainPath(path: string): boolean {
  return !/[\p{Cc}"\\\u2028\u2029\uFFFD]/u.test(path);
}

/** Files and directories, without the files that have one of the `skipped` extensions. */
export interface PathFilter {
  readonly paths: readonly string[];
  readonly skipped: readonly string[];
}

/** The commits that changed the files, with children first. Like any `git log`, it skips branches that left no trace. */
export async function listSimplifiedCommits(
  repo: Repository,
  tip: string,
  filter: PathFilter,
): Promise<SimplifiedCommit[]> {
  const commits = await listWithParents(repo, ["--topo-order", tip, "--", ...pathspecsOf(filter)], {
    env: WITH_WILDCARDS,
  });
  if (commits.length === 0) return [];
  const merges = await listWithParents(repo, ["--no-walk", "--merges", "--stdin"], {
    stdin: toInput(commits.map(([id]) => id)),
  });
  const parentCounts = new Map(merges.map(([commit, ...parents]) => [commit, parents.length]));
  return commits.map(([commit, ...parents]) => ({
    commit,
    parents,
    hidesParent: (parentCounts.get(commit) ?? 0) > parents.length,
  }));
}

/** Compares each commit with its `parents`. Any part of a history can be read by itself. */
export async function readLineEdits(
  repo: Repository,
  commits: readonly SimplifiedCommit[],
  filter: PathFilter,
): Promise<CommitEdits[]> {
  const { merges = [], others = [] } = Object.groupBy(commits, ({ parents }) =>
    parents.length > 1 ? "merges" : "others",
  );
  const pathspecs = pathspecsOf(filter);
  const [ofMerges, ofOthers] = await Promise.all([
    compareMerges(repo, merges, pathspecs),
    compareWithParent(repo, others, pathspecs),
  ]);
  return commits.map((each) => ({ ...each, files: ofMerges.get(each.commit) ?? ofOthers.get(each.commit) ?? [] }));
}

/** For each commit, the files that it renamed, by their new paths. A merge renames none. `detection` are git's options. */
export async function readRenameEdits(
  repo: Repository,
  commits: readonly string[],
  detection: readonly string[],
): Promise<Map<string, Map<string, RenameEdits>>> {
  // The raw lines come first, and name the files without quoting. The patches follow in the same order.
  const options = [...PATCH, "-U0", ...detection, "--diff-filter=R", "--raw", "-z", "--format=%n%x01%H"];
  const renames = await diffEach(repo, commits, options, [], (record): [string, Map<string, RenameEdits>] => {
    const end = record.indexOf("\0\0");
    const pairs = record.slice(0, end + 1).matchAll(/ R\d+\0([^\0]+)\0([^\0]+)\0/g);
    const edits = record.slice(end).split("\ndiff --git ").map(parseEdits);
    return [
      record.slice(0, record.indexOf("\0")),
      new Map(pairs.map(([, from = "", to = ""], index) => [to, { from, edits: edits[index] ?? [] }])),
    ];
  });
  return new Map(renames);
}

function pathspecsOf({ paths, skipped }: PathFilter): string[] {
  // Git is three times quicker with wildcards that exclude than with wildcards that include.
  return [...paths.map((path) => `:(literal)${path}`), ...skipped.map((extension) => `:(exclude)*${extension}`)];
}

function toInput(lines: readonly string[]): string {
  return `${lines.join("\n")}\n`;
}

/** Parses the diff of each line, which names a commit and perhaps the parents to compare it with. */
async function diffEach<T>(
  { git }: Repository,
  lines: readonly string[],
  options: readonly string[],
  pathspecs: readonly string[],
  parse: (record: string) => T,
): Promise<T[]> {
  if (lines.length === 0) return [];
  const input = { stdin: toInput(lines), env: { ...WITH_WILDCARDS, ...KEEP_HEAP } };
  return Array.fromAsync(git.stream([...DIFF_TREE, ...options, "--", ...pathspecs], "\n\x01", input), parse);
}

async function compareWithParent(
  repo: Repository,
  commits: readonly SimplifiedCommit[],
  pathspecs: readonly string[],
): Promise<Map<string, Map<string, FileEdits>[]>> {
  // A commit that is given no parent is compared with its first real one, which has none of the files.
  const options = [...PATCH, "-U0", "--root", "--diff-merges=first-parent"];
  const lines = commits.map(({ commit, parents }) => [commit, ...parents].join(" "));
  const files = await diffEach(repo, lines, options, pathspecs, (record) => [
    new Map(record.split("\ndiff --git a/").slice(1).map(parsePatch)),
  ]);
  return new Map(commits.map(({ commit }, index) => [commit, files[index] ?? []]));
}

function parsePatch(patch: string): [string, FileEdits] {
  const [names = "", second = ""] = patch.split("\n", 2);
  const status = second.startsWith("new file") ? "added" : second.startsWith("deleted file") ? "deleted" : "changed";
  // The first line is "PATH b/PATH". The copy keeps the patch from being held in memory.
  return [structuredClone(names.slice(0, (names.length - " b/".length) / 2)), { status, edits: parseEdits(patch) }];
}

function parseEdits(patch: string): LineEdit[] {
  return [...patch.matchAll(/\n@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? /g)].map(
    ([, removed = "1", line, added = "1"]) => ({
      start: Number(line) + (added === "0" ? 1 : 0),
      added: Number(added),
      removed: Number(removed),
    }),
  );
}

/** A patch against each parent would be huge, so lines are compared only in the files that differ from all parents. */
async function compareMerges(
  repo: Repository,
  merges: readonly SimplifiedCommit[],
  pathspecs: readonly string[],
): Promise<Map<string, Map<string, FileEdits>[]>> {
  const diff = (lines: readonly string[], options: readonly string[]): Promise<string[]> =>
    diffEach(repo, lines, options, pathspecs, (record) => record);
  const [statuses, patches] = await Promise.all([
    diff(
      merges.flatMap(({ commit, parents }) => parents.map((parent) => `${commit} ${parent}`)),
      ["--name-status", "--no-renames"],
    ),
    // With no context, a combined diff leaves lines out of the middle of a hunk.
    diff(
      merges.map(({ commit, parents }) => [commit, ...parents].join(" ")),
      [...PATCH, "-c", "-U1"],
    ),
  ]);
  let next = 0;
  return new Map(
    merges.map(({ commit, parents }, index) => {
      const [, ...combined] = (patches[index] ?? "").split("\ndiff --combined ");
      const byPath = new Map(combined.map((patch) => [patch.slice(0, patch.indexOf("\n")), patch]));
      const files = parents.map((_, column) => {
        const entries = (statuses[next++] ?? "").matchAll(/\n([A-Z])\t([^\n]+)/g);
        return new Map(
          entries.map(([, letter, path = ""]): [string, FileEdits] => {
            const patch = byPath.get(path);
            const status = letter === "A" ? "added" : letter === "D" ? "deleted" : "changed";
            return [path, { status, edits: patch ? parseCombined(patch, column, parents.length) : undefined }];
          }),
        );
      });
      return [commit, files];
    }),
  );
}

/** Each line starts with a column for each parent: `+` if that parent lacks the line, and `-` if the merge does. */
function parseCombined(patch: string, column: number, parents: number): LineEdit[] {
  const edits: LineEdit[] = [];
  let start = 0;
  for (const line of patch.split("\n")) {
    if (line.startsWith("@@@")) start = Number(/ \+(\d+)/.exec(line)?.[1]);
    else if (start > 0 && /^[ +-]/.test(line)) {
      if (line[column] === "+") edits.push({ start, added: 1, removed: 0 });
      if (line[column] === "-") edits.push({ start, added: 0, removed: 1 });
      if (!line.slice(0, parents).includes("-")) start++;
    }
  }
  return edits;
}
