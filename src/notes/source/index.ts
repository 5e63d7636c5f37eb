/**
 * The read-only side of the notes. The notes that **count** for a snapshot are those on the commits that it can reach,
 * those in the trailers of these commits, and the pending notes, unless the snapshot is a commit.
 */

import { loadAncestry } from "../../lineage/commits/ancestry.ts";
import type { Place } from "../../lineage/place.ts";
import type { Scope } from "../../source/scope.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { counted } from "../../support/words.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Catalog, catalogOf, combined, type Mention, mentionsIn, PENDING, type Role } from "../catalog.ts";
import type { Note, Region } from "../format.ts";
import { Versions } from "../match/versions.ts";
import { withTrailers } from "../trailers.ts";
import { NoteTree, unreadableNote } from "../tree.ts";
import { revertsAt, trailerNotesAt } from "./messages.ts";
import { findStranded } from "./orphans.ts";
import { readPendingNotes } from "./pending.ts";
import { hasLandedAgain } from "./relands.ts";
import { type LinearScan, StoredNotes } from "./stored.ts";

export interface NoteSource extends Catalog {
  /** With no other notes and no cache, this waits for a search of all commit messages. */
  isEmpty(): Promise<boolean>;
  /** The commit of the notes ref. */
  readonly version: string | undefined;
  /** Also reads notes that do not count, since a note may link to one. */
  read(commit: string): Promise<Note | undefined>;
  /** Higher for a later commit, highest for a pending note, and undefined for a commit that is not reachable. */
  generationOf(commit: string): Promise<number | undefined>;
  isReverted(commit: string): Promise<boolean>;
  /** Whether the change that a region is about was reverted and has not landed again, or was withdrawn uncommitted. */
  isUndone(commit: string, region: Region, place: Place): Promise<boolean>;
  /** The commits outside this history with notes on a scope, at these paths, that `repair` could bring back. */
  findStranded(role: Role, scope: Scope, paths: readonly string[]): Promise<string[]>;
  /** How many notes have been read one by one without the index. Undefined if the index was used. */
  scanned(): number | undefined;
}

const UNREADABLE_NAMED = 10;

export async function openNotes(workspace: Workspace, snapshot: Snapshot, linear?: LinearScan): Promise<NoteSource> {
  const { repo, report } = workspace;
  const tip = snapshot.commit;
  const [tree, waiting] = await Promise.all([NoteTree.open(repo), readPendingNotes(workspace, snapshot)]);
  const pending = waiting?.note;
  const versions = lazy(() => new Versions(workspace));
  const ancestry = lazy(async () => (tip ? loadAncestry(workspace, tip) : undefined));
  // With no cache, each of these walks all of history, so they start now. A failure is thrown where they are used.
  const trailers = tip ? trailerNotesAt(workspace, tip) : Promise.resolve(undefined);
  void Promise.allSettled([trailers, tree.tip && ancestry()]);
  const reverts = lazy(async () => (tip ? revertsAt(workspace, tip) : () => false));

  const stored = tip && tree.tip ? new StoredNotes(workspace, tree, tip, linear) : undefined;
  const storedMentions = async (role: Role, file: string, reachable: boolean): Promise<Mention[]> => {
    const mentions = (await stored?.mentions(role, file)) ?? [];
    const known = mentions.length > 0 ? await ancestry() : undefined;
    return mentions.filter(({ commit }) => (known?.generationOf(commit) !== undefined) === reachable);
  };
  const parsed = memoize((commit: string) => tree.read(commit));
  const read = memoize(async (commit: string): Promise<Note | undefined> => {
    const note = commit === PENDING ? pending : (await parsed(commit))?.note;
    return (await trailers)?.commits.has(commit) ? withTrailers(workspace, commit, note) : note;
  });

  const unreadable = await storedMentions("unreadable", ".", true);
  for (const { commit } of unreadable.slice(0, UNREADABLE_NAMED)) {
    report.warn(unreadableNote(commit, (await parsed(commit))?.problem ?? ""));
  }
  if (unreadable.length > UNREADABLE_NAMED) {
    report.warn(`${counted(unreadable.length - UNREADABLE_NAMED, "more note")} cannot be read`);
  }
  return {
    ...combined(
      catalogOf(mentionsIn(PENDING, { note: pending })),
      { mentions: (role, file) => storedMentions(role, file, true), files: async (role) => stored?.files(role) ?? [] },
      {
        mentions: async (role, file) => (await trailers)?.catalog.mentions(role, file) ?? [],
        files: async (role) => (await trailers)?.catalog.files(role) ?? [],
      },
    ),
    isEmpty: async () => !stored && !pending && !(await trailers),
    version: tree.tip,
    read,
    generationOf: async (commit) =>
      commit === PENDING ? Number.MAX_SAFE_INTEGER : (await ancestry())?.generationOf(commit),
    isReverted: async (commit) => commit !== PENDING && (await reverts())(commit),
    async isUndone(commit, region, { file, unit }) {
      if (commit === PENDING) return waiting?.withdrawn.has(region.id) ?? false;
      if (!tip || !(await reverts())(commit)) return false;
      const today = { ...region, file, ...(region.ast_anchor && unit && { ast_anchor: { ...unit } }) };
      return !(await hasLandedAgain(versions(), commit, tip, [region, today]));
    },
    async findStranded(role, scope, paths) {
      const mentions = await Promise.all(paths.map((path) => storedMentions(role, path, false)));
      return findStranded(workspace, snapshot, { version: tree.tip, read }, scope, mentions.flat());
    },
    scanned: () => (stored ? stored.scanned : 0),
  };
}
