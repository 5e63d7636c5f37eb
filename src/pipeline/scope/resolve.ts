import type { CodeReader } from "../../source/index.ts";
import { type FileScope, type GoneTarget, type Scope, unitScope, wholeFile } from "../../source/scope.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { inputError, UltragitError } from "../../support/errors.ts";
import { counted } from "../../support/words.ts";
import { anchorOf, findUnits, unitAtLine } from "../../syntax/anchors.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { ambiguousName, unknownAnchor, unknownNameBelow, unknownTarget } from "./errors.ts";
import { findNamedUnits } from "./names.ts";
import { findTarget, mayBeName, parseTarget, type TargetInput } from "./target.ts";

type UnitsScope = FileScope & { readonly kind: "units" };

/** The code that the user means, or an error that names what is close. A path that exists wins over a name. */
export async function resolveScope(input: TargetInput, code: CodeReader): Promise<Scope> {
  const target = await findTarget(code.location, code.snapshot, input);
  if (!target) {
    const named = mayBeName(input) && (await resolveName(code, input.path, "."));
    if (!named) throw await unknownTarget(code, input);
    if (input.lines !== undefined) throw narrowedTwice();
    return named;
  }
  const { path, anchor, line, lines = input.lines } = target;
  if (input.lines !== undefined && (anchor ?? line ?? target.lines) !== undefined) throw narrowedTwice();
  if (target.kind === "directory") {
    if ((line ?? lines) !== undefined)
      throw inputError("usage", `${path} is a directory, so it has no lines`, "Name a file in it.");
    if (anchor === undefined) return { kind: "directory", path };
    const named = await resolveName(code, anchor, path);
    if (!named) throw await unknownNameBelow(code, anchor, path);
    return named;
  }

  const file = await code.readSource(path);
  if (!file) throw await unknownTarget(code, input);
  if (lines !== undefined) return linesScope(file, parseLines(lines));
  if (line !== undefined) {
    const unit = input.exactLine ? undefined : unitAtLine(file.units, line);
    return unit ? unitScope(file, unit) : linesScope(file, { start: line, end: line });
  }
  if (anchor === undefined) return wholeFile(file);
  const [first, ...others] = findUnits(file.units, anchor);
  if (!first) throw await unknownAnchor(code, file, anchor);
  return { kind: "units", path, file, anchor, units: [first, ...others] };
}

/**
 * What the input may have meant, if `error` from {@link resolveScope} says that it does not exist. Otherwise none.
 * A name without its file is looked up in the `committed` code.
 */
export async function findGoneTargets(
  error: unknown,
  input: TargetInput,
  committed: CodeReader,
): Promise<GoneTarget[]> {
  if (!(error instanceof UltragitError && error.code.endsWith("_not_found"))) return [];
  const readings = parseTarget(committed.location, input).filter(({ line, lines }) => (line ?? lines) === undefined);
  const target = await findTarget(committed.location, committed.snapshot, input);
  const name = target ? target.kind === "directory" && target.anchor : mayBeName(input) && input.path;
  const named = name ? await resolveName(committed, name, target?.path ?? ".") : undefined;
  return [...(named ? [named] : []), ...readings].map(({ path, anchor }) => ({ kind: "gone", path, anchor }));
}

/** For commands that write, which must not pick one of several. */
export function requireOneUnit(scope: Scope): void {
  if (scope.kind !== "units" || scope.units.length === 1) return;
  const anchors = scope.units.map((unit) => anchorOf(unit, scope.file.units));
  const message = `"${scope.anchor}" matches ${anchors.length} units in ${scope.path}: ${anchors.join(", ")}`;
  throw inputError("ambiguous_anchor", message, "Name one of them in full.");
}

/** Overloads, which share a file and a name, count as one match. */
async function resolveName(code: CodeReader, name: string, directory: string): Promise<UnitsScope | undefined> {
  const matches = await findNamedUnits(code, name, directory);
  const [first, ...others] = matches.found;
  if (!first) return undefined;
  const { file, unit } = first;
  if (others.some((other) => other.file !== file || other.unit.name !== unit.name)) throw ambiguousName(name, matches);
  const anchor = others.length === 0 ? anchorOf(unit, file.units) : unit.name;
  return { kind: "units", path: file.path, file, anchor, units: [unit, ...others.map((each) => each.unit)] };
}

function narrowedTwice(): UltragitError {
  return inputError("usage", "the target names a unit or lines, and so does --lines", "Give one of them.");
}

/** `A:B`, `A-B`, or as in git, `A,B` and `A,+COUNT`. */
function parseLines(text: string): LineRange {
  const [, first, last = first, count] = /^(\d+)(?:[:,-](\d+)|,\+(\d+))?$/.exec(text) ?? [];
  const start = Number(first);
  const end = count === undefined ? Number(last) : start + Number(count) - 1;
  if (start <= end) return { start, end };
  throw inputError("usage", `"${text}" is not a range of lines`, "Write the first and the last line, as in 10:20.");
}

function linesScope(file: SourceFile, { start, end }: LineRange): FileScope {
  if (start < 1 || end > file.lineCount) {
    const message = `${file.path} has ${counted(file.lineCount, "line")}, so it has no line ${start < 1 ? start : end}`;
    throw inputError("line_out_of_range", message, "Lines count from 1.");
  }
  return { kind: "lines", path: file.path, file, lines: { start, end } };
}
