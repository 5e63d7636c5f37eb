import type { FileLog, FileRevision } from "../../git/file-log.ts";
import type { Statement } from "../../syntax/statements.ts";
import { significantLines } from "../units/similarity.ts";
import type { Versions } from "../units/versions.ts";
import { compareFiles, type FileChange, findStatement } from "./file-change.ts";
import { findMatch, type Match } from "./match.ts";

/** How many revisions of the file may lie between a deletion and its undoing. */
const MAX_REVISIONS = 150;
const MAX_PARSED = 2;
const MIN_LINE_LENGTH = 12;

/** The last version of a statement that `revision` seems to add, if an older revision of the file deleted it. */
export async function findDeleted(
  versions: Versions,
  { log, revision }: { readonly log: FileLog; readonly revision: FileRevision },
  { newer, older }: FileChange,
  statement: Statement,
): Promise<{ match: Match; revision: FileRevision } | undefined> {
  const lines = significantLines(newer.text.slice(statement.start, statement.end), MIN_LINE_LENGTH);
  const telling = [...lines].filter((line) => !older.text.includes(line));
  let at: FileRevision | undefined = revision;
  for (let count = 0, parsed = 0; telling.length > 0 && count < MAX_REVISIONS && parsed < MAX_PARSED; count++) {
    versions.readAhead(log.blobsBefore(at));
    at = at.previous[0] ? await log.at(at.previous[0]) : undefined;
    if (!at) return undefined;
    if (!at.blob) continue;
    const version = { file: log.file, blob: at.blob };
    const text = await versions.readText(version);
    if (telling.filter((line) => text.includes(line)).length < telling.length / 2) continue;
    parsed++;
    const change = await compareFiles(newer, { ...version, text }, [statement]);
    const match = findMatch(
      { file: change.newer, statement: findStatement(change.newer, statement) },
      change,
      "deleted",
    );
    if (match) return { match, revision: at };
  }
  return undefined;
}
