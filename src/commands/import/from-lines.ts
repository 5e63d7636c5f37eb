import type { Repository } from "../../git/repository.ts";
import { fromChronicle } from "../../notes/chronicle.ts";
import type { Note } from "../../notes/format.ts";
import { isRecord } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { parseJsonDocuments } from "../../support/json.ts";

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
