import type { GitOptions } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A commit and the paths in which it differs from all of its parents. */
export interface LoggedCommit {
  readonly commit: string;
  readonly parents: readonly string[];
  readonly files: readonly string[];
}

const LOG = ["log", "-z", "--format=%x01%H %P", "--name-only", "--no-renames", "-c", "--ignore-submodules=none"];

/** `selection` is the revisions, options and paths of a `git log`. */
export async function logCommits(
  repo: Repository,
  selection: readonly string[],
  options?: GitOptions,
): Promise<LoggedCommit[]> {
  const records = (await repo.git.text([...LOG, ...selection], options)).split("\x01").slice(1);
  const commits = records.map((record) => {
    const [header = "", ...files] = record.replace("\0\n", "\0").split("\0").filter(Boolean);
    const [commit = "", ...parents] = header.trim().split(" ");
    return { commit, parents, files };
  });
  // The oldest commits of a shallow clone only seem to add every file.
  return commits.filter(({ parents }) => parents.length > 0 || !repo.shallow);
}
