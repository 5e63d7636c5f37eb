/** Finds code that a commit seems to add, but that an earlier commit deleted. */

import { setImmediate } from "node:timers/promises";
import type { Commit } from "../../git/commits.ts";
import type { FileLog, FileRevision } from "../../git/file-log.ts";
import { findLossesOfText } from "../../git/tree-diff.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import { significantLines } from "../../syntax/lines.ts";
import type { Statement } from "../../syntax/statements.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { revertedBy } from "../commits/reverts.ts";
import { inserts } from "../stored/delta.ts";
import { MIN_LINE_LENGTH, mayHoldLines } from "../stored/holders.ts";
import { findOtherHolders } from "../stored/index.ts";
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
  /** A whole line that it must have. */
  readonly line?: string | undefined;
}

/** How many revisions of the file may lie between a deletion and its undoing. */
const MAX_REVISIONS = 150;
/** Code is found in another file if one of this many revisions deleted it: they changed the file that now has it. */
const MAX_REVISIONS_ELSEWHERE = 15;
const MAX_PARSED = 3;

export class DeletionSearch {
  /** The lines of the statement that the parent's file lacks. */
  readonly #added = lazy((): string[] => {
    const { change, statement } = this.addition;
    const lines = significantLines(change.newer.text.slice(statement.start, statement.end), MIN_LINE_LENGTH);
    return [...lines].filter((line) => !change.older.text.includes(line));
  });
  readonly #elsewhere = lazy(() => this.#listElsewhere());

  constructor(
    private readonly workspace: Workspace,
    private readonly versions: Versions,
    private readonly addition: Addition,
  ) {}

  /** Lets git search the other files while we work. A failure is thrown where its answer is needed. */
  async startEarly(): Promise<void> {
    this.#elsewhere().catch(() => {});
    await setImmediate();
  }

  /** The last version of the statement before it was deleted, and a commit that has it. */
  async find(): Promise<{ match: Match; commit: string; isMove: boolean } | undefined> {
    const { change, statement } = this.addition;
    const added = this.#added();
    if (added.length === 0) return undefined;
    let parsed = 0;
    // The last candidate, and the added lines that it may have. A delta from it spares reading the next.
    let last: FileVersion = change.older;
    let present: string[] = [];
    for await (const { commit, isMove, line: required, ...version } of this.#listCandidates()) {
      const delta = version.blob === last.blob ? [] : this.versions.findDelta(last, version);
      last = version;
      present = added.filter((line) => !delta || present.includes(line) || inserts(delta, line));
      if (present.length < added.length / 2) continue;
      const text = await unlessUnreadable(this.versions.readText(version, "skip if large"), "");
      present = present.filter((line) => text.includes(line));
      if (present.length < added.length / 2 || (required && !hasLine(text, required))) continue;
      const since = await compareFiles(change.newer, { ...version, text }, [statement], "all");
      const match = findMatch(
        { file: since.newer, statement: findStatement(since.newer, statement) },
        since,
        "deleted",
      );
      if (match) return { match, commit, isMove };
      if (++parsed === MAX_PARSED) break;
    }
    return undefined;
  }

  async *#listCandidates(): AsyncGenerator<Candidate> {
    const { log } = this.addition;
    for await (const revision of this.#listRevisions(MAX_REVISIONS)) {
      this.versions.readAhead(log, revision);
      if (revision.blob) yield { file: log.file, blob: revision.blob, commit: revision.commit, isMove: false };
    }
    yield* await this.#elsewhere();
  }

  async *#listRevisions(limit: number): AsyncGenerator<FileRevision> {
    let revision: FileRevision | undefined = this.addition.revision;
    for (let count = 0; revision && count < limit; count++) {
      revision = await this.addition.log.before(revision);
      if (revision) yield revision;
    }
  }

  async #listElsewhere(): Promise<Candidate[]> {
    const { repo } = this.workspace;
    const { commit, log, change } = this.addition;
    const [longest] = this.#added().toSorted((a, b) => b.length - a.length);
    if (!longest) return [];
    const named = await Promise.all(revertedBy(commit).map((id) => repo.objects.idOf(`${id}^{commit}`)));
    const reverted = named.filter(isDefined);
    // A whole line of source code must have been one there too. The index knows which files ever had it, mostly none.
    const line = mayHoldLines(log.file) && hasLine(change.newer.text, longest) ? longest : undefined;
    const holders = line ? findOtherHolders(this.workspace, [commit.id, ...reverted], log.file, line) : undefined;
    if (holders?.length === 0) return [];
    const passed = await Array.fromAsync(this.#listRevisions(MAX_REVISIONS_ELSEWHERE), (each) => each.commit);
    const suspects = unique([...reverted, ...commit.parents, ...passed]);
    const losses = await unlessUnreadable(findLossesOfText(repo, suspects, longest, log.file, holders), []);
    return losses
      .filter(({ path }) => !line || mayHoldLines(path))
      .map((loss) => {
        const isMove = commit.parents.includes(loss.commit) && reverted.length === 0;
        return { file: loss.path, blob: loss.blob, commit: loss.parent, isMove, line };
      });
  }
}

function hasLine(text: string, line: string): boolean {
  return significantLines(text, MIN_LINE_LENGTH).has(line);
}
