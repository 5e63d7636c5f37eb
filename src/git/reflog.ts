import type { Repository } from "./repository.ts";

interface ReflogEntry {
  /** The ref's value afterwards. */
  readonly commit: string;
  /** Such as `commit: Fix it` or `reset: moving to HEAD~2`. */
  readonly action: string;
}

/** The newest entries first, and none if the ref has no log. */
export async function readReflog(repo: Repository, count: number, ref = "HEAD"): Promise<ReflogEntry[]> {
  const log = await repo.git.line(["log", "--walk-reflogs", `--max-count=${count}`, "--format=%H %gs", ref, "--"]);
  return [...(log ?? "").matchAll(/^(\w+) (.*)$/gm)].map(([, commit = "", action = ""]) => ({ commit, action }));
}
