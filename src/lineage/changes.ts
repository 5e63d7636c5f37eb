import { type Commit, readCommits } from "../git/commits.ts";
import { gitFailure } from "../git/git.ts";
import { isUnreadable } from "../git/unreadable.ts";
import type { Scope } from "../source/scope.ts";
import { uniqueBy } from "../support/collections.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { LineageContext } from "./context.ts";
import { rankCommits } from "./lines/blame.ts";
import { followLines } from "./lines/line-map.ts";
import { findLineChanges } from "./statements/lines.ts";
import type { ChangeKind } from "./units/changes.ts";
import { findPredecessor } from "./units/match.ts";
import { traceUnit } from "./units/trace.ts";

/** A commit that changed a scope, with the names that the scope had there. */
export interface Change {
  readonly commit: Commit;
  readonly file: string;
  readonly anchor: string | null;
  readonly changes: readonly ChangeKind[];
}

type Step = Omit<Change, "commit"> & { readonly commit: string };

export async function findChanges(context: LineageContext, scope: Scope, newest: number): Promise<Change[]> {
  const steps = uniqueBy(await findSteps(context, scope, newest), ({ commit }) => commit);
  const ids = steps.map(({ commit }) => commit);
  const commits = await readCommits(context.workspace.repo, ids);
  return steps.flatMap(({ commit: id, file, anchor, changes }) => {
    const commit = commits.get(id);
    return commit ? [{ commit, file, anchor, changes }] : [];
  });
}

async function findSteps(context: LineageContext, scope: Scope, newest: number): Promise<Step[]> {
  const { workspace, snapshot, paths } = context;
  const tip = snapshot.commit;
  if (!tip) return [];
  const log = (path: string, ...args: string[]): Promise<Step[]> =>
    readLog(workspace, path, [...(newest > 0 ? [`--max-count=${newest}`] : []), tip, ...args]);
  if (scope.kind === "directory") return log(scope.path, "--no-patch", "--", scope.path);

  const followed = scope.kind === "lines" ? await findLineChanges(context, scope, newest) : undefined;
  const known = followed?.steps.map((step) => ({ ...step, anchor: null })) ?? [];
  const committed = await paths.committedVersion(scope.file);
  if (!committed || followed?.isComplete) return known;
  const { path, text, lineCount } = committed;
  if (scope.kind === "file") return log(path, "--follow", "--name-status", "--", path);
  if (scope.kind === "lines") {
    const lines = followLines(scope.file.text, text, scope.lines);
    if (!lines || lines.start > lineCount) return known;
    const logged = await log(path, "--no-patch", `-L${lines.start},${Math.min(lines.end, lineCount)}:${path}`);
    return known.length > 0 ? interleave(context, known, logged) : logged;
  }
  const traces = scope.units.map((present) => {
    const unit = findPredecessor(committed, scope.file, present);
    return unit ? traceUnit(workspace, { commit: tip, file: path, unit }) : [];
  });
  return (await Promise.all(traces)).flat();
}

/** Git also sees what was deleted between statements, and lines that were replaced by quite different ones. */
async function interleave({ workspace }: LineageContext, known: Step[], logged: Step[]): Promise<Step[]> {
  const steps = new Map([...logged, ...known].map((step) => [step.commit, step]));
  const commits = await readCommits(workspace.repo, steps.keys());
  const oldestFirst = [...(await rankCommits(workspace.repo, [...commits.values()])).keys()];
  return oldestFirst.flatMap((id, index) => {
    const step = steps.get(id);
    return step && index > 0 && step.changes.includes("introduced") ? { ...step, changes: ["body"] } : (step ?? []);
  });
}

async function readLog({ repo, report }: Workspace, path: string, options: readonly string[]): Promise<Step[]> {
  const args = ["log", "-z", "--format=%x01%H", "--no-notes", ...options];
  const { status, stdout, stderr } = await repo.git.attempt(args);
  if (status !== 0) {
    if (!isUnreadable(gitFailure(args, stderr))) throw gitFailure(args, stderr);
    report.warn(`the history of ${path} is cut short, since git could not read all of it`);
  }
  const records = stdout.split("\x01").slice(1).reverse();
  return records.map((record) => {
    const [commit = "", kind = "", ...paths] = record.split("\0").filter(Boolean);
    return { commit: commit.trim(), file: paths.at(-1) ?? path, anchor: null, changes: parseStatus(kind.trim()) };
  });
}

/** Git gives a status only for a single file. */
function parseStatus(status: string): ChangeKind[] {
  if (/^[AC]/.test(status)) return ["introduced"];
  if (status.startsWith("R")) return status === "R100" ? ["moved"] : ["body", "moved"];
  return status === "" ? [] : ["body"];
}
