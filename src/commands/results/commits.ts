import * as v from "valibot";
import type { Commit } from "../../git/commits.ts";
import type { GitConfig } from "../../git/config.ts";
import { findPullRequest } from "../../git/forge.ts";
import { PENDING } from "../../notes/catalog.ts";
import {
  type Block,
  commitId,
  dim,
  type Inline,
  paragraph,
  strong,
  verbatim,
  warn,
} from "../../pipeline/render/document.ts";
import { shortCommit } from "../../support/words.ts";

export const CommitSchema = v.object({
  commit: v.string(),
  timestamp: v.string(),
  author: v.string(),
  subject: v.string(),
  body: v.string(),
  pr: v.nullable(v.object({ number: v.number(), url: v.nullable(v.string()) })),
});

type CommitResult = v.InferOutput<typeof CommitSchema>;

export function toCommitResult({ id, timestamp, author, subject, body }: Commit, config: GitConfig): CommitResult {
  return { commit: id, timestamp, author, subject, body, pr: findPullRequest(subject, config) };
}

export function commitLabel(commit: string): Inline {
  return commit === PENDING ? warn(PENDING) : commitId(shortCommit(commit));
}

export function commitTitle(commit: string, subject: string): Inline {
  return [commitLabel(commit), " ", strong(subject)];
}

export function patchView(patch: string | null | undefined): Block[] {
  return patch ? [verbatim(patch.replace(/\n$/, ""), "diff")] : [];
}

const SHOWN = { passages: 6, characters: 480 };
const SIGN_OFF = /^([\w-]+-(by|to)|Change-Id|Cc): /i;
/** A line break that only wraps a sentence: after a long line, and before no list item or trailer. */
const SOFT_BREAK = /(?<=.{45})\n(?!\s*([-*>]|\d+[.)]|[\w-]+:) ) {0,3}(?=\S)/g;

/** The start of a message's body, reflowed and without sign-offs. */
export function bodyView(body: string): Block[] {
  const passages = body
    .replace(SOFT_BREAK, " ")
    .split("\n")
    .filter((line) => /[\p{L}\d]/u.test(line) && !SIGN_OFF.test(line));
  const whole = passages.join("\n");
  const start = passages.slice(0, SHOWN.passages).join("\n");
  const shown = start.length > SHOWN.characters ? start.slice(0, SHOWN.characters).replace(/\s+\S*$/, "") : start;
  return shown === "" ? [] : [paragraph(shown, shown !== whole && dim(" …"))];
}

export const CompanionSchema = v.object({
  file: v.string(),
  because: v.string(),
  together: v.number(),
  of: v.number(),
});
