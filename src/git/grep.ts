import { inBatches } from "../support/streams.ts";
import { type Git, gitFailure } from "./git.ts";

/** Which version of the files is searched. The work tree includes the untracked files that are not ignored. */
export interface Version {
  readonly kind: "worktree" | "index" | "commit";
  readonly commit: string | undefined;
}

export interface GrepQuery {
  /** Valid both as a POSIX extended and as a Perl regular expression, so it has no `\b`, `\w` or `(?:`. */
  readonly pattern: string;
  readonly flags: readonly string[];
}

export interface GrepLine {
  readonly line: number;
  readonly text: string;
}

export interface GrepResult {
  /** The matching lines of each text file, with any context lines that the flags ask for. With `-l`, no lines. */
  readonly files: Map<string, GrepLine[]>;
  /** False if git could not read some file, as in a partial clone. */
  readonly isComplete: boolean;
}

const PATHS_PER_CALL = 500;
const LIST_TRACKED_IGNORED = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
const PLAIN_OUTPUT = ["-I", "-n", "-z", "--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules"];
const NAME = /([^\0]+)\0/gy;
const LINE = /(?:--\n)?([^\0]+)\0(\d+)\0([^\n]*)\n/gy;

export async function grep(
  git: Git,
  version: Version,
  { pattern, flags }: GrepQuery,
  paths: readonly string[] = ["."],
): Promise<GrepResult> {
  const result = { files: new Map<string, GrepLine[]>(), isComplete: true };
  const { kind, commit } = version;
  const where = kind === "commit" ? commit : kind === "index" ? "--cached" : "--untracked";
  if (where === undefined) return result;
  const prefixLength = kind === "commit" ? where.length + 1 : 0;
  const search = async (source: readonly string[], batch: readonly string[]): Promise<void> => {
    const args = [...PLAIN_OUTPUT, ...flags, ...source, "--", ...batch];
    // Perl expressions are several times faster, but git can be built without them.
    // With `-w` alone, git would also try the pattern at every letter within a word.
    let output = await git.attempt(["grep", "-P", "-e", flags.includes("-w") ? asWord(pattern) : pattern, ...args]);
    if (output.status > 1) output = await git.attempt(["grep", "-E", "-e", pattern, ...args]);
    const isUnreadable = /unable to read|could not fetch/.test(output.stderr);
    if (output.status > 1 && !isUnreadable) throw gitFailure(["grep"], output.stderr);
    if (isUnreadable) result.isComplete = false;
    for (const [, name = "", line, text = ""] of output.stdout.matchAll(flags.includes("-l") ? NAME : LINE)) {
      const lines = result.files.getOrInsert(name.slice(prefixLength), []);
      if (line) lines.push({ line: Number(line), text });
    }
  };
  for await (const batch of inBatches(paths, PATHS_PER_CALL)) {
    // `--untracked` skips a tracked file that is also ignored.
    const [ignored] = await Promise.all([
      kind === "worktree" ? git.list([...LIST_TRACKED_IGNORED, "--", ...batch], "\0") : [],
      search([where], batch),
    ]);
    const missed = ignored.filter((path) => !result.files.has(path));
    for await (const more of inBatches(missed, PATHS_PER_CALL)) await search([], more);
  }
  return result;
}

function asWord(pattern: string): string {
  return String.raw`(?<!\w)(?:${pattern})(?!\w)`;
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
