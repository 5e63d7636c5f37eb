import { readCommit } from "../../git/commits.ts";
import { type Repository, resolveCommit } from "../../git/repository.ts";
import { changedFiles } from "../../git/tree-diff.ts";
import { fromChronicle, isKnowledgeStore } from "../../notes/chronicle.ts";
import type { Note, Region } from "../../notes/format.ts";
import { NoteTree, readNoteText, unreadableNote } from "../../notes/tree.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { inputError } from "../../support/errors.ts";
import { parseJsonDocuments } from "../../support/json.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { findUnits } from "../../syntax/anchors.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The notes of another notes ref. One that cannot be read is named and skipped; it stays in that ref. */
export async function notesFromRef(workspace: Workspace, name: string): Promise<{ notes: Note[]; skipped: number }> {
  const { repo, report } = workspace;
  const ref = name.startsWith("refs/") ? name : `refs/notes/${name}`;
  const tree = await NoteTree.open(repo, ref);
  const tip = tree.tip && (await readCommit(repo, tree.tip));
  const hint = `A clone has no notes until \`git fetch origin ${ref}:${ref}\`.`;
  if (!tip) throw inputError("unknown_ref", `there is no ${ref}`, hint);
  // A document that belongs to no commit goes on the first commit, which every branch reaches.
  const firstCommit = lazy(async () => {
    const head = await resolveCommit(repo, "HEAD");
    return (await repo.git.line(["rev-list", "--max-parents=0", "--first-parent", head, "--"])) ?? head;
  });

  const notes: Note[] = [];
  let skipped = 0;
  using progress = report.progress("Converting notes");
  for await (const { commit, blob } of tree.entries()) {
    const content = await readNoteText(repo, blob);
    const { documents, problem } = "text" in content ? parseJsonDocuments(content.text) : { documents: [], ...content };
    let first = problem;
    for (const { value } of documents) {
      const converted = fromChronicle(value, {
        commit: isKnowledgeStore(value) ? await firstCommit() : commit,
        storedAt: tip.timestamp,
        changedFiles: await filesChangedBy(repo, commit),
      });
      if (converted.note) notes.push(await withFingerprints(workspace, converted.note));
      first ??= converted.problem;
    }
    if (first) {
      report.warn(unreadableNote(commit, first));
      skipped++;
    }
    progress.advance();
  }
  return { notes, skipped };
}

/** Other tools keep no fingerprint. The note's commit still has the code, so queries can tell whether it has changed. */
async function withFingerprints(workspace: Workspace, note: Note): Promise<Note> {
  const loadFile = memoize((path: string) =>
    loadSourceFile(workspace, commitSnapshot(workspace.repo, note.commit), path),
  );
  const regions = note.regions.map(async (region): Promise<Region> => {
    if (!region.ast_anchor || region.fingerprint) return region;
    const [unit, other] = findUnits((await loadFile(region.file))?.units ?? [], region.ast_anchor.name);
    if (!unit || other) return region;
    const { name, type, signature, fingerprint } = unit;
    return { ...region, ast_anchor: { ...region.ast_anchor, name, type, signature }, fingerprint };
  });
  return { ...note, regions: await Promise.all(regions) };
}

async function filesChangedBy(repo: Repository, commit: string): Promise<string[]> {
  const parent = await repo.objects.idOf(`${commit}^`);
  const changed = parent ? await changedFiles(repo, parent, commit) : [];
  return changed.filter(({ after }) => after).map(({ path }) => path);
}
