import { PLAIN_DIFF } from "./git.ts";
import type { Repository } from "./repository.ts";

/** What a commit did to the lines of one file. */
export interface FilePatch {
  /** Its path before and after the commit. Empty on the side where it does not exist. */
  readonly oldPath: string;
  readonly path: string;
  /** One text for each hunk. */
  readonly removed: readonly string[];
  readonly added: readonly string[];
  /** Each hunk as git prints it, from the line numbers in its header on. */
  readonly hunks: readonly string[];
}

interface PatchOptions {
  /** All files, unless given. */
  readonly paths?: readonly string[];
  /** The number of unchanged lines around each change. */
  readonly context?: number;
}

const DIFF_TREE = ["diff-tree", "--stdin", "--always", "--format=%x00%H", "-r", "-p", "--find-renames"];

/** The patches of many commits from one process, in their order. Merges and root commits have none. */
export async function* patchesOf(
  repo: Repository,
  commits: readonly string[],
  { paths = [], context = 0 }: PatchOptions = {},
): AsyncGenerator<{ commit: string; files: FilePatch[] }> {
  if (commits.length === 0) return;
  const stdin = `${commits.join("\n")}\n`;
  const args = [...DIFF_TREE, `-U${context}`, ...PLAIN_DIFF, "--", ...paths];
  for await (const record of repo.git.stream(args, "\0", { stdin })) {
    const [header = "", ...files] = record.split("\ndiff --git ");
    const commit = /^[0-9a-f]{40,64}(?=\n|$)/.exec(header)?.[0];
    if (commit) yield { commit, files: files.map(parsePatch) };
  }
}

function parsePatch(patch: string): FilePatch {
  const [header = "", ...hunks] = patch.split("\n@@ ");
  const linesOf = (sign: string): string[] =>
    hunks.map((hunk) =>
      hunk
        .split("\n")
        .flatMap((line, index) => (index > 0 && line.startsWith(sign) ? line.slice(1) : []))
        .join("\n"),
    );
  // Git quotes a path that holds a quote or a backslash, and puts a tab after one that holds a space.
  const findPath = (line: RegExp): string => {
    const [, quote, path = ""] = line.exec(header) ?? [];
    return quote ? path.replace(/\\(["\\])/g, "$1") : path;
  };
  return {
    oldPath: findPath(/^--- ("?)a\/(.*?)\1\t?$/m) || findPath(/^rename from ("?)(.*)\1$/m),
    path: findPath(/^\+\+\+ ("?)b\/(.*?)\1\t?$/m) || findPath(/^rename to ("?)(.*)\1$/m),
    removed: linesOf("-"),
    added: linesOf("+"),
    hunks,
  };
}
