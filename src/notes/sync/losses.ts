/**
 * A loss is a note, a region or a correction that one state of the notes has and a later one lacks, with no record that
 * ends it. Plain `git notes` causes them, and a sync would spread them to every clone.
 */

import { mapConcurrently } from "../../support/streams.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { NotesDraft } from "../draft.ts";
import type { Note } from "../format.ts";
import { includesNote } from "../merge.ts";
import type { ParsedNote } from "../parse.ts";
import { onSomeBranch } from "../source/orphans.ts";
import { type NoteChange, type NoteEntry, type NoteTree, readNoteBlob } from "../tree.ts";

const READS_AT_ONCE = 64;

/**
 * The earlier notes to restore. `changes` lead from `older` to `newer`. A note on a commit that no branch here reaches may
 * be removed by hand. It may not be pruned, since pruning only says that some clone lacked the commit.
 */
export async function findLosses(
  { repo }: Workspace,
  older: NoteTree,
  newer: NoteTree,
  changes: readonly NoteChange[],
): Promise<NoteEntry[]> {
  const keepLost = async (entries: readonly NoteEntry[]): Promise<NoteEntry[]> => {
    const checked = mapConcurrently(entries, READS_AT_ONCE, async (entry) => {
      const [before, after] = await Promise.all([readNoteBlob(repo, entry), newer.read(entry.commit)]);
      return isLoss(before, after) ? [entry] : [];
    });
    return (await Array.fromAsync(checked)).flat();
  };
  const [pruned, changed] = await Promise.all([
    newer.prunedSince(older).then(keepLost),
    keepLost(changes.flatMap(({ commit, before }) => (before ? [{ commit, blob: before }] : []))),
  ]);
  const reached = await onSomeBranch(
    repo,
    changed.map(({ commit }) => commit),
  );
  return [...changed.filter(({ commit }) => reached.has(commit)), ...pruned];
}

export async function restoreLosses(
  workspace: Workspace,
  draft: NotesDraft,
  losses: readonly NoteEntry[],
): Promise<void> {
  const restored = new Set<string>();
  for (const entry of losses) {
    const [before, now] = await Promise.all([readNoteBlob(workspace.repo, entry), draft.read(entry.commit)]);
    if (!isLoss(before, now)) continue;
    const isMerged = before.note && now?.note && (await draft.add(withLostParts(before.note, now.note))) !== "refused";
    if (!isMerged) await draft.keepBoth(entry.commit, entry.blob);
    restored.add(entry.commit);
  }
  if (restored.size === 0) return;
  const lost = `${counted(restored.size, "note")} that \`git notes\` had deleted or cut`;
  workspace.report.advise(`restored ${lost}; to end a note, use \`ultragit correct --retire\``);
}

/** A note that could not be read may be rewritten in any way, since that is how it is fixed. */
function isLoss(before: ParsedNote, after: ParsedNote | undefined): boolean {
  if (!after) return true;
  if (!before.note || before.problem) return false;
  return !after.note || !includesNote(after.note, withLostParts(before.note, after.note));
}

/** `after`, with the regions and corrections of `before`. A region that was reworded by hand stays as it is now. */
function withLostParts(before: Note, after: Note): Note {
  const present = new Map(after.regions.map((region) => [region.id, region]));
  const regions = before.regions.map((region) => ({
    ...(present.get(region.id) ?? region),
    corrections: region.corrections,
  }));
  // `import --replace` may bring back a region that was removed.
  return { ...after, regions, removed: before.removed?.filter((id) => !present.has(id)) };
}
