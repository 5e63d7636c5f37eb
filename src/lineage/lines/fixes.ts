/**
 * The fixes and reverts among the last writers of some lines. Following statements also finds those behind a later edit
 * or move, but takes seconds where this takes one blame and no parse.
 */

import type { Commit } from "../../git/commits.ts";
import { IMPORT_OR_COMMENT } from "../../languages/patterns.ts";
import { isDefined } from "../../support/collections.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { excerptMessage } from "../commits/excerpt.ts";
import { classifyMessage } from "../commits/kind.ts";
import { type BlamedFile, blameLines } from "./blame.ts";

export interface Fix {
  readonly commit: Commit;
  readonly isRevert: boolean;
  readonly excerpt: string;
  /** The lines that it wrote, in order. */
  readonly lines: readonly number[];
}

/** Punctuation and at most one word, such as `} else {` or an entry in a list of imports. */
const TRIVIAL_LINE = /^\W*\w*\W*$/;

/** `file` is the version at `tip`. */
export async function findFixes(
  workspace: Workspace,
  tip: string,
  file: BlamedFile,
  ranges: readonly LineRange[],
): Promise<Fix[]> {
  const texts = ["", ...file.text.split("\n").map((line) => line.trim())];
  const wanted = [...texts.entries()]
    .filter(([line]) => ranges.some(({ start, end }) => start <= line && line <= end))
    .filter(([, text]) => !TRIVIAL_LINE.test(text) && !IMPORT_OR_COMMENT.test(text))
    .map(([line]) => line);
  const single = wanted.map((line) => ({ start: line, end: line }));
  const writers = await blameLines(workspace, tip, { committed: file, file }, single);

  const fixes = [...Map.groupBy(wanted, (line) => writers[line - 1])].map(async ([commit, blamed]) => {
    // The commit at which a history begins is blamed for all that came before.
    if (!commit?.parents[0] || workspace.repo.boundary.has(commit.id)) return undefined;
    const kind = classifyMessage(commit);
    if (kind === "change") return undefined;
    const bytes = (await commitSnapshot(workspace.repo, commit.parents[0]).read(file.path))?.bytes;
    // A line that the parent has too was only moved or indented.
    const older = new Set(((bytes && decodeSource(bytes)) ?? "").split("\n").map((line) => line.trim()));
    const lines = blamed.filter((line) => !older.has(texts[line] ?? ""));
    const excerpt = excerptMessage(
      commit,
      lines.map((line) => texts[line] ?? ""),
    );
    return lines.length > 0 ? { commit, isRevert: kind === "revert", excerpt, lines } : undefined;
  });
  return (await Promise.all(fixes)).filter(isDefined);
}
