import * as v from "valibot";
import type { Commit } from "../../git/commits.ts";
import type { GitConfig } from "../../git/config.ts";
import { pullRequestOf } from "../../git/forge.ts";
import { PENDING } from "../../notes/pending.ts";
import { type Block, commitId, dim, type Inline, paragraph, warn } from "../../pipeline/render/document.ts";
import { counted, shortCommit } from "../../support/words.ts";

export const CommitSchema = v.object({
  commit: v.string(),
  timestamp: v.string(),
  author: v.string(),
  subject: v.string(),
  body: v.string(),
  pr: v.nullable(v.object({ number: v.number(), url: v.nullable(v.string()) })),
});

export type CommitResult = v.InferOutput<typeof CommitSchema>;

export function commitResultOf({ id, timestamp, author, subject, body }: Commit, config: GitConfig): CommitResult {
  return { commit: id, timestamp, author, subject, body, pr: pullRequestOf(subject, config) };
}

export function commitLabel(commit: string): Inline {
  return commit === PENDING ? warn(PENDING) : commitId(shortCommit(commit));
}

const BODY_LINES_SHOWN = 8;
const SIGN_OFF = /^([\w-]+-(by|to)|Change-Id|Cc): /i;

/** The start of a message's body, without sign-offs and blank lines. */
export function bodyView(body: string): Block[] {
  const lines = body.split("\n").filter((line) => /\w/.test(line) && !SIGN_OFF.test(line));
  const shown = lines.length > BODY_LINES_SHOWN + 1 ? lines.slice(0, BODY_LINES_SHOWN) : lines;
  const rest = lines.length - shown.length;
  return shown.length === 0 ? [] : [paragraph(shown.join("\n"), rest > 0 && dim(`\n… ${counted(rest, "more line")}`))];
}
