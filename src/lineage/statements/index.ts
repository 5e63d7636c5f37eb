/** Follows statements back through history, and ranks the commits that explain them. */

import type { Commit } from "../../git/commits.ts";
import { type FileScope, rangesOf } from "../../source/scope.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { isDefined, takeFirst, unique } from "../../support/collections.ts";
import { findStatementAt, parseStatements } from "../../syntax/statements.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { excerptMessage } from "../commits/excerpt.ts";
import { classifyMessage, type MessageKind } from "../commits/kind.ts";
import type { LineBlame } from "../lines/blame.ts";

export interface Explanation {
  /** The commit that first wrote the code, and where. Absent if the code is uncommitted or its history is cut short. */
  readonly origin?: { readonly commit: Commit; readonly file: string; readonly line: number } | undefined;
  /** Best first. */
  readonly reasons: readonly Reason[];
}

export interface Reason {
  readonly commit: Commit;
  readonly kind: "origin" | MessageKind;
  /** Empty if the body of the message adds nothing to its subject. */
  readonly excerpt: string;
  /** From the first to the last of today's lines that the commit wrote. */
  readonly lines?: LineRange | undefined;
  /** The test files that the commit changed, by today's paths. */
  readonly tests: readonly string[];
}

/** The lines of the statement at a line, or that line alone if there is none. */
export async function statementAt(file: SourceFile, line: number): Promise<LineRange> {
  const lines = { start: line, end: line };
  const code = await parseStatements(file.skipped ? undefined : file.language, file.text, [lines]);
  return findStatementAt(code, line)?.lines ?? lines;
}

export function explain(scope: FileScope, blame: LineBlame, limit: number): Explanation {
  const ranges = rangesOf(scope);
  const writers = ranges.flatMap(({ start, end }) => blame.slice(start - 1, end)).filter(isDefined);
  const commits = unique(writers).sort((a, b) => a.rank - b.rank);
  const words = ranges.flatMap(({ start, end }) => scope.file.text.split("\n").slice(start - 1, end));
  const reasons = commits.map((commit, index): Reason => {
    const kind = index === 0 ? "origin" : classifyMessage(commit);
    return { commit, kind, excerpt: excerptMessage(commit, words), tests: [] };
  });
  const origin = commits[0] && { commit: commits[0], file: scope.path, line: ranges[0]?.start ?? 1 };
  return { origin, reasons: takeFirst(reasons, limit) };
}
