import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { readIfPresent } from "../../support/files.ts";
import { SCRIPT } from "../hook-block.ts";
import type { Rewrite } from "./carry.ts";

/**
 * Recent rewrites that carried no note, or only a part. A reviewer may still annotate the old commit, and only this
 * clone knows its successor. Without an entry, such a note is left to `repair`.
 */

const MAX_BYTES = 512 * 1024;

function pathOf(repo: Repository): string {
  return join(repo.commonDir, dirname(SCRIPT), "unclaimed");
}

export function rememberUnclaimed(repo: Repository, rewrites: readonly Rewrite[]): void {
  const path = pathOf(repo);
  if (rewrites.length === 0 || !existsSync(dirname(path))) return;
  appendFileSync(path, rewrites.map(({ from, to, operation }) => `${from} ${to} ${operation}\n`).join(""));
  if (statSync(path).size <= MAX_BYTES) return;
  const text = readFileSync(path, "utf8");
  writeFileSync(path, text.slice(text.indexOf("\n", text.length - MAX_BYTES / 2) + 1));
}

/** The rewrites of these commits, and of their successors. */
export function unclaimedFrom(repo: Repository, commits: readonly string[]): Rewrite[] {
  const text = readIfPresent(pathOf(repo));
  const rewrites = [...text.matchAll(/^(\w{40,}) (\w{40,}) (amend|squash)$/gm)].map(
    ([, from, to, operation]) => ({ from, to, operation }) as Rewrite,
  );
  const bySource = Map.groupBy(rewrites, ({ from }) => from);
  const reached = new Set(commits);
  for (const commit of reached) for (const { to } of bySource.get(commit) ?? []) reached.add(to);
  return rewrites.filter(({ from }) => reached.has(from));
}
