import type { Repository } from "./repository.ts";

export interface CommitFiles {
  readonly commit: string;
  readonly files: string[];
  /** Those of the files that the commit created, or renamed to that path. */
  readonly added: string[];
}

interface FileChange {
  readonly commit: string;
  /** The committer's, in seconds. */
  readonly time: number;
  readonly path: string;
  readonly isAdded: boolean;
}

const LOG = ["log", "-z", "--format=%x01%H %ct", "--name-status", "--no-merges", "--no-renames", "--no-notes"];
/** Git compares every changed path with every pathspec, so past this many it is quicker to give none. */
const MAX_PATHSPECS = 200;

/**
 * The commits that changed one of the paths, newest first, with `options` for `git log`. With very many paths, other
 * commits and files are listed too. Git is stopped when the reader stops.
 */
export async function* logChangedFiles(
  repo: Repository,
  tip: string,
  paths: readonly string[],
  options: readonly string[],
): AsyncGenerator<CommitFiles> {
  let last: CommitFiles | undefined;
  for await (const { commit, path, isAdded } of logFileChanges(repo, tip, paths, options)) {
    if (last && last.commit !== commit) yield last;
    if (last?.commit !== commit) last = { commit, files: [], added: [] };
    last.files.push(path);
    if (isAdded) last.added.push(path);
  }
  if (last) yield last;
}

/** The same file by file. A commit is known to be whole only when the next one comes, but a file is known at once. */
export async function* logFileChanges(
  { git }: Repository,
  tip: string,
  paths: readonly string[],
  options: readonly string[] = [],
): AsyncGenerator<FileChange> {
  const args = [...LOG, ...options, tip, "--", ...(paths.length > MAX_PATHSPECS ? [] : paths)];
  let [commit, time, status] = ["", "", ""];
  for await (const field of git.stream(args, "\0")) {
    if (status) {
      yield { commit, time: Number(time), path: field, isAdded: status === "A" };
      status = "";
    } else if (field.includes("\x01")) [commit = "", time = ""] = field.slice(field.indexOf("\x01") + 1).split(" ");
    else status = field.trim();
  }
}
