import { isInForce } from "../../check/rules/finding.ts";
import type { Context } from "../../commands/context.ts";
import { openPortsWithoutUpkeep } from "../../commands/query.ts";
import { toDependentResult } from "../../commands/results/notes.ts";
import { type Ports, type Question, queryWhole } from "../../pipeline/index.ts";
import { resolveScope } from "../../pipeline/scope/resolve.ts";
import type { ScoredPart } from "../../pipeline/score/index.ts";
import { rankDependents, rankNotes } from "../../pipeline/score/rank.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { shortCommit, truncate } from "../../support/words.ts";
import { openSnapshot } from "../../workspace/snapshot.ts";
import { type Fact, wantsHistory } from "./conversation.ts";
import type { Touch } from "./touches.ts";

/** The kinds of fact, the most important first. */
const KINDS = ["Constraint", "Needed by", "Rejected", "Link", "Revert", "Fix"] as const;
/** Of these best reasons, only the fixes and reverts are told. */
const REASONS = 3;
const QUOTE_LENGTH = 220;

interface RankedFact extends Fact {
  readonly kind: (typeof KINDS)[number];
}

/** What bears on the touched lines, and cannot be seen in them. */
export async function findFacts(touches: readonly Touch[], context: Context): Promise<Fact[]> {
  const workspace = await context.workspace();
  const ports = await openPortsWithoutUpkeep(workspace, await openSnapshot(workspace.repo));
  const facts = await Promise.all(touches.map((touch) => queryTouch(touch, ports)));
  return facts.flat().sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

/** On one line and escaped, so that the repository's text cannot pass for ours. */
export function quote(text: string, length = QUOTE_LENGTH): string {
  return JSON.stringify(truncate(text, length));
}

/** A path or a name, which is quoted only if it could pass for prose. */
export function label(name: string): string {
  return /^[^\s"]*$/.test(name) ? name : quote(name);
}

async function queryTouch(touch: Touch, ports: Ports): Promise<RankedFact[]> {
  const input = { path: touch.file, lines: `${touch.lines.start}:${touch.lines.end}` };
  // An ignored or binary file among several must not hide what is known of the others.
  const scope = await resolveScope(input, ports.code).catch((error) => debug(messageOf(error)));
  if (!scope) return [];
  const question: Question = {
    roles: ["describes", "depends"],
    comments: true,
    ...(wantsHistory(touch) && { reasons: REASONS }),
  };
  return listFacts(await queryWhole(scope, question, ports), touch);
}

function listFacts({ notes, assumptions, comments, explanation }: ScoredPart, touch: Touch): RankedFact[] {
  const facts: RankedFact[] = [];
  const add = (kind: RankedFact["kind"], where: string, text: string, key = `${where} ${text}`): void => {
    facts.push({ kind, key: `${kind} ${key}`, text: `${kind} ${where}: ${text}` });
  };
  const name = (file: string, anchor: string | undefined): string => label(anchor ? `${file}::${anchor}` : file);

  for (const note of rankNotes(notes)
    .filter(({ place }) => place.match !== "gone")
    .filter(isInForce)) {
    const where = name(note.place.file, note.place.anchor) + (note.status === "current" ? "" : ` (${note.status})`);
    const id = note.region.id;
    for (const { text } of note.reading.constraints)
      add("Constraint", `on ${where}`, quote(text), `${note.place.file} ${note.place.anchor} ${text}`);
    for (const text of note.region.rejected ?? []) add("Rejected", `for ${where}`, quote(text), `${id} ${text}`);
  }
  for (const { file, anchor, nature } of rankDependents(assumptions).map(toDependentResult)) {
    add("Needed by", name(file, anchor), quote(nature));
  }
  for (const { file, line, text, kind } of comments) {
    const isInView = file === touch.file && line >= touch.lines.start && line <= touch.lines.end;
    if (kind === "reason" || (isInView && !touch.isEdit)) continue;
    add(kind === "link" ? "Link" : "Constraint", `at ${label(file)}:${line}`, quote(text), `${file} ${text}`);
  }
  for (const { kind, commit, excerpt, lines } of explanation?.reasons ?? []) {
    if (kind !== "fix" && kind !== "revert") continue;
    const where = `${shortCommit(commit.id)} wrote ${label(touch.file)}${lines ? `:${lines.start}` : ""}`;
    add(
      kind === "fix" ? "Fix" : "Revert",
      where,
      quote([commit.subject, excerpt].filter(Boolean).join(". ")),
      commit.id,
    );
  }
  return facts;
}
