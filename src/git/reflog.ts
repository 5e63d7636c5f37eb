import { contentId } from "../support/json.ts";
import type { Repository } from "./repository.ts";

export interface ReflogEntry {
  /** The ref's value afterwards. */
  readonly commit: string;
  readonly seconds: number;
  /** Such as `commit: Fix it` or `reset: moving to HEAD~2`. */
  readonly action: string;
}

/** Entries have no ids, and may repeat within a second, so a mark is a hash of several. */
const ENTRIES_IN_MARK = 10;

/** The newest entries first, and none if the ref has no log. */
export async function readReflog(repo: Repository, count: number, ref = "HEAD"): Promise<ReflogEntry[]> {
  const format = ["--date=unix", "--format=%H %gd %gs"];
  const log = await repo.git.line(["log", "--walk-reflogs", `--max-count=${count}`, ...format, ref, "--"]);
  const lines = [...(log ?? "").matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm)];
  return lines.map(([, commit = "", seconds, action = ""]) => ({ commit, seconds: Number(seconds), action }));
}

/** Names the point at which a reflog ends now. */
export function markReflog(entries: readonly ReflogEntry[]): string {
  return contentId(entries.slice(0, ENTRIES_IN_MARK), 12);
}

/** Undefined if the mark is not among these entries. */
export function entriesSinceMark(entries: readonly ReflogEntry[], mark: string): ReflogEntry[] | undefined {
  for (let count = 0; count <= entries.length; count++) {
    if (markReflog(entries.slice(count)) === mark) return entries.slice(0, count);
  }
  return undefined;
}
