import type { Repository } from "./repository.ts";

export interface CommitFiles {
  readonly commit: string;
  readonly files: string[];
  /** Those of the files that the commit created, or renamed to that path. */
  readonly added: string[];
}

const LOG = ["log", "-z", "--format=%x01%H", "--name-status", "--no-merges", "--no-renames", "--no-notes"];
/** Git compares every changed path with every pathspec, so past this many it is quicker to give none. */
const MAX_PATHSPECS = 200;

/**
 * The commits that changed one of the paths, newest first, with `options` for `git log`. With very many paths, other
 * commits and files are listed too. Git is stopped when the reader stops.
 */
export async function* logChangedFiles(
  { git }: Repository,
  tip: string,
  paths: readonly string[],
  options: readonly string[],
): AsyncGenerator<CommitFiles> {
  const args = [...LOG, ...options, tip, "--", ...(paths.length > MAX_PATHSPECS ? [] : paths)];
  for await (const record of git.stream(args, "\x01")) {
    const changes = [...record.matchAll(/\0\n?([A-Z])\0([^\0]+)/g)];
    if (changes.length === 0) continue;
    yield {
      commit: record.slice(0, record.indexOf("\0")),
      files: changes.map(([, , path = ""]) => path),
      added: changes.flatMap(([, status, path = ""]) => (status === "A" ? path : [])),
    };
  }
}
