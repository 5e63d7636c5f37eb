import type { Repository } from "./repository.ts";

/** Lines, counted from 1, that one commit wrote last. */
export type BlameRun = readonly [commit: string, start: number, count: number];

/** Undefined if git cannot read the file's history, as in a partial clone. */
export async function blameFile(repo: Repository, commit: string, path: string): Promise<BlameRun[] | undefined> {
  // A personal blame.ignoreRevsFile would change the answer, or fail where that file is missing.
  const args = ["blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", commit, "--", path];
  const { status, stdout } = await repo.git.attempt(args);
  if (status !== 0) return undefined;
  const runs = stdout.matchAll(/^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$/gm);
  return [...runs].map(([, id = "", start, count]) => [id, Number(start), Number(count)]);
}
