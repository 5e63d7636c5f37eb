import { type Commit, readCommits } from "../git/commits.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { commitsMatching } from "./ancestry.ts";

const PHRASE = "This reverts commit";

/** The ids, maybe abbreviated, of the commits that this one says it reverts. */
export function revertedBy({ subject, body }: Pick<Commit, "subject" | "body">): string[] {
  return [...`${subject}\n${body}`.matchAll(/This reverts commit\s+([0-9a-f]{7,64})\b/g)].flatMap(
    (match) => match[1] ?? [],
  );
}

/** Tells whether a commit stands reverted at `tip`. Reverting the revert restores it. */
export async function revertsAt(workspace: Workspace, tip: string): Promise<(commit: string) => boolean> {
  const reverts = await commitsMatching(workspace, tip, ["--fixed-strings", `--grep=${PHRASE}`]);
  const claims = await workspace.cache.remember(`reverts ${Bun.hash(reverts.join())}`, async () => {
    const commits = await readCommits(workspace.repo, reverts);
    return [...commits.values()].flatMap((commit) => revertedBy(commit).map((target) => ({ target, by: commit.id })));
  });
  const byPrefix = Map.groupBy(claims, ({ target }) => target.slice(0, 7));
  const isReverted = (commit: string): boolean =>
    (byPrefix.get(commit.slice(0, 7)) ?? []).some(
      ({ target, by }) => commit.startsWith(target) && by !== commit && !isReverted(by),
    );
  return isReverted;
}
