/** Quick tests for whether some lines can have a constraint or a link. They parse nothing, and err towards yes. */

import { posix } from "node:path";
import type { GrepLine } from "../git/grep.ts";
import type { LineRange } from "../syntax/unit.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { classify } from "./classify.ts";
import { openFiles } from "./files.ts";
import { guessMentionKeys, joinRoughly } from "./mentions.ts";
import { findEnclosingHeads } from "./nearby.ts";
import { splitSentences } from "./sentences.ts";

interface Line extends GrepLine {
  /** Also true for code with a comment after it. */
  readonly isComment: boolean;
}

const TRAILING_COMMENT = /^\s*[\w})\]].*\s(?:\/[/*]|#)/;
const COMMENT = /^\s*(?:\*|--|"""|''')|(?:^|\s)(?:\/[/*]|#|<!--)/;
/** A name in a place where it could be declared. */
const DECLARED = /\w+(?=[ \t]*(?:[(<=:{[;]|$)| (?:extends|implements|struct|interface)\b)/gm;

/** The lines on which a comment about the ranges can stand: their paragraphs, and those of the blocks' heads around them. */
export function findSurroundings(text: string, ranges: readonly LineRange[]): Line[] {
  const texts = ["", ...text.split("\n")];
  let [paragraph, isInDocstring] = [0, false];
  const lines = texts.map((text, line) => {
    const isComment = isInDocstring || COMMENT.test(text);
    if (text.split('"""').length === 2) isInDocstring = !isInDocstring;
    if (!isComment && text.trim() === "") paragraph++;
    return { line, text, isComment, paragraph };
  });
  const code = lines.map(({ text, isComment }) => (isComment && !TRAILING_COMMENT.test(text) ? undefined : text));
  const near = ranges.flatMap(({ start, end }) => {
    const first = code.findIndex((text, line) => line >= start && text?.trim());
    return [...lines.slice(start, end + 1), ...findEnclosingHeads(code, first).map((head) => lines[head])];
  });
  const paragraphs = new Set(near.map((each) => each?.paragraph));
  return lines.filter((each) => each.line > 0 && paragraphs.has(each.paragraph));
}

/** Whether the comments among the lines may state a constraint or a link. */
export function mayStateRule(all: readonly Line[]): boolean {
  const lines = all.filter(({ isComment }) => isComment);
  const sentences = splitSentences({ text: joinRoughly(lines), lines: { start: 1, end: 1 } });
  return classify(sentences)?.kind === "constraint" || guessMentionKeys(lines) !== undefined;
}

/** Whether a comment in another file of the commit may link to this file, or to a unit that `code` declares. */
export async function mayBeLinkedTo(
  workspace: Workspace,
  commit: string,
  path: string,
  code: string,
): Promise<boolean> {
  const words = new Set([posix.basename(path), ...(code.match(DECLARED) ?? [])]);
  const candidates = await scanLinks(workspace, commit);
  return candidates.entries().some(([from, keys]) => from !== path && keys.some((key) => words.has(key)));
}

/** The search is cached, and from then on reads only the files that change. */
export function scanLinks(workspace: Workspace, commit: string): Promise<Map<string, string[]>> {
  return openFiles(workspace, commitSnapshot(workspace.repo, commit)).linkCandidates();
}
