/** What bears on the touched lines. Parsing a file takes longer than all else, so it is done only if it may pay. */

import { join, posix } from "node:path";
import { mayHaveComments } from "../../comments/files.ts";
import { findSurroundings, mayBeLinkedTo, mayStateRule } from "../../comments/screen.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { findFixes } from "../../lineage/lines/fixes.ts";
import { openNotes } from "../../notes/source/index.ts";
import { findExcluded } from "../../source/excluded.ts";
import { unique } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import { shortCommit } from "../../support/words.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { commitSnapshot, openSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Fact, label, quote } from "./message.ts";
import { findSpots, type Spots } from "./spots.ts";
import { readSmallFile, type Touch } from "./touches.ts";

/** The kinds of fact, the most important first. */
export const FACT_KINDS = ["Constraint", "Needed by", "Rejected", "Link", "Revert", "Fix"] as const;

export interface RankedFact extends Fact {
  readonly kind: (typeof FACT_KINDS)[number];
}

/** A touch with the file's text. Lines end with LF alone, since git may convert line endings. */
export interface Subject extends Touch, Spots {
  readonly text: string;
  /** Empty for a new file. */
  readonly committedText: string;
}

/** A longer read is a survey of the file. Its history would be slow to find, and mostly beside the point. */
const MAX_LINES_WITH_FIXES = 400;
const FIXES_PER_SPOT = 3;
const MESSAGE_LENGTH = 220;

/** One search for each touch and source of facts, so that a slow one holds back no other. */
export async function startSearches(touches: readonly Touch[], workspace: Workspace): Promise<Promise<RankedFact[]>[]> {
  const snapshot = await openSnapshot(workspace.repo);
  const committed = commitSnapshot(workspace.repo, snapshot.commit);
  const hasNotes = lazy(async () => !(await (await openNotes(workspace, snapshot)).isEmpty()));
  const reader = lazy(async () => (await import("./recorded.ts")).openReader(workspace, snapshot));
  const subjects = await Promise.all(touches.map((touch) => readSubject(touch, committed)));
  return subjects
    .filter(({ spots }) => spots.length > 0)
    .flatMap((subject) => [
      listFixes(subject, workspace, snapshot),
      hasNotes().then(async (may) => (may ? (await reader()).listNotes(subject) : [])),
      mayHaveRules(subject, workspace, snapshot).then(async (may) =>
        may ? (await reader()).listComments(subject) : [],
      ),
    ]);
}

/** Whether a comment on this line is new to the agent: it has neither just read it nor written it. */
export function isNews({ kind, spots, origins }: Subject, line: number): boolean {
  return kind === "edit" ? origins[line - 1] !== 0 : !spots.some(({ present }) => includes(present, line));
}

async function readSubject(touch: Touch, committed: Snapshot): Promise<Subject> {
  const bytes = (await committed.read(touch.file))?.bytes;
  const committedText = ((bytes && decodeSource(bytes)) ?? "").replaceAll("\r\n", "\n");
  const text = (readSmallFile(join(touch.root, touch.file)) ?? "").replaceAll("\r\n", "\n");
  return { ...touch, text, committedText, ...findSpots(touch, committedText, text) };
}

async function mayHaveRules(subject: Subject, workspace: Workspace, { commit }: Snapshot): Promise<boolean> {
  const { file, text, spots } = subject;
  const near = findSurroundings(
    text,
    spots.map(({ present }) => present),
  );
  const unseen = near.filter(({ line }) => isNews(subject, line));
  if (commit === undefined || (mayHaveComments(file) && mayStateRule(unseen))) return true;
  return mayBeLinkedTo(workspace, commit, file, near.map((each) => each.text).join("\n"));
}

async function listFixes(subject: Subject, workspace: Workspace, snapshot: Snapshot): Promise<RankedFact[]> {
  const { kind, file, committedText: text, spots, origins } = subject;
  const ranges = spots.map(({ committed }) => committed);
  // That a fix wrote a test matters only to someone who changes the test.
  const isSkimmed = TEST_FILE.test(file) || ranges.some(({ start, end }) => end - start >= MAX_LINES_WITH_FIXES);
  if (!snapshot.commit || text === "" || !mayHaveComments(file) || (kind === "read" && isSkimmed)) return [];
  const blamed = { path: file, text, lineCount: text.split("\n").length };
  const fixes = await findFixes(workspace, snapshot.commit, blamed, ranges);
  if (fixes.length === 0 || (await findExcluded(workspace, snapshot, [file])).size > 0) return [];

  return spots.flatMap(({ present, committed }) =>
    fixes
      .map((fix) => ({ ...fix, lines: fix.lines.filter((line) => includes(committed, line)) }))
      .filter(({ lines }) => lines.length > 0)
      .sort((a, b) => Number(b.isRevert) - Number(a.isRevert) || b.lines.length - a.lines.length)
      .slice(0, FIXES_PER_SPOT)
      .map(({ commit, isRevert, excerpt, lines }): RankedFact => {
        const name = label(posix.basename(file));
        const left = lines.map((line) => origins.indexOf(line) + 1).filter(Boolean);
        const span = unique([left[0], left.at(-1)]).join("-");
        const place = span
          ? `${span.includes("-") ? "lines in " : ""}${name}:${span}`
          : `what was replaced at ${name}:${present.start}`;
        const kind = isRevert ? "Revert" : "Fix";
        const message = quote([commit.subject, excerpt].filter(Boolean).join(". "), MESSAGE_LENGTH);
        return { kind, key: commit.id, text: `${kind} ${shortCommit(commit.id)} wrote ${place}: ${message}` };
      }),
  );
}

function includes({ start, end }: LineRange, line: number): boolean {
  return start <= line && line <= end;
}
