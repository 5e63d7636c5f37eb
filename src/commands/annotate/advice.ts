import { PENDING } from "../../notes/catalog.ts";
import type { Note, Region } from "../../notes/format.ts";
import { openNotes } from "../../notes/source/index.ts";
import { NoteTree } from "../../notes/tree.ts";
import { findRegion } from "../../pipeline/fetch/related.ts";
import { shortCommit } from "../../support/words.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** What is allowed, but is seldom what the user meant. */

/** One commit is the last change to many units, so `--replace` can take notes that the user never thought of. */
export async function bystandersOf({ repo }: Workspace, notes: readonly Note[]): Promise<string[]> {
  const tree = await NoteTree.open(repo);
  const placesIn = (note: Note | undefined): Set<string> =>
    new Set(note?.regions.map(({ file, ast_anchor }) => (ast_anchor ? `${file}::${ast_anchor.name}` : file)));
  const messages = notes.map(async (note) => {
    const places = [...placesIn((await tree.read(note.commit))?.note).difference(placesIn(note))];
    if (places.length === 0 || !tree.tip) return [];
    return [
      `--replace also dropped the notes of ${shortCommit(note.commit)} on ${places.join(", ")}; \`git grep -h "" ${shortCommit(tree.tip)} -- '*${note.commit.slice(-20)}'\` prints them`,
    ];
  });
  return (await Promise.all(messages)).flat();
}

export async function adviseOfLooseEnds(
  workspace: Workspace,
  snapshot: Snapshot,
  recorded: readonly { region: Region; commit: string }[],
): Promise<void> {
  for (const { region } of recorded.filter(({ commit }) => commit === PENDING)) {
    if ((await snapshot.filesUnder(region.file)).length > 0) continue;
    workspace.report.advise(`git ignores ${region.file}, so its note stays pending, and is shared with nobody`);
  }
  const links = recorded.flatMap(({ region }) => region.related_annotations ?? []);
  if (links.length === 0) return;
  const notes = await openNotes(workspace, snapshot);
  for (const { commit, anchor } of links) {
    if (await findRegion(commit, anchor, notes)) continue;
    workspace.report.advise(`${shortCommit(commit)} has no note on "${anchor}", so the link to it leads nowhere yet`);
  }
}
