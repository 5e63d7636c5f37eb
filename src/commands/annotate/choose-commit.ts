import { logCommits } from "../../git/commit-log.ts";
import type { Lineage } from "../../lineage/index.ts";
import { PENDING } from "../../notes/catalog.ts";
import type { Region } from "../../notes/format.ts";
import { AnnotatedChange } from "../../notes/match/index.ts";
import type { Versions } from "../../notes/match/versions.ts";
import { type Scope, wholeFile } from "../../source/scope.ts";
import { memoize } from "../../support/lazy.ts";
import { readWorkingState } from "../../upkeep/pending/hold.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

/** A region and the commit that it goes to, which may be {@link PENDING}. */
export interface Recorded {
  readonly region: Region;
  readonly commit: string;
}

/** From this many regions in a file, reading its versions once costs less than tracing each unit. */
const MANY_REGIONS = 20;
const VERSIONS_SEARCHED = 100;

/** For each region, the last commit that changed its code, or pending. `scopes` are the code of the regions. */
export async function chooseCommits(
  { snapshot, lineage }: { readonly snapshot: Snapshot; readonly lineage: Lineage },
  versions: Versions,
  regions: readonly Region[],
  scopes: readonly Scope[],
): Promise<Recorded[]> {
  const tip = snapshot.commit;
  if (!tip) return regions.map((region) => ({ region, commit: PENDING }));
  const byFile = Map.groupBy(regions, ({ file }) => file);
  const logOf = memoize((path: string) =>
    logCommits(versions.workspace.repo, [`--max-count=${VERSIONS_SEARCHED}`, "--topo-order", tip, "--", path]),
  );
  const findLast = async (scope: Scope): Promise<string | undefined> =>
    (await lineage.changes(scope, 1)).at(-1)?.commit.id;
  const findForUnit = async (region: Region, scope: Scope): Promise<string | undefined> => {
    if ((byFile.get(region.file)?.length ?? 0) < MANY_REGIONS) return findLast(scope);
    const change = await AnnotatedChange.ofCommit(versions, tip, [region]);
    return (await change.findCommit(await logOf(region.file), "exact"))?.commit ?? findLast(scope);
  };
  const lastOfFile = new Map<string, Promise<string | undefined>>();

  const choose = async (region: Region, scope: Scope): Promise<Recorded> => {
    const { committed, isCommitted } = await readWorkingState(versions, snapshot, region);
    if (!isCommitted) return { region, commit: PENDING };
    // A range's numbers hold for the last commit that changed any part of its file.
    const whole = scope.kind === "directory" ? scope : wholeFile(scope.file);
    const commit =
      (scope.kind === "units" ? await findForUnit(region, scope) : undefined) ??
      (await lastOfFile.getOrInsertComputed(scope.path, () => findLast(whole)));
    const lines = scope.kind === "lines" && committed?.lines;
    return { region: lines ? { ...region, lines: { ...lines } } : region, commit: commit ?? tip };
  };
  const recorded: Recorded[] = [];
  for (const [index, region] of regions.entries()) recorded.push(await choose(region, scopes[index] as Scope));
  return recorded;
}
