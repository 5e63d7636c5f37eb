import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { unique } from "../../support/collections.ts";
import { listFolder } from "../../support/files.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Rewrite } from "./carry.ts";
import { rememberUnclaimed } from "./unclaimed.ts";

/**
 * The hook script records each rewrite before it starts the binary, so none is lost if the binary is missing or killed.
 * An entry is a line with its kind, a line for each `OLD NEW`, and `end`. A rebase adds `onto COMMIT`, and `done`
 * before each step of its plan.
 */

const ABANDONED_AFTER_MS = 60_000;

interface Step {
  readonly from: string;
  readonly to: string;
  readonly kind: string;
}

/** Beside the cache folder rather than in it, since a cache may be deleted. */
export function journalDir(repo: Repository): string {
  return join(repo.commonDir, "ultragit-rewrites");
}

export function journalFiles(repo: Repository): string[] {
  return listFolder(journalDir(repo)).map((name) => join(journalDir(repo), name));
}

/** Carries the notes of every recorded rewrite, then deletes the records. It is safe to repeat. */
export async function drainJournal(workspace: Workspace): Promise<void> {
  const files = journalFiles(workspace.repo).flatMap(readWhole);
  if (files.length === 0) return;
  const rewrites = parseJournal(files.map(({ text }) => text).join(""));
  const [{ updateNotes }, { carryReported }] = await Promise.all([import("../store.ts"), import("./carry.ts")]);
  const options = { message: "Carry notes to rewritten commits", skipIndex: true };
  const carried = await updateNotes(workspace, options, (draft) => carryReported(workspace, draft, rewrites));
  const linked = new Set(carried.filter(({ regions }) => !regions).map(({ from, to }) => from + to));
  rememberUnclaimed(
    workspace.repo,
    rewrites.filter(({ from, to }) => !linked.has(from + to)),
  );
  for (const { path } of files) rmSync(path, { force: true });
}

/** Empty while a hook is still writing the file, or if another process has just removed it. */
function readWhole(path: string): { path: string; text: string }[] {
  try {
    const text = readFileSync(path, "utf8");
    const isWhole = text.endsWith("end\n") || statSync(path).mtimeMs < Date.now() - ABANDONED_AFTER_MS;
    return isWhole ? [{ path, text: text.endsWith("end\n") ? text : `${text}\nend\n` }] : [];
  } catch {
    return [];
  }
}

function parseJournal(journal: string): Rewrite[] {
  const steps = journal.split(/^end\n/m).flatMap(parseEntry);
  const settled = new Set(steps.filter(({ kind }) => kind === "rebase").map(({ from }) => from));
  // The final report of a rebase replaces the picks that were recorded while it ran.
  const final = steps.filter(({ kind, from }) => kind !== "step" || !settled.has(from));
  const sources = Map.groupBy(final, ({ kind, to }) => `${kind} ${to}`);
  const isSquash = ({ kind, to }: Step): boolean =>
    kind === "squash" || unique(sources.get(`${kind} ${to}`)?.map(({ from }) => from) ?? []).length > 1;
  return final.map((step) => ({ from: step.from, to: step.to, operation: isSquash(step) ? "squash" : "amend" }));
}

function parseEntry(entry: string): Step[] {
  const kind = entry.split("\n", 1)[0] ?? "";
  const pairs = entry.matchAll(/^([0-9a-f]{40,64}) ([0-9a-f]{40,64})\b/gm);
  const steps = [...pairs].map(([, from = "", to = ""]) => ({ from, to, kind }));
  return kind === "rebase" ? withoutSkipped(steps, entry) : steps;
}

/**
 * Git reports a skipped or emptied commit as rewritten to the commit before it. That looks like a fixup, but the note
 * must not be carried.
 */
function withoutSkipped(steps: readonly Step[], entry: string): Step[] {
  const plan = [...entry.matchAll(/^done (\w+) (?:-[Cc] )?([0-9a-f]{4,64})\b/gm)];
  const stepOf = (commit: string): string | undefined => plan.findLast(([, , id = ""]) => commit.startsWith(id))?.[1];
  const taken = new Set([/^onto (\w+)/m.exec(entry)?.[1]]);
  return steps.filter(({ from, to }) => {
    const wasThere = taken.has(to) || stepOf(to) !== undefined;
    taken.add(to);
    return !wasThere || /^[fs]/.test(stepOf(from) ?? "");
  });
}
