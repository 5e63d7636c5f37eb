import type { CodeReader } from "../../source/index.ts";
import { type FileScope, type GoneTarget, type Scope, unitScope, wholeFile } from "../../source/scope.ts";
import { problemWith, type SourceFile } from "../../source/source-file.ts";
import { closest } from "../../support/closest.ts";
import { inputError, UltragitError } from "../../support/errors.ts";
import { counted } from "../../support/words.ts";
import { anchorOf, findUnits, unitAtLine } from "../../syntax/anchors.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { findTarget, type ParsedTarget, parseTarget, type TargetInput, unknownFile } from "./target.ts";

const NAMES_SUGGESTED = 5;

/** The code that the user means, or an error that names what is close. */
export async function resolveScope(input: TargetInput, code: CodeReader): Promise<Scope> {
  const { location, snapshot } = code;
  const target = await findTarget(location, snapshot, input);
  if (!target) throw await unknownFile(location, snapshot, input);
  const narrowings = [target.anchor ?? target.line, input.lines].filter((part) => part !== undefined).length;
  if (target.kind === "directory") {
    if (narrowings === 0) return { kind: "directory", path: target.path };
    const hint = "Name a file in it; `ultragit find NAME` tells which.";
    throw inputError("usage", `${target.path} is a directory, so it has no anchors or lines`, hint);
  }
  if (narrowings > 1)
    throw inputError("usage", "the target names a unit, and --lines names lines", "Give one of them.");

  const file = await code.readSource(target.path);
  if (!file) throw await unknownFile(location, snapshot, input);
  if (input.exactLine && target.line !== undefined) return linesScope(file, { start: target.line, end: target.line });
  return input.lines === undefined ? narrowScope(file, target) : linesScope(file, parseLines(input.lines));
}

/** What the input may have meant, if `error` from {@link resolveScope} says that it does not exist. Otherwise none. */
export function listGoneTargets(error: unknown, input: TargetInput, { location }: CodeReader): GoneTarget[] {
  if (!(error instanceof UltragitError && error.code.endsWith("_not_found"))) return [];
  const readings = parseTarget(location, input).filter(({ line }) => line === undefined);
  return readings.map(({ path, anchor }) => ({ kind: "gone", path, anchor }));
}

/** For commands that write, which must not pick one of several. */
export function requireOneUnit(scope: Scope): void {
  if (scope.kind !== "units" || scope.units.length === 1) return;
  const anchors = scope.units.map((unit) => anchorOf(unit, scope.file.units));
  const message = `"${scope.anchor}" matches ${anchors.length} units in ${scope.path}: ${anchors.join(", ")}`;
  throw inputError("ambiguous_anchor", message, "Name one of them in full.");
}

function narrowScope(file: SourceFile, { anchor, line }: ParsedTarget): FileScope {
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
  const known = file.units.map(({ name }) => name);
  const names = closest(anchor, known, NAMES_SUGGESTED);
  const cause = problemWith(file) ?? (file.language ? undefined : "ultragit has no grammar for it");
  const message = `${file.path} has no unit named "${anchor}"${cause ? ` (${cause})` : ""}`;
  const hint = names.length > 0 ? `The closest are: ${names.join(", ")}.` : "Name the whole file, or use --lines A:B.";
  return inputError("anchor_not_found", message, hint);
}
