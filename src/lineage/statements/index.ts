/**
 * Follows statements back through history, and ranks the commits that explain them.
 *
 * - A **track** is a statement that is being followed, in some version of its file.
 * - A **claim** ties a token of a track to one of today's tokens: it is that token, or was replaced by it.
 * - An **edit** is what one commit did to a track. It holds the claims of the tokens that the commit wrote.
 * - The **origin** is the commit that first wrote a statement. A **reason** is a commit that explains today's code.
 *
 * `walk.ts` skips the revisions that left a track alone. At each other one, `match.ts` finds the statement in the parent
 * and `step.ts` compares the two token by token.
 */

import { type Commit, readCommits } from "../../git/commits.ts";
import { type FileScope, rangesOf, unitsIn } from "../../source/scope.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Statement } from "../../syntax/statements.ts";
import type { LineRange } from "../../syntax/unit.ts";
import type { LineageContext } from "../context.ts";
import { followStatements, parseLines, selectStatements } from "./follow.ts";
import { type Reason, rankReasons } from "./reasons.ts";

export type { Reason };

export interface Explanation {
  /** The commit that first wrote the code, and where. Absent if the code is uncommitted or its history is cut short. */
  readonly origin?: { readonly commit: Commit; readonly file: string; readonly line: number } | undefined;
  /** Best first. */
  readonly reasons: readonly Reason[];
}

export async function explain(context: LineageContext, scope: FileScope, limit: number): Promise<Explanation> {
  const { repo, report } = context.workspace;
  const asked = rangesOf(scope);
  const code = await parseLines(scope.file, asked);
  const statements = asked.flatMap((range) => selectStatements(code, range));
  if (statements.length === 0) report.warn("there is no statement at these lines, so there is nothing to follow");
  const isOneLine = scope.kind === "lines" && scope.lines.start === scope.lines.end;
  const focus = isOneLine ? findFocus(statements[0], scope.lines.start) : undefined;
  const ranges = focus ? statements.map(({ lines }) => lines) : asked;
  const { edits, tokens, cut, isPartial } = await followStatements(
    context,
    scope.file,
    { code, statements, ranges },
    { goal: "origin" },
  );
  if (cut) report.warn(`the origin of this code is not known, and older reasons may be missing: ${cut}`);
  else if (isPartial) report.warn("this code is large, so only its newer changes were weighed; ask about a part of it");

  const commits = await readCommits(
    repo,
    edits.map(({ commit }) => commit),
  );
  const first = cut ? undefined : edits.findLast(({ isOrigin }) => isOrigin);
  const commit = first && commits.get(first.commit);
  const names = unitsIn(scope)
    .slice(-1)
    .map(({ name }) => bareName(name));
  const evidence = { path: scope.path, tokens, edits, commits, origin: commit?.id, focus, names };
  return {
    origin: commit && { commit, file: first.file, line: first.line },
    reasons: await rankReasons(context, evidence, limit),
  };
}

/** The asked line, and if it opens a block, the rest of the block's head. */
function findFocus(statement: Statement | undefined, line: number): LineRange {
  const body = statement?.lines.start === line ? statement.children.find(({ kind }) => kind === "code") : undefined;
  return { start: line, end: Math.max(line, (body?.lines.start ?? 0) - 1) };
}
