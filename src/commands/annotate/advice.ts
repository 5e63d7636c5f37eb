/** What `annotate` says about notes that it did record. */

import type { Note, Region } from "../../notes/format.ts";
import { openNotes } from "../../notes/source/index.ts";
import { NoteTree } from "../../notes/tree.ts";
import { findRegion } from "../../pipeline/fetch/related.ts";
import { unique } from "../../support/collections.ts";
import { isWithin } from "../../support/paths.ts";
import { inBatches } from "../../support/streams.ts";
import { shortCommit } from "../../support/words.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const PATHS_AT_ONCE = 100;

/** A commit may have notes on many units, so `--replace` can drop some that the user did not mean. */
export async function describeDroppedNotes({ repo }: Workspace, notes: readonly Note[]): Promise<string[]> {
  const tree = await NoteTree.open(repo);
  const placesIn = (note: Note | undefined): Set<string> => new Set(note?.regions.map(describePlace));
  const messages = notes.map(async (note) => {
    const places = [...placesIn((await tree.read(note.commit))?.note).difference(placesIn(note))];
    if (places.length === 0 || !tree.tip) return [];
    return [
      `--replace also dropped the notes of ${shortCommit(note.commit)} on ${places.join(", ")}; \`git grep -h "" ${shortCommit(tree.tip)} -- '*${note.commit.slice(-20)}'\` prints them`,
    ];
  });
  return (await Promise.all(messages)).flat();
}

function describePlace({ file, ast_anchor, lines }: Region): string {
  if (!ast_anchor) return lines ? `${file}:${lines.start}-${lines.end}` : file;
  return `${file}::${ast_anchor.name}${ast_anchor.signature ? ` (${ast_anchor.signature})` : ""}`;
}

/** Names the pending regions whose code no commit will bring. */
export async function adviseOfUnshared({ repo, report }: Workspace, regions: readonly Region[]): Promise<void> {
  const list = (paths: readonly string[], which: string): Promise<string[]> =>
    repo.git.list(["ls-files", "-z", "--others", "--exclude-standard", which, "--", ...paths], "\0");
  const unshared: string[] = [];
  for await (const paths of inBatches(unique(regions.map(({ file }) => file)), PATHS_AT_ONCE)) {
    const files = await list(paths, "--cached");
    unshared.push(...paths.filter((path) => !files.some((file) => isWithin(file, path))));
  }
  for (const path of unshared) {
    const isIgnored = (await list([path], "--ignored")).length > 0;
    const reason = isIgnored ? `git ignores ${path}` : `${path} is empty or inside another repository`;
    report.advise(`${reason}, so its note stays pending, and is shared with nobody`);
  }
}

export async function adviseOfDeadLinks(
  workspace: Workspace,
  snapshot: Snapshot,
  regions: readonly Region[],
): Promise<void> {
  const links = regions.flatMap((region) => region.related_annotations ?? []);
  if (links.length === 0) return;
  const notes = await openNotes(workspace, snapshot);
  for (const { commit, anchor } of links) {
    if (await findRegion(commit, anchor, notes)) continue;
    workspace.report.advise(`${shortCommit(commit)} has no note on "${anchor}", so the link to it leads nowhere yet`);
  }
}
