/** How a command starts a query: upkeep first, then the read-only ports, then the pipeline. */

import { openComments } from "../comments/index.ts";
import { isPartialClone } from "../git/config.ts";
import { commitTime } from "../lineage/commits/ancestry.ts";
import { openLineage } from "../lineage/index.ts";
import type { IndexRebuild } from "../notes/index-writer.ts";
import { openNotes } from "../notes/source/index.ts";
import { CORRUPT_INDEX_ADVICE, type LinearScan } from "../notes/source/stored.ts";
import { unaskedRemote } from "../notes/sync/unfetched.ts";
import { type Ports, type Question, queryWhole } from "../pipeline/index.ts";
import type { TargetInput } from "../pipeline/scope/target.ts";
import type { ScoredPart } from "../pipeline/score/index.ts";
import { openCode } from "../source/index.ts";
import type { Scope, Target } from "../source/scope.ts";
import { timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { reportAll } from "../support/warning.ts";
import { runUpkeep } from "../upkeep/index.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Context } from "./context.ts";
import { findScope } from "./target.ts";

interface QueryPorts extends Ports {
  /** Set if upkeep had to read every note to build the index. */
  readonly rebuild: IndexRebuild | undefined;
}

/** Opens the work tree unless a snapshot is given. Warns if the clone lacks history, of which any part may be needed. */
export function openPorts(workspace: Workspace, given?: Snapshot, linear?: LinearScan): Promise<QueryPorts> {
  warnOfMissingHistory(workspace);
  return openPortsForNotes(workspace, given, linear);
}

/**
 * Warns of missing history only if there are notes, which it may hide. A command that also shows commits then calls
 * {@link warnIfCutShort}.
 */
export async function openPortsForNotes(
  workspace: Workspace,
  given?: Snapshot,
  linear?: LinearScan,
): Promise<QueryPorts> {
  const { repo, report } = workspace;
  const snapshot = given ?? (await openSnapshot(repo));
  const rebuild = await timed("upkeep", () => runUpkeep(workspace));
  if (rebuild?.cause === "corrupt") report.advise(CORRUPT_INDEX_ADVICE);
  return { ...(await openPortsWithoutUpkeep(workspace, snapshot, linear)), rebuild };
}

/** For a caller that must write no notes. */
export async function openPortsWithoutUpkeep(
  workspace: Workspace,
  snapshot: Snapshot,
  linear?: LinearScan,
): Promise<Ports> {
  const { repo, report } = workspace;
  const [notes, now] = await Promise.all([openNotes(workspace, snapshot, linear), commitTime(repo, snapshot.commit)]);
  const mayLackHistory = repo.shallow || isPartialClone(workspace.config);
  if (mayLackHistory && !(await notes.isEmpty())) warnOfMissingHistory(workspace);
  const remote = notes.version ? undefined : unaskedRemote(workspace);
  if (remote) {
    report.tip(
      `git clone brings no notes; if ${remote.name} has any, \`ultragit init\` or \`ultragit sync --fetch-only\` fetches them`,
    );
  }
  return {
    code: openCode(workspace, snapshot),
    comments: openComments(workspace, snapshot),
    lineage: openLineage(workspace, snapshot),
    notes,
    now,
  };
}

export function warnOfMissingHistory({ repo, config, report }: Workspace): void {
  if (repo.shallow) {
    report.warn(
      "this clone is shallow, so its history and notes are cut short; `git fetch --unshallow` brings the rest",
    );
  } else if (isPartialClone(config)) {
    report.warn("this clone is partial, so history that needs old file contents is cut short; they are never fetched");
  }
}

/**
 * Warns if the answer names a commit at which a shallow clone ends, since that commit stands for all before it. In a
 * partial clone it gives the cause of what the lineage could not read.
 */
export function warnIfCutShort(workspace: Workspace, { lineBlame, changes }: ScoredPart): void {
  const { repo, report } = workspace;
  const commits = [...lineBlame, ...changes.map(({ commit }) => commit)];
  const isCutShort = repo.shallow ? commits.some((commit) => commit && repo.boundary.has(commit.id)) : !report.complete;
  if (isCutShort) warnOfMissingHistory(workspace);
}

/** Opens the ports for the snapshot that the input names, and finds its target there. */
export async function openTarget(
  context: Context,
  input: TargetInput & { readonly rev?: string | undefined },
  open = openPorts,
): Promise<{ ports: Ports; target: Scope }> {
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo, input.rev);
  // Git reads history for the notes while the file is parsed. Neither is left running if the other fails.
  const [ports, target] = [open(workspace, snapshot), findScope(workspace, input, snapshot)];
  await Promise.allSettled([ports, target]);
  return { target: await target, ports: await ports };
}

/** Runs the pipeline on a target as a whole, and reports its warnings. */
export async function ask(
  { report }: { readonly report: Reporter },
  target: Target,
  question: Omit<Question, "byFile">,
  ports: Ports,
): Promise<ScoredPart> {
  // Fetch comes after blame, but comments do not depend on it, so their search starts now. A failure is thrown in fetch.
  if (question.comments && target.kind !== "gone") ports.comments.commentsOn(target).catch(() => {});
  const answer = await timed("query", () => queryWhole(target, question, ports));
  reportAll(report, answer.warnings);
  return answer;
}
