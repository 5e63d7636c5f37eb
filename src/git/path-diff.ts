import { inputError } from "../support/errors.ts";
import type { Repository } from "./repository.ts";

/** The paths of a regular file on the two sides of a diff. They differ after a rename. */
export interface PathChange {
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** What a tree is compared with. */
export type DiffEnd = "worktree" | "staged" | { readonly commit: string };

const RAW = ["--raw", "-z", "--find-renames", "--ignore-submodules=all"];

/** In the working tree that includes untracked files, and may include some that were only touched. */
export async function changedPaths({ git }: Repository, tree: string, end: DiffEnd): Promise<PathChange[]> {
  const args =
    typeof end === "string"
      ? ["diff-index", ...RAW, ...(end === "staged" ? ["--cached"] : []), tree, "--"]
      : ["diff-tree", "-r", ...RAW, tree, end.commit, "--"];
  const [fields, untracked] = await Promise.all([
    git.list(args, "\0"),
    end === "worktree" ? git.list(["ls-files", "-z", "--others", "--exclude-standard"], "\0") : [],
  ]);
  const unclaimed = new Set(untracked);
  const changes: PathChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, newMode, , , status] = (fields[at++] ?? "").slice(1).split(" ");
    const from = fields[at++] ?? "";
    const to = status?.startsWith("R") ? (fields[at++] ?? "") : from;
    if (status === "U") {
      throw inputError("unmerged", `${from} has a conflict, so it is not staged`, "Resolve it and `git add` it.");
    }
    // After `git rm --cached` a file is both deleted and untracked.
    const isThere = unclaimed.delete(to) || newMode?.startsWith("100");
    changes.push({ before: oldMode?.startsWith("100") ? from : undefined, after: isThere ? to : undefined });
  }
  return [...changes, ...[...unclaimed].map((after) => ({ before: undefined, after }))];
}
