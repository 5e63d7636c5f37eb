import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readReflog } from "../../git/reflog.ts";
import { listGitDirs, readHead } from "../../git/repository.ts";
import { readIfPresent } from "../../support/files.ts";
import { shortCommit } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Placement } from "./match.ts";

/** How many commits after a reset may be taking the place of those that it undid. */
const COMMITS_AFTER_RESET = 10;
const REFLOG_ENTRIES = 30;

/**
 * A reset, or an amend that takes code out, and then new commits are a rewrite for which git runs no hook. The reflog has
 * what was undone, and the code may have gone to another worktree since.
 *
 * The hook script starts us after every commit until each worktree's mark holds its ORIG_HEAD and nothing else. While
 * notes are left behind, the mark also names their commits, and counts how many more commits to look at.
 */
export async function planAfterReset(workspace: Workspace): Promise<Placement[]> {
  const { repo } = workspace;
  const head = await readHead(repo);
  const placements: Placement[] = [];
  for (const gitDir of head ? listGitDirs(repo) : []) {
    const prefix =
      gitDir === repo.gitDir ? "" : gitDir === repo.commonDir ? "main-worktree/" : `worktrees/${basename(gitDir)}/`;
    const entries = await readReflog(repo, REFLOG_ENTRIES, `${prefix}HEAD`);
    const undone = entries.flatMap(({ commit, action }, index) => {
      const before = entries[index + 1]?.commit;
      return before && before !== commit && /^(reset|commit \(amend\))/.test(action) ? [before] : [];
    });
    const plan =
      head && undone.length > 0
        ? await (await import("./repair.ts")).planResetRepair(workspace, undone, head, COMMITS_AFTER_RESET)
        : undefined;
    placements.push(...(plan?.placements ?? []));

    const mark = join(gitDir, "ultragit-orig-head");
    const origin = (await repo.objects.idOf(`${prefix}ORIG_HEAD`)) ?? "";
    const [, waitedFor, count] = readIfPresent(mark).trimEnd().split(" ");
    const unplaced = plan?.unplaced.map(({ note }) => shortCommit(note.commit)).join();
    const left = waitedFor === unplaced ? Number(count) - 1 : COMMITS_AFTER_RESET;
    writeFileSync(mark, unplaced && left > 0 ? `${origin} ${unplaced} ${left}\n` : `${origin}\n`);
  }
  return placements;
}
