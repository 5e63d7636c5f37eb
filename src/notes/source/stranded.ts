import { loadAncestry } from "../../lineage/commits/ancestry.ts";
import { type Scope, unitsIn } from "../../source/scope.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { unique } from "../../support/collections.ts";
import { contentId } from "../../support/json.ts";
import { memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import { anchorMatches } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Mention } from "../catalog.ts";
import type { Note } from "../format.ts";
import { findOrphans, isSuperseded, onSomeBranch } from "./orphans.ts";

/** An orphan's commit, and the code that its regions describe. */
type Stranded = [commit: string, places: { file: string; fingerprint: string }[]];

const STRANDED = defineFact<[tip: string, notes: string | undefined, commits: string], Stranded[]>("stranded notes");

/** The commits of those `mentions`, all outside the snapshot's history, whose notes the scope is missing. */
export async function findStranded(
  workspace: Workspace,
  snapshot: Snapshot,
  notes: { readonly version: string | undefined; read(commit: string): Promise<Note | undefined> },
  scope: Scope,
  mentions: readonly Mention[],
): Promise<string[]> {
  const { repo, cache } = workspace;
  const tip = snapshot.commit;
  const commits = unique(mentions.filter((mention) => isAbout(mention, scope)).map(({ commit }) => commit));
  // In a shallow clone most notes are out of reach, and the query says so already.
  if (!tip || repo.shallow || commits.length === 0) return [];

  const stranded = await cache.remember(STRANDED(tip, notes.version, contentId(commits, 16)), async () => {
    const { generationOf } = await loadAncestry(workspace, tip);
    const orphans = await findOrphans(commits, (commit) => generationOf(commit) !== undefined, notes.read);
    return orphans
      .filter((orphan) => !isSuperseded(orphan))
      .map(
        ({ note, regions }): Stranded => [
          note.commit,
          regions.map(({ file, fingerprint }) => ({ file, fingerprint: fingerprint ?? "" })),
        ],
      );
  });
  const elsewhere = await onSomeBranch(
    repo,
    stranded.map(([commit]) => commit),
  );
  const unitsAt = memoize(async (file: string): Promise<readonly Unit[]> => {
    if (scope.kind !== "directory") return unitsIn(scope);
    return (isWithin(file, scope.path) && (await loadSourceFile(workspace, snapshot, file))?.units) || [];
  });
  const missed = stranded.map(async ([commit, places]) => {
    // A note on another branch is not lost, unless its code is here: then that branch was squashed and not deleted.
    const isHere = places.map(async ({ file, fingerprint }) =>
      (await unitsAt(file)).some((unit) => unit.fingerprint === fingerprint),
    );
    return (await Promise.all(isHere)).includes(true) || !elsewhere.has(commit) ? [commit] : [];
  });
  return (await Promise.all(missed)).flat();
}

function isAbout({ file, anchor }: Mention, scope: Scope): boolean {
  if (scope.kind === "directory") return isWithin(file, scope.path);
  if (file !== scope.path && isWithin(scope.path, file)) return false;
  return scope.kind === "file" || anchor === "" || unitsIn(scope).some(({ name }) => anchorMatches(name, anchor));
}
