import type { Workspace } from "../../workspace/workspace.ts";
import { findRevertsAndTrailers } from "./messages.ts";

/** Tells whether a commit stands reverted at `tip`. Reverting the revert restores it. */
export async function revertsAt(workspace: Workspace, tip: string): Promise<(commit: string) => boolean> {
  const claims = (await findRevertsAndTrailers(workspace, tip)).reverts;
  const byPrefix = Map.groupBy(claims, ({ target }) => target.slice(0, 7));
  const isReverted = (commit: string): boolean =>
    (byPrefix.get(commit.slice(0, 7)) ?? []).some(
      ({ target, by }) => commit.startsWith(target) && by !== commit && !isReverted(by),
    );
  return isReverted;
}
