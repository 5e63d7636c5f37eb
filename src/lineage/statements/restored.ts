/** Finds code that a commit seems to add, but that an earlier commit deleted. */

import type { Commit } from "../../git/commits.ts";
import type { FileLog, FileRevision } from "../../git/file-log.ts";
import { findLossesOfText } from "../../git/tree-diff.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { isDefined, unique } from "../../support/collections.ts";
import type { Statement } from "../../syntax/statements.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { revertedBy } from "../commits/reverts.ts";
import { inserts } from "../stored/delta.ts";
import { significantLines } from "../units/similarity.ts";
import type { FileVersion, Versions } from "../units/versions.ts";
import { compareFiles, type FileChange, findStatement } from "./file-change.ts";
import { findMatch, type Match } from "./match.ts";

export interface Addition {
  readonly commit: Commit;
  readonly log: FileLog;
  readonly revision: FileRevision;
  readonly change: FileChange;
  readonly statement: Statement;
}

interface Candidate extends FileVersion {
  /** A commit that has this version. */
  readonly commit: string;
  /** Whether the commit just before deleted it from another file, which is a move in two steps. */
  readonly isMove: boolean;
}

/** How many revisions of the file may lie between a deletion and its undoing. */
const MAX_REVISIONS = 150;
/** Code is found in another file if one of this many revisions deleted it: they changed the file that now has it. */
const MAX_REVISIONS_ELSEWHERE = 15;
const MAX_PARSED = 3;
const MIN_LINE_LENGTH = 12;

/** The last version of the statement before it was deleted, and a commit that has it. */
export async function findDeleted(
  workspace: Workspace,
  versions: Versions,
  addition: Addition,
): Promise<{ match: Match; commit: string; isMove: boolean } | undefined> {
  const { change, statement } = addition;
  const lines = significantLines(change.newer.text.slice(statement.start, statement.end), MIN_LINE_LENGTH);
  const added = [...lines].filter((line) => !change.older.text.includes(line));
  const [longest] = added.toSorted((a, b) => b.length - a.length);
  if (!longest) return undefined;
  let parsed = 0;
  // The last candidate, and the added lines that it may have. A delta from it spares reading the next.
  let last: FileVersion = change.older;
  let present: string[] = [];
  for await (const { commit, isMove, ...version } of listCandidates(workspace, versions, addition, longest)) {
    const delta = version.blob === last.blob ? [] : versions.findDelta(last, version);
    last = version;
    present = added.filter((line) => !delta || present.includes(line) || inserts(delta, line));
    if (present.length < added.length / 2) continue;
    const text = await unlessUnreadable(versions.readText(version, "skip if large"), "");
    present = present.filter((line) => text.includes(line));
    if (present.length < added.length / 2) continue;
    const since = await compareFiles(change.newer, { ...version, text }, [statement], "all");
    const match = findMatch({ file: since.newer, statement: findStatement(since.newer, statement) }, since, "deleted");
    if (match) return { match, commit, isMove };
    if (++parsed === MAX_PARSED) break;
  }
  return undefined;
}

async function* listCandidates(
  { repo }: Workspace,
  versions: Versions,
  { commit, log, revision }: Addition,
  line: string,
): AsyncGenerator<Candidate> {
  const passed: string[] = [];
  for (let at = await log.before(revision); at && passed.length < MAX_REVISIONS; at = await log.before(at)) {
    versions.readAhead(log, at);
    passed.push(at.commit);
    if (at.blob) yield { file: log.file, blob: at.blob, commit: at.commit, isMove: false };
  }
  const reverted = await Promise.all(revertedBy(commit).map((id) => repo.objects.idOf(`${id}^{commit}`)));
  const suspects = unique([
    ...reverted.filter(isDefined),
    ...commit.parents,
    ...passed.slice(0, MAX_REVISIONS_ELSEWHERE),
  ]);
  for (const loss of await unlessUnreadable(findLossesOfText(repo, suspects, line, log.file), [])) {
    const isMove = commit.parents.includes(loss.commit) && reverted.length === 0;
    yield { file: loss.path, blob: loss.blob, commit: loss.parent, isMove };
  }
}
