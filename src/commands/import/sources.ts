import { readCommit } from "../../git/commits.ts";
import { type Repository, resolveCommit } from "../../git/repository.ts";
import { changedFiles } from "../../git/tree-diff.ts";
import { fromChronicle, isKnowledgeStore } from "../../notes/chronicle.ts";
import type { Note, Region } from "../../notes/format.ts";
import { NoteTree, readNoteText, unreadableNote } from "../../notes/tree.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { isRecord } from "../../support/collections.ts";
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

const ID_LENGTH = { sha1: 40, sha256: 64 };

/** Parses an export, even if reformatted or wrapped in an array. One bad entry rejects them all. */
export async function notesFromLines(repo: Repository, text: string): Promise<Note[]> {
  const { documents, problem } = parseJsonDocuments(text);
  if (problem) throw invalid(problem);
  const notes: Note[] = [];
  for (const { value, line } of documents) {
    for (const entry of [value].flat()) {
      if (!isRecord(entry) || typeof entry.commit_sha !== "string") throw invalid(`line ${line} has no commit_sha`);
      if (!isRecord(entry.annotation)) throw invalid(`line ${line} has no annotation`);
      const commit = await resolveId(repo, entry.commit_sha.trim().toLowerCase());
      if (!commit) throw invalid(`line ${line} names no commit: "${entry.commit_sha.slice(0, 80)}"`);
      const annotation = { ...entry.annotation, timestamp: entry.annotation.timestamp ?? entry.timestamp };
      const facts = { commit, storedAt: String(entry.timestamp), changedFiles: [] };
      const { note, problem: flaw } = fromChronicle(annotation, facts);
      if (!note || flaw) throw invalid(`the note at line ${line} is not valid: ${flaw}`);
      notes.push(note);
    }
  }
  return notes;
}

/** A full id is taken even if this clone lacks the commit, since a later fetch may bring it. */
async function resolveId(repo: Repository, id: string): Promise<string | undefined> {
  if (!/^[0-9a-f]{4,64}$/.test(id)) return undefined;
  return id.length === ID_LENGTH[repo.objectFormat] ? id : repo.objects.idOf(`${id}^{commit}`);
}

function invalid(problem: string): Error {
  const hint = "Each line is {commit_sha, timestamp, annotation}, as `ultragit export` writes it.";
  return inputError("invalid_import", `nothing was imported: ${problem}`, hint);
}
