import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestryOf } from "../../lineage/commits/ancestry.ts";
import type { Mention, Role } from "../../notes/catalog.ts";
import { SCRIPT } from "../../notes/hooks/block.ts";
import { followedRemotes, hasBeenAsked, type Remote } from "../../notes/sync/remotes.ts";
import type { Query } from "../../pipeline/query.ts";
import { isWithin, type Scope, unitsIn } from "../../pipeline/scope/resolve.ts";
import { unique } from "../../support/collections.ts";
import { contentId } from "../../support/json.ts";
import { counted, shortCommit } from "../../support/words.ts";
import { anchorMatches } from "../../syntax/anchors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { isSuperseded, onSomeBranch, orphansAmong } from "./orphans.ts";

/** What a query says about notes that exist but that it cannot show. */

/** For a clone with no notes: the remote that may have some. Only it knows, so this holds until it has been asked. */
export function unaskedRemote(workspace: Workspace): Remote | undefined {
  const [remote] = followedRemotes(workspace.config);
  const isSetUp = existsSync(join(workspace.repo.commonDir, SCRIPT));
  return !remote || isSetUp || hasBeenAsked(workspace, remote) ? undefined : remote;
}

export function adviseOfRemoteNotes(workspace: Workspace): void {
  const remote = unaskedRemote(workspace);
  if (!remote) return;
  workspace.report.advise(
    `git clone brings no notes; if ${remote.name} has any, \`ultragit init\` or \`ultragit sync --fetch-only\` fetches them`,
  );
}

/** An orphan's commit, and where its regions say that they are. */
type Stray = [commit: string, places: { file: string; fingerprint: string }[]];

const COMMITS_NAMED = 3;

/** Costs nothing unless the index has notes on this very code that the queried commit cannot reach. */
export async function adviseOfOrphans(query: Query, role: Role, scope: Scope, paths: readonly string[]): Promise<void> {
  const { workspace, notebook } = query;
  const tip = query.snapshot.commit;
  // In a shallow clone most notes are out of reach, and the query says so already.
  if (!tip || workspace.repo.shallow) return;
  const mentions = (await Promise.all(paths.map((path) => notebook.outOfReach(role, path)))).flat();
  const commits = unique(mentions.filter((mention) => isAbout(mention, scope)).map(({ commit }) => commit));
  if (commits.length === 0) return;

  const key = `orphans ${tip} ${notebook.version} ${contentId(commits, 16)}`;
  const strays = await workspace.cache.remember(key, async () => {
    const { generationOf } = await ancestryOf(workspace, tip);
    const isReachable = (commit: string): boolean => generationOf(commit) !== undefined;
    const orphans = (await orphansAmong(commits, isReachable, notebook.read)).filter((each) => !isSuperseded(each));
    return orphans.map(
      ({ note, regions }): Stray => [
        note.commit,
        regions.map(({ file, fingerprint }) => ({ file, fingerprint: fingerprint ?? "" })),
      ],
    );
  });
  const elsewhere = await onSomeBranch(
    workspace.repo,
    strays.map(([commit]) => commit),
  );
  const missed: string[] = [];
  for (const [commit, places] of strays) {
    // A note on another branch is no loss, unless its code is here: then that branch was squashed and not deleted.
    const isHere = places.map(async ({ file, fingerprint }) => {
      const source = scope.kind === "directory" && isWithin(file, scope.path) ? await query.file(file) : undefined;
      const units = scope.kind === "directory" ? source?.units : unitsIn(scope);
      return units?.some((unit) => unit.fingerprint === fingerprint);
    });
    if (!elsewhere.has(commit) || (await Promise.all(isHere)).includes(true)) missed.push(commit);
  }
  if (missed.length === 0) return;
  const named =
    missed.slice(0, COMMITS_NAMED).map(shortCommit).join(", ") + (missed.length > COMMITS_NAMED ? ", …" : "");
  workspace.report.advise(
    `${counted(missed.length, "commit")} outside this history ${missed.length === 1 ? "has" : "have"} notes on this code (${named}); if that is from a squash or a rebase, \`ultragit repair\` reattaches them`,
  );
}

function isAbout({ file, anchor }: Mention, scope: Scope): boolean {
  if (scope.kind === "directory") return isWithin(file, scope.path);
  if (file !== scope.path && isWithin(scope.path, file)) return false;
  return scope.kind === "file" || anchor === "" || unitsIn(scope).some(({ name }) => anchorMatches(name, anchor));
}
