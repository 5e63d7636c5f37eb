/** Asks git about the work tree, whose files differ from the stored ones wherever a filter or a conversion applies. */

import type { Repository } from "./repository.ts";
import { withScratchIndex } from "./scratch-index.ts";

/** The id that `git add` would stage for each file, link or submodule that it accepts. No object is written. */
export async function hashWorkTreePaths(repo: Repository, paths: readonly string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  return withScratchIndex(repo, { added: [] }, async (options) => {
    const args = ["update-index", "--add", "--replace", "--info-only", "--no-split-index", "-z", "--stdin"];
    const add = async (group: readonly string[]): Promise<boolean> =>
      (await repo.git.attempt(args, { ...options, stdin: `${group.join("\0")}\0` })).status === 0;
    // One path that git refuses fails them all.
    if (!(await add(paths))) for (const path of paths) await add([path]);
    const entries = await repo.git.list(["ls-files", "--stage", "-z"], "\0", options);
    return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(" ")[1] ?? ""]));
  });
}

/** Those of the paths whose text a checkout changes, other than in its line ends. */
export async function findFilteredPaths({ git }: Repository, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const args = ["check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding"];
  const output = await git.text(args, { stdin: `${paths.join("\0")}\0` });
  const records = [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return new Set(records.flatMap(([, path = "", value]) => (value === "unspecified" || value === "unset" ? [] : path)));
}

/** A blob as a checkout would write it at `path`. Undefined if its filter fails. */
export async function readFilteredBlob(
  { git }: Repository,
  blob: string,
  path: string,
): Promise<Uint8Array | undefined> {
  // Git LFS would otherwise download what this clone lacks.
  const child = git.spawn(["cat-file", "--filters", `--path=${path}`, blob], { env: { GIT_LFS_SKIP_SMUDGE: "1" } });
  await child.stdin.end();
  const [output, , status] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  return status === 0 ? output : undefined;
}
