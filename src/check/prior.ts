import { type Commit, readCommits } from "../git/commits.ts";
import { isAncestor } from "../lineage/commits/ancestry.ts";
import { classifyMessage } from "../lineage/commits/kind.ts";
import type { UnitDiff } from "../lineage/units/diff.ts";
import { type TracedChange, traceUnit } from "../lineage/units/trace.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const PRIOR_KINDS = ["revert", "fix"] as const;

/** An earlier commit that reverted or fixed a unit. */
export interface Prior {
  readonly kind: (typeof PRIOR_KINDS)[number];
  readonly commit: Commit;
  /** Whether the diff brings back the exact code that this commit removed. */
  readonly repeated: boolean;
}

/** Newest first, from the history up to `base`. */
export async function findPriors(workspace: Workspace, base: string, { before, after }: UnitDiff): Promise<Prior[]> {
  if (!before) return [];
  const trace = await traceUnit(workspace, { commit: base, file: before.file.path, unit: before.unit });
  const steps = trace.filter(({ changes }) =>
    changes.some((kind) => ["introduced", "body", "signature"].includes(kind)),
  );
  const ids = steps.map(({ commit }) => commit);
  const commits = await readCommits(workspace.repo, ids);
  const priors: Prior[] = [];
  for (const [index, step] of steps.entries()) {
    const commit = commits.get(step.commit);
    if (!commit) continue;
    const kind = classifyMessage(commit);
    const isRevert = kind === "revert" || (await restoresOlderCode(workspace, step, steps.slice(0, index)));
    if (!isRevert && kind !== "fix") continue;
    const repeated = after !== undefined && steps[index - 1]?.fingerprint === after.unit.fingerprint;
    priors.unshift({ kind: isRevert ? "revert" : "fix", commit, repeated });
  }
  return priors;
}

/** The same change made on two branches also repeats a fingerprint, but neither commit descends from the other. */
async function restoresOlderCode(
  workspace: Workspace,
  step: TracedChange,
  earlier: readonly TracedChange[],
): Promise<boolean> {
  const same = earlier.findLast(({ fingerprint }) => fingerprint === step.fingerprint);
  return same !== undefined && same !== earlier.at(-1) && isAncestor(workspace, same.commit, step.commit);
}
