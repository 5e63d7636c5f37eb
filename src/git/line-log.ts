/** Which lines each commit changed, for many files at once. */

import { readCommits } from "./commits.ts";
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

const PATCH = [...PLAIN_DIFF, "--patch", "--text", "--no-renames", "--irreversible-delete"];
const LOG = ["log", "--topo-order", "--parents", "--format=%x01%H %P", "--no-notes", "--diff-merges=off", "-U0"];
const DIFF_TREE = ["diff-tree", "--stdin", "-r", "--always", "--format=%x01"];
const WITH_WILDCARDS = { GIT_LITERAL_PATHSPECS: "0" };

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
export async function logLineEdits(repo: Repository, tip: string, filter: PathFilter): Promise<CommitEdits[]> {
  // Git is three times quicker with wildcards that exclude than with wildcards that include.
  const pathspecs = [
    ...filter.paths.map((path) => `:(literal)${path}`),
    ...filter.skipped.map((extension) => `:(exclude)*${extension}`),
  ];
  const commits: Omit<CommitEdits, "hidesParent">[] = [];
  for await (const record of repo.git.stream([...LOG, ...PATCH, tip, "--", ...pathspecs], "\n\x01", {
    env: WITH_WILDCARDS,
  })) {
    const [header = "", ...patches] = record.split("\ndiff --git a/");
    const [commit = "", ...parents] = header.match(/[0-9a-f]+/g) ?? [];
    commits.push({ commit, parents, files: [new Map(patches.map(parsePatch))] });
  }
  const merges = commits.filter(({ parents }) => parents.length > 1);
  const [compared, stored] = await Promise.all([
    compareMerges(repo, merges, pathspecs),
    readCommits(
      repo,
      commits.map(({ commit }) => commit),
    ),
  ]);
  return commits.map(({ commit, parents, files }) => ({
    commit,
    parents,
    hidesParent: (stored.get(commit)?.parents.length ?? 0) > Math.max(parents.length, 1),
    files: compared.get(commit) ?? files,
  }));
}

export async function diffBlobs({ git }: Repository, older: string, newer: string): Promise<LineEdit[]> {
  return older === newer ? [] : parseEdits(await git.text(["diff", ...PATCH, "-U0", older, newer]));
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
  { git }: Repository,
  merges: readonly Pick<CommitEdits, "commit" | "parents">[],
  pathspecs: readonly string[],
): Promise<Map<string, Map<string, FileEdits>[]>> {
  if (merges.length === 0) return new Map();
  const diff = async (lines: readonly string[], options: readonly string[]): Promise<string[]> => {
    const input = { stdin: `${lines.join("\n")}\n`, env: WITH_WILDCARDS };
    return Array.fromAsync(git.stream([...DIFF_TREE, ...options, "--", ...pathspecs], "\n\x01", input));
  };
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
