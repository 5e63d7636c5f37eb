import type { GitOptions } from "./git.ts";
import type { Repository } from "./repository.ts";
import { type PathChange, parseRawChange } from "./tree-diff.ts";

/** A commit, and then its parents. */
export type Parentage = readonly [commit: string, ...parents: string[]];

/** The commits that `revisions` select, each before its parents. */
export function listParentage(repo: Repository, revisions: readonly string[]): Promise<Parentage[]> {
  return listWithParents(repo, ["--topo-order", ...revisions, "--"]);
}

/** `args` are those of a `git rev-list`. */
export async function listWithParents(
  { git }: Repository,
  args: readonly string[],
  options?: GitOptions,
): Promise<Parentage[]> {
  const lines = await git.list(["rev-list", "--parents", ...args], "\n", options);
  return lines.map((line) => line.split(" ") as [string, ...string[]]);
}

const DIFF = ["diff-tree", "--stdin", "-r", "--root", "--raw", "-z", "--no-renames", "--ignore-submodules=dirty"];

/** A change with the mode that it left, which is all zeros for a deletion. */
export interface ModedChange extends PathChange {
  readonly mode: string;
}

/** How each commit differs from its first parent at the `paths`, or anywhere. A commit that does not is left out. */
export async function* diffFirstParents(
  { git }: Repository,
  commits: readonly Parentage[],
  paths: readonly string[] = [],
): AsyncGenerator<{ commit: string; changes: ModedChange[] }> {
  const stdin = commits.map((ids) => `${ids.slice(0, 2).join(" ")}\n`).join("");
  let current: { commit: string; changes: ModedChange[] } | undefined;
  let header: string | undefined;
  for await (const field of git.stream([...DIFF, "--", ...paths], "\0", { stdin })) {
    if (header) {
      current?.changes.push({ ...parseRawChange(header, field, field), mode: header.slice(8, 14) });
      header = undefined;
    } else if (field.startsWith(":")) header = field;
    else {
      if (current) yield current;
      current = { commit: field, changes: [] };
    }
  }
  if (current) yield current;
}
