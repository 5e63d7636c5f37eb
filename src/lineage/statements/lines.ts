/** What following statements tells about lines: which commits changed them, and which wrote each. */

import { readCommits } from "../../git/commits.ts";
import { type FileScope, rangesOf } from "../../source/scope.ts";
import type { LineageContext } from "../context.ts";
import { type LineBlame, type RankedCommit, rankCommits } from "../lines/blame.ts";
import { CHANGE_KINDS, type ChangeKind } from "../units/changes.ts";
import { type FollowedCode, followStatements, parseLines, selectStatements } from "./follow.ts";
import type { WalkOptions } from "./walk.ts";

/** Following costs a parse for each commit that touched the code, so git answers for more lines than this. */
const MAX_LINES = { changes: 200, writers: 80 };

export interface LineChanges {
  /** Oldest first. */
  readonly steps: { readonly commit: string; readonly file: string; readonly changes: readonly ChangeKind[] }[];
  /** Whether the lines lie within one statement, so that nothing can have been deleted between them unnoticed. */
  readonly isComplete: boolean;
}

/** Undefined if the lines are too many or hold no token, or if this clone lacks their history. */
export async function findLineChanges(
  context: LineageContext,
  scope: FileScope,
  newest: number,
): Promise<LineChanges | undefined> {
  const followed = await followLinesOf(context, scope, { goal: "changes", enough: newest });
  if (!followed) return undefined;
  const commits = [...Map.groupBy(followed.edits, ({ commit }) => commit)].reverse();
  const isWhole = newest === 0 || commits.length < newest;
  const steps = commits.map(([commit, edits], index) => {
    const changes = CHANGE_KINDS.filter((kind) => edits.some((edit) => edit.changes.includes(kind)));
    return {
      commit,
      file: edits[0]?.file ?? scope.path,
      changes: index === 0 && isWhole ? ["introduced" as const] : changes,
    };
  });
  const [first, second] = followed.statements;
  return { steps, isComplete: !second && first?.kind !== "line" };
}

/** Like blame, but a commit that only moved, reformatted or renamed a line did not write it. Undefined as above. */
export async function findLineWriters(context: LineageContext, scope: FileScope): Promise<LineBlame | undefined> {
  const { workspace } = context;
  const followed = await followLinesOf(context, scope, { goal: "writers" });
  if (!followed) return undefined;
  const { edits, tokens, statements } = followed;
  const found = await readCommits(
    workspace.repo,
    edits.flatMap(({ commit, claims }) => (claims.length > 0 ? commit : [])),
  );
  const commits = await rankCommits(workspace.repo, [...found.values()]);
  const byLine = new Map<number, RankedCommit | undefined>();
  const byToken = new Map<number, RankedCommit | undefined>();
  for (const { commit, claims } of edits) {
    for (const [index, weight] of claims) {
      const token = tokens[index];
      if (!token || weight < 1) continue;
      byLine.getOrInsert(token.line, commits.get(commit));
      byToken.set(token.offset, commits.get(commit));
    }
  }
  // A line without tokens, such as a closing brace, came with the statement that it is in.
  const fill = ({ start, end, lines, children }: FollowedCode["statements"][number]): void => {
    children.forEach(fill);
    const first = tokens.find(({ offset }) => offset >= start && offset < end && byToken.has(offset));
    for (let line = lines.start; first && line <= lines.end; line++)
      byLine.getOrInsert(line, byToken.get(first.offset));
  };
  statements.forEach(fill);

  return Array.from({ length: scope.file.lineCount }, (_, index) => byLine.get(index + 1));
}

async function followLinesOf(
  context: LineageContext,
  scope: FileScope,
  options: Pick<WalkOptions, "enough"> & { readonly goal: keyof typeof MAX_LINES },
): Promise<FollowedCode | undefined> {
  const ranges = rangesOf(scope);
  const count = ranges.reduce((sum, { start, end }) => sum + end - start + 1, 0);
  if (scope.kind === "file" || count > MAX_LINES[options.goal]) return undefined;
  const code = await parseLines(scope.file, ranges);
  const statements = ranges.flatMap((range) => selectStatements(code, range));

  const followed = await followStatements(context, scope.file, { code, statements, ranges }, options);
  return followed.cut || followed.isPartial || followed.edits.length === 0 ? undefined : followed;
}
