import type { Code } from "../../pipeline/query.ts";
import type { Scope } from "../../pipeline/scope/resolve.ts";
import type { SourceFile } from "../../source/source-file.ts";
import type { Unit } from "../../syntax/unit.ts";
import { committedVersion } from "../lines/blame.ts";
import { followLines } from "../lines/line-map.ts";
import type { ChangeKind } from "../units/changes.ts";
import { matchUnits } from "../units/match.ts";
import { traceUnit } from "../units/trace.ts";

/** A commit that changed a scope, under the names that it had there. */
export interface Change {
  readonly commit: string;
  readonly file: string;
  readonly anchor: string | null;
  readonly changes: readonly ChangeKind[];
}

/** Oldest first. `newest` is how many are needed, or 0 for all; more may come. */
export async function changesTo(code: Code, scope: Scope, newest: number): Promise<Change[]> {
  const tip = code.snapshot.commit;
  if (!tip) return [];
  const cap = newest > 0 ? [`--max-count=${newest}`] : [];
  if (scope.kind === "directory") return logged(code, scope.path, [...cap, "--no-patch", tip, "--", scope.path]);

  const committed = await committedVersion(code, scope.file);
  if (!committed) return [];
  const { path } = committed;
  if (scope.kind === "file") return logged(code, path, [...cap, "--follow", "--name-status", tip, "--", path]);
  if (scope.kind === "lines") {
    const lines = followLines(scope.file.text, committed.text, scope.lines);
    if (!lines || lines.start > committed.lineCount) return [];
    return logged(code, path, [
      ...cap,
      "--no-patch",
      `-L${lines.start},${Math.min(lines.end, committed.lineCount)}:${path}`,
      tip,
    ]);
  }
  const traces = scope.units.map((unit) => {
    const before = committedUnit(committed, scope.file, unit);
    return before ? traceUnit(code.workspace, { commit: tip, file: path, unit: before }) : [];
  });
  return (await Promise.all(traces)).flat();
}

export function committedUnit(committed: SourceFile, working: SourceFile, unit: Unit): Unit | undefined {
  if (committed.blob === working.blob) return unit;
  return matchUnits(committed, working).pairs.find(({ after }) => after === unit)?.before;
}

/** What is no unit has git's own history. */
async function logged({ workspace }: Code, path: string, args: readonly string[]): Promise<Change[]> {
  const { status, stdout } = await workspace.repo.git.attempt(["log", "-z", "--format=%x01%H", "--no-notes", ...args]);
  if (status !== 0) workspace.report.warn(`the history of ${path} is cut short, since git could not read all of it`);
  const records = stdout.split("\x01").slice(1).reverse();
  return records.map((record) => {
    const [commit = "", kind = "", ...paths] = record
      .split("\0")
      .filter(Boolean)
      .map((field, index) => (index < 2 ? field.trim() : field));
    return { commit, file: paths.at(-1) ?? path, anchor: null, changes: changesOf(kind) };
  });
}

/** Git gives a status only for a single file. */
function changesOf(status: string): ChangeKind[] {
  if (/^[AC]/.test(status)) return ["introduced"];
  if (status.startsWith("R")) return status === "R100" ? ["moved"] : ["body", "moved"];
  return status === "" ? [] : ["body"];
}
