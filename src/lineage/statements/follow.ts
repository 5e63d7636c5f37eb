import { findBlob } from "../../git/trees.ts";
import { overlap } from "../../source/scope.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { timed } from "../../support/log.ts";
import {
  findStatementAt,
  type ParsedCode,
  parseStatements,
  type Statement,
  tokensIn,
} from "../../syntax/statements.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { Token } from "../../syntax/tokens.ts";
import type { LineRange } from "../../syntax/unit.ts";
import type { LineageContext } from "../context.ts";
import type { Claim, Track } from "./step.ts";
import { type StatementTrace, traceStatements, type WalkOptions } from "./walk.ts";

export interface FollowedCode extends StatementTrace {
  readonly statements: readonly Statement[];
  /** Today's tokens, to which the claims of the edits point. */
  readonly tokens: readonly Token[];
}

/** The lines of the statement at a line, or that line alone if there is none. */
export async function statementAt(file: SourceFile, line: number): Promise<LineRange> {
  const lines = { start: line, end: line };
  return findStatementAt(await parseLines(file, [lines]), line)?.lines ?? lines;
}

const parses = new WeakMap<SourceFile, Map<string, Promise<ParsedCode>>>();

export function parseLines(file: SourceFile, ranges: readonly LineRange[]): Promise<ParsedCode> {
  return parses
    .getOrInsertComputed(file, () => new Map())
    .getOrInsertComputed(JSON.stringify(ranges), () =>
      parseStatements(file.skipped ? undefined : file.language, file.text, ranges),
    );
}

/** The outermost statements that start within the lines, after the one in which the lines begin, if any. */
export function selectStatements(code: ParsedCode, range: LineRange): Statement[] {
  const starts = ({ lines }: Statement): boolean => range.start <= lines.start && lines.start <= range.end;
  const [token] = code.tokens.filter(({ line }) => overlap({ start: line, end: line }, range));
  const first = findStatementAt(code, token?.line ?? range.start);
  const selected = first ? [first] : [];
  for (const statement of code.statements) {
    if (starts(statement) && statement.start >= (selected.at(-1)?.end ?? 0)) selected.push(statement);
  }
  return selected;
}

/** Follows the statements, and of their tokens those on the `ranges`. */
export async function followStatements(
  { workspace, snapshot }: LineageContext,
  file: SourceFile,
  { code, statements, ranges }: { code: ParsedCode; statements: readonly Statement[]; ranges: readonly LineRange[] },
  options: Omit<WalkOptions, "ignored">,
): Promise<FollowedCode> {
  const tokens: Token[] = [];
  const tracks = statements.map((statement): Track => {
    const claims = new Map<number, Claim>();
    for (const token of tokensIn(code, statement)) {
      const isAsked =
        token.role !== "type" && ranges.some(({ start, end }) => start <= token.line && token.line <= end);
      if (isAsked) claims.set(token.offset - statement.start, [tokens.push(token) - 1, 1]);
    }
    return { start: statement.start, end: statement.end, claims, isAsked: true };
  });
  const [committed, ignoreFile] = await Promise.all([
    snapshot.commit && findBlob(workspace.repo, snapshot.commit, file.path),
    snapshot.read(".git-blame-ignore-revs"),
  ]);
  const ignored =
    (ignoreFile?.bytes && decodeSource(ignoreFile.bytes))?.toLowerCase().match(/(?<=^\s*)[0-9a-f]{40,64}\b/gm) ?? [];
  const version = { file: file.path, blob: file.blob, text: file.text };
  const start = { version, isCommitted: committed === file.blob, tracks };
  const trace = await timed("follow statements", () =>
    traceStatements(workspace, snapshot, start, { ...options, ignored }),
  );
  return { ...trace, statements, tokens };
}
