import { loadSourceFile, problemWith, type SourceFile } from "../../source/source-file.ts";
import { closest } from "../../support/closest.ts";
import { inputError, type UltragitError } from "../../support/errors.ts";
import { counted } from "../../support/words.ts";
import { anchorOf, findUnits, unitAtLine } from "../../syntax/anchors.ts";
import type { LineRange, Unit } from "../../syntax/unit.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findTarget, type Target, type TargetInput, unknownFile } from "./target.ts";

/** The code that a command is about. */
export type Scope = DirectoryScope | FileScope;

export interface DirectoryScope {
  readonly kind: "directory";
  readonly path: string;
}

export type FileScope = { readonly path: string; readonly file: SourceFile } & (
  | { readonly kind: "file" }
  | { readonly kind: "lines"; readonly lines: LineRange }
  /** Several units when the anchor is ambiguous, and never none. */
  | { readonly kind: "units"; readonly anchor: string; readonly units: readonly [Unit, ...Unit[]] }
);

const NAMES_OFFERED = 5;

/** The first stage: from what was typed to the code that it means, or an error that says what was near. */
export async function resolveScope(workspace: Workspace, snapshot: Snapshot, input: TargetInput): Promise<Scope> {
  const target = await findTarget(workspace.repo, snapshot, input);
  if (!target) throw await unknownFile(workspace.repo, snapshot, input);
  const narrowings = [target.anchor ?? target.line, input.lines].filter((part) => part !== undefined).length;
  if (target.kind === "directory") {
    if (narrowings === 0) return { kind: "directory", path: target.path };
    const hint = "Name a file in it; `ultragit find NAME` tells which.";
    throw inputError("usage", `${target.path} is a directory, so it has no anchors or lines`, hint);
  }
  if (narrowings > 1)
    throw inputError("usage", "the target names a unit, and --lines names lines", "Give one of them.");

  const file = await loadSourceFile(workspace, snapshot, target.path);
  if (!file) throw await unknownFile(workspace.repo, snapshot, input);
  const problem = problemWith(file);
  if (problem) workspace.report.warn(problem);
  return input.lines === undefined ? narrowed(file, target) : linesScope(file, parseLines(input.lines));
}

export function wholeFile(file: SourceFile): FileScope {
  return { kind: "file", path: file.path, file };
}

export function unitScope(file: SourceFile, unit: Unit): FileScope {
  return { kind: "units", path: file.path, file, anchor: anchorOf(unit, file.units), units: [unit] };
}

/** For commands that write, which must not pick one of several. */
export function requireOneUnit(scope: Scope): void {
  if (scope.kind !== "units" || scope.units.length === 1) return;
  const anchors = scope.units.map((unit) => anchorOf(unit, scope.file.units));
  const message = `"${scope.anchor}" matches ${anchors.length} units in ${scope.path}: ${anchors.join(", ")}`;
  throw inputError("ambiguous_anchor", message, "Name one of them in full.");
}

/** The units that the scope covers: those that it names, and their members. */
export function unitsIn(scope: FileScope): Unit[] {
  const { units } = scope.file;
  if (scope.kind === "file") return [...units];
  if (scope.kind === "lines") return units.filter(({ lines }) => overlap(lines, scope.lines));
  return units.filter((unit) => scope.units.some((named) => unit === named || isMember(unit, named, units)));
}

/** By its text, or by its name for a method that stands apart from its type, as in Rust, Go and C++. */
export function isMember(unit: Unit, owner: Unit, units: readonly Unit[]): boolean {
  const parent = unit.parent === null ? undefined : units[unit.parent];
  if (parent && (parent === owner || isMember(parent, owner, units))) return true;
  return owner.type !== "function" && owner.type !== "method" && unit.name.startsWith(`${owner.name}::`);
}

export function rangesOf(scope: FileScope): LineRange[] {
  if (scope.kind === "units") return scope.units.map(({ lines }) => lines);
  return [scope.kind === "lines" ? scope.lines : { start: 1, end: scope.file.lineCount }];
}

export function overlap(a: LineRange, b: LineRange): boolean {
  return a.start <= b.end && b.start <= a.end;
}

/** Whether `path` is `directory` or lies below it. */
export function isWithin(path: string, directory: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

function narrowed(file: SourceFile, { anchor, line }: Target): FileScope {
  if (line !== undefined) {
    const unit = unitAtLine(file.units, line);
    return unit ? unitScope(file, unit) : linesScope(file, { start: line, end: line });
  }
  if (anchor === undefined) return wholeFile(file);
  const [first, ...others] = findUnits(file.units, anchor);
  if (!first) throw unknownAnchor(file, anchor);
  return { kind: "units", path: file.path, file, anchor, units: [first, ...others] };
}

function parseLines(text: string): LineRange {
  const [, start, end = start] = /^(\d+)(?:[:,-](\d+))?$/.exec(text) ?? [];
  if (start !== undefined && Number(start) <= Number(end)) return { start: Number(start), end: Number(end) };
  throw inputError("usage", `"${text}" is not a range of lines`, "Write the first and the last line, as in 10:20.");
}

function linesScope(file: SourceFile, { start, end }: LineRange): FileScope {
  if (start < 1 || end > file.lineCount) {
    const message = `${file.path} has ${counted(file.lineCount, "line")}, so it has no line ${start < 1 ? start : end}`;
    throw inputError("line_out_of_range", message, "Lines count from 1.");
  }
  return { kind: "lines", path: file.path, file, lines: { start, end } };
}

function unknownAnchor(file: SourceFile, anchor: string): UltragitError {
  const names = closest(
    anchor,
    file.units.map(({ name }) => name),
    NAMES_OFFERED,
  );
  const cause = problemWith(file) ?? (file.language ? undefined : "ultragit has no grammar for it");
  const message = `${file.path} has no unit named "${anchor}"${cause ? ` (${cause})` : ""}`;
  const hint = names.length > 0 ? `The closest are: ${names.join(", ")}.` : "Name the whole file, or use --lines A:B.";
  return inputError("anchor_not_found", message, hint);
}
