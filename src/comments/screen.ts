/** Quick tests for whether some lines can have a constraint or a link. They parse nothing, and err towards yes. */

import { posix } from "node:path";
import type { LineRange } from "../syntax/unit.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { classify } from "./classify.ts";
import { openFiles } from "./files.ts";
import { guessMentionKeys, joinRoughly } from "./mentions.ts";
import { splitSentences } from "./sentences.ts";

/** A comment that opens a block explains the block's head. */
const LINES_BELOW = 6;
const COMMENT = /^\s*(?:\*|--|"""|''')|(?:^|\s)(?:\/[/*]|#|<!--)/;
/** A name in a place where it could be declared. */
const DECLARED = /\w+(?=[ \t]*(?:[(<=:{[;]|$)| (?:extends|implements|struct|interface)\b)/gm;

/** The lines in which a comment on these can stand: from the start of the top-level code that they begin in. */
export function findSurroundings(texts: readonly string[], { start, end }: LineRange): LineRange {
  const first = texts.findLastIndex((text, index) => index < start && /^\S/.test(text) && !texts[index - 1]?.trim());
  return { start: Math.max(0, first) + 1, end: Math.min(texts.length, end + LINES_BELOW) };
}

/** Whether the comments on the wanted lines of a file may state a constraint or a link. */
export function mayStateRule(texts: readonly string[], isWanted: (line: number) => boolean): boolean {
  let isInDocstring = false;
  const lines = texts.flatMap((text, index) => {
    const isComment = isInDocstring || COMMENT.test(text);
    if (text.split('"""').length === 2) isInDocstring = !isInDocstring;
    return isComment && isWanted(index + 1) ? { line: index + 1, text } : [];
  });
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
