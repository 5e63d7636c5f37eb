import { keepPresent } from "../../git/commits.ts";
import type { Repository } from "../../git/repository.ts";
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
import type { Note, Region } from "../format.ts";

/** A note on an unreachable commit that no rewrite has copied to a reachable one. */
export interface Orphan {
  readonly note: Note;
  /** Those that no reachable note has, or has replaced. */
  readonly regions: readonly Region[];
}

type Stranded = [commit: string, places: { file: string; fingerprint: string }[]];

const STRANDED = defineFact<[tip: string, notes: string | undefined, commits: string], Stranded[]>("stranded notes");

export async function findOrphans(
  commits: Iterable<string>,
  isReachable: (commit: string) => boolean,
  read: (commit: string) => Promise<Note | undefined>,
): Promise<Orphan[]> {
  const asked = unique(commits).filter((commit) => !isReachable(commit));
  // A note may have been copied several times over before a copy became reachable.
  const family = new Map<string, Note | undefined>();
  for (let next = asked; next.length > 0; ) {
    await Promise.all(next.map(async (commit) => family.set(commit, await read(commit))));
    const relatives = next
      .filter((commit) => !isReachable(commit))
      .flatMap((commit) => relativesOf(family.get(commit)));
    next = unique(relatives).filter((commit) => !family.has(commit));
  }
  const reachable = [...family].flatMap(([commit, note]) => (note && isReachable(commit) ? [note] : []));
  const placed = new Set(reachable.flatMap((note) => [...note.regions.map(({ id }) => id), ...(note.removed ?? [])]));
  return asked.sort().flatMap((commit) => {
    const note = family.get(commit);
    const regions = note?.regions.filter(({ id }) => !placed.has(id)) ?? [];
    const isBare = note?.regions.length === 0 && !note.carried_to;
    return note && (regions.length > 0 || isBare) ? [{ note, regions }] : [];
  });
}

/** Those of the commits that HEAD, a branch or a tag still has. Their notes have lost nothing. */
export async function onSomeBranch(repo: Repository, commits: readonly string[]): Promise<Set<string>> {
  const present = await keepPresent(repo, commits);
  if (present.length === 0) return new Set();
  const args = ["rev-list", "--stdin", "--ignore-missing", "--not", "HEAD", "--branches", "--remotes", "--tags"];
  return new Set(present).difference(new Set(await repo.git.list(args, "\n", { stdin: `${present.join("\n")}\n` })));
}

/** Whether a later copy holds all of it. */
export function isSuperseded({ note }: Pick<Orphan, "note">): boolean {
  return note.carried_to?.some(({ regions }) => !regions) ?? false;
}

function relativesOf(note: Note | undefined): string[] {
  return [...(note?.carried_to ?? []).map(({ commit }) => commit), ...(note?.provenance.derived_from ?? [])];
}

/** Of these mentions, all outside the history of the snapshot, the commits whose notes the scope is missing. */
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
  // In a shallow clone most notes are unreachable, and the query says so already.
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
  const orphaned = stranded.map(([commit]) => commit);
  const elsewhere = await onSomeBranch(repo, orphaned);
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
