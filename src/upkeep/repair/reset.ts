import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readReflog } from "../../git/reflog.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Placement } from "./match.ts";

/** How many commits after a reset may be taking the place of those that it undid. */
const COMMITS_AFTER_RESET = 10;

/** `git reset` and new commits are a rewrite for which git runs no hook. The reflog has what was undone. */
export async function planAfterReset(workspace: Workspace): Promise<readonly Placement[]> {
  const { repo } = workspace;
  // The hook script starts us after every commit until this file holds ORIG_HEAD.
  const mark = join(repo.gitDir, "ultragit-orig-head");
  const origin = (await repo.objects.idOf("ORIG_HEAD")) ?? "";
  if ((existsSync(mark) ? readFileSync(mark, "utf8").trim() : "") === origin) return [];

  const entries = await readReflog(repo, COMMITS_AFTER_RESET * 2);
  const made = entries.findIndex(({ action }) => !action.startsWith("commit"));
  const head = entries[0]?.commit;
  const undone = entries.slice(made).find(({ action }) => !action.startsWith("reset"))?.commit;
  const followsReset = made <= COMMITS_AFTER_RESET && entries[made]?.action.startsWith("reset");
  const plan =
    followsReset && head && undone && undone !== entries[made]?.commit
      ? await (await import("./repair.ts")).planResetRepair(workspace, undone, head, made)
      : undefined;
  if (!plan?.unplaced.length) writeFileSync(mark, `${origin}\n`);
  return plan?.placements ?? [];
}
