import { readCommit } from "../../git/commits.ts";
import { type CommitPair, hashPatches, type PatchIds } from "../../git/patch-ids.ts";
import { UltragitError } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const patchIdsKey = defineFact<[commit: string, base: string], PatchIds>("patch ids");

export async function cachedPatchIds(
  { repo, cache }: Workspace,
  pairs: readonly CommitPair[],
): Promise<(PatchIds | undefined)[]> {
  const known = new Map(pairs.map((pair) => [pair, cache.get(patchIdsKey(pair.commit, pair.base))]));
  const unknown = pairs.filter((pair) => !known.get(pair));
  const computed = await hashPatches(repo, unknown).catch(ignoreMissing);
  for (const [index, pair] of unknown.entries()) {
    const ids = computed[index];
    known.set(pair, ids);
    if (ids) cache.set(patchIdsKey(pair.commit, pair.base), ids);
  }
  return pairs.map((pair) => known.get(pair));
}

/** A partial clone may lack the files that a diff needs. That gives less evidence, and is not an error. */
function ignoreMissing(error: unknown): never[] {
  if (!(error instanceof UltragitError) || !/promisor|lazy fetch|unable to read/.test(error.message)) throw error;
  debug(error.message);
  return [];
}

/** The patch of each commit against its first parent. Undefined where this clone cannot make it. */
export async function readOwnPatches(workspace: Workspace, ids: readonly string[]): Promise<(PatchIds | undefined)[]> {
  const { repo } = workspace;
  const pairs = await Promise.all(
    ids.map(async (commit) => {
      const parents = (await readCommit(repo, commit))?.parents;
      const [base = ""] = parents ?? [];
      return parents && (base === "" || (await repo.objects.idOf(base))) ? { commit, base } : undefined;
    }),
  );
  const known = pairs.filter((pair) => pair !== undefined);
  const patches = await cachedPatchIds(workspace, known);
  const byPair = new Map(known.map((pair, index) => [pair, patches[index]]));
  return pairs.map((pair) => pair && byPair.get(pair));
}
