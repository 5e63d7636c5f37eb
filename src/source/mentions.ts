/** Searches the text of a snapshot with `git grep`, which needs no index of ours and no parsing. */

import { gitFailure } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { mayBeSource } from "../languages/index.ts";
import { inBatches } from "../support/streams.ts";
import { type Snapshot, treeName } from "../workspace/snapshot.ts";

export interface TextSearch {
  /** A line must hold one of these. */
  readonly texts: readonly string[];
  /** `word` is a whole word, `part` any part of a line, and `anyCase` a part in upper or lower case. */
  readonly match: "word" | "part" | "anyCase";
  readonly directory: string;
}

/** The spelled-out defaults keep personal settings from changing the output. */
const GREP = ["grep", "-z", "-I", "-F", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules"];
const MATCH_FLAGS = { word: ["-w"], part: [], anyCase: ["-i"] };
const NOTHING_FOUND = 1;
/** Keeps a command line short enough for every system. */
const PATHS_AT_ONCE = 200;

/** The matching lines of each file that may be source. */
export async function findMentions(
  repo: Repository,
  snapshot: Snapshot,
  { texts, match, directory }: TextSearch,
): Promise<Map<string, string[]>> {
  const tree = snapshot.kind === "commit" ? treeName(repo, snapshot.commit) : undefined;
  const mentions = new Map<string, string[]>();
  const grep = async (where: readonly string[]): Promise<void> => {
    const args = [...GREP, ...MATCH_FLAGS[match], ...texts.flatMap((text) => ["-e", text]), ...where];
    const { status, stdout, stderr } = await repo.git.attempt(args);
    if (status !== 0 && status !== NOTHING_FOUND) throw gitFailure(args, stderr);
    for (const [, name = "", line = ""] of stdout.matchAll(/([^\0]+)\0([^\n]*)\n/g)) {
      mentions.getOrInsert(tree ? name.slice(tree.length + 1) : name, []).push(line);
    }
  };
  // `--untracked` alone would skip a tracked file that is also ignored.
  const grepUntracked = async (): Promise<void> => {
    const paths = await repo.git.list(["ls-files", "-z", "--others", "--exclude-standard", "--", directory], "\0");
    for await (const batch of inBatches(paths.filter(mayBeSource), PATHS_AT_ONCE))
      await grep(["--untracked", "--", ...batch]);
  };
  if (snapshot.kind === "worktree") await Promise.all([grep(["--", directory]), grepUntracked()]);
  else await grep([tree ?? "--cached", "--", directory]);
  return new Map([...mentions].filter(([path]) => mayBeSource(path)));
}
