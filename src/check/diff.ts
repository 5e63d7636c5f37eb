import type { PathChange } from "../git/tree-diff.ts";
import { isUnreadable, Unreadable } from "../git/unreadable.ts";
import { languageOf } from "../languages/index.ts";
import { COMMENT_LINES } from "../languages/patterns.ts";
import { type FileDiff, readFileDiffs } from "../lineage/files/diff.ts";
import { comparePaths } from "../lineage/files/renames.ts";
import { followLines, lineOrigins } from "../lineage/lines/line-map.ts";
import type { Place } from "../lineage/place.ts";
import { diffUnits, type UnitDiff, unitNameAt } from "../lineage/units/diff.ts";
import type { UnitName } from "../lineage/units/identity.ts";
import { findExcluded } from "../source/excluded.ts";
import { problemWith, type SourceFile } from "../source/source-file.ts";
import { compareText, isDefined } from "../support/collections.ts";
import { failure } from "../support/errors.ts";
import { lazy, memoize } from "../support/lazy.ts";
import { isWithin } from "../support/paths.ts";
import type { OwnFingerprints } from "../syntax/own-code.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { changesCode, type Edit, hasDirective } from "./delta.ts";
import { applyHunks, findHunks, type Hunk, isEmpty, sliceLines } from "./hunks.ts";
import type { Range } from "./range.ts";

const SIDES = ["before", "after"] as const;

export type Side = (typeof SIDES)[number];

const OWN_FINGERPRINTS = defineFact<[language: string, blob: string], OwnFingerprints>("own fingerprints");

export class Diff {
  readonly units: readonly UnitDiff[];

  readonly #files = memoize((side: Side) => new Map(this.files.map((file) => [file[side]?.path, file])));
  readonly #units = memoize(
    (side: Side) => new Map(this.units.map((diff) => [diff[side] && keyOf(unitNameAt(diff[side])), diff])),
  );
  readonly #origins = memoize(({ before, after }: FileDiff) => lineOrigins(before?.text ?? "", after?.text ?? ""));
  readonly #withChangedUnits = lazy(
    () => new Set(this.units.flatMap(({ change, before, after }) => (change ? [before?.diff, after?.diff] : []))),
  );

  readonly linesOf = memoize(({ before, after }: FileDiff): Record<Side, string[]> => {
    const split = (file: SourceFile | undefined): string[] => file?.text.split("\n", file.lineCount) ?? [];
    return { before: split(before), after: split(after) };
  });
  readonly hunksOf = memoize((file: FileDiff): Hunk[] => findHunks(file, this.#origins(file)));
  /** Without the hunks that only change layout, documentation, or comments that no tool acts on. */
  readonly codeHunksOf = memoize((file: FileDiff): Hunk[] =>
    this.hunksOf(file).filter((hunk) => {
      const lines = SIDES.flatMap((side) => sliceLines(this.linesOf(file)[side], hunk[side]));
      const mayBeCode = lines.some(hasDirective) || (this.changesCodeOf(file) && !isDocumentation(file, hunk));
      return mayBeCode && changesCode(this.editOf(file, [hunk]));
    }),
  );

  constructor(
    readonly range: Range,
    readonly files: readonly FileDiff[],
    /** The paths of the changed files that are generated or vendored. */
    readonly excluded: ReadonlySet<string>,
    /** What was wrong with each changed source file that could not be read. */
    readonly unread: readonly string[],
  ) {
    this.units = diffUnits(files);
  }

  unitAt(side: Side, place: UnitName): UnitDiff | undefined {
    return this.#units(side).get(keyOf(place));
  }

  fileAt(side: Side, path: string): FileDiff | undefined {
    return this.#files(side).get(path);
  }

  /** What some hunks of a file do to it, as if the others were not there. */
  editOf(file: FileDiff, hunks: readonly Hunk[] = this.hunksOf(file)): Edit {
    return applyHunks(this.linesOf(file), hunks);
  }

  changesCodeOf(file: FileDiff): boolean {
    return this.#withChangedUnits().has(file) || changesOutsideUnits(file);
  }

  /** Whether the code of a unit, with all that is nested in it, changed. Moving it changes nothing. */
  touches(side: Side, place: UnitName): boolean {
    const unit = this.unitAt(side, place);
    if (unit) return unit.before?.unit.fingerprint !== unit.after?.unit.fingerprint;
    const file = this.#files(side).get(place.file);
    return file !== undefined && changesOutsideUnits(file);
  }

  /** Whether the code that a note is on changed. */
  touchesPlace(side: Side, place: Place): boolean {
    const { level, lines, match } = place;
    if (level === "directory") return this.files.some((f) => isWithin(f.path, place.file) && this.changesCodeOf(f));
    if (level === "unit") return match === "gone" ? !!this.unitAt("before", place) : this.touches(side, place);
    const file = this.#files(match === "gone" ? "before" : side).get(place.file);
    if (!file || !this.changesCodeOf(file)) return false;
    const [here, there] = side === "before" ? [file.before, file.after] : [file.after, file.before];
    if (!lines || !here || !there) return true;
    const followed = followLines(here.text, there.text, lines);
    return !followed || significantTextAt(here, lines) !== significantTextAt(there, followed);
  }

  /** The new name of a place on the old side. Undefined if it was removed. */
  successorOf(place: UnitName): UnitName | undefined {
    const unit = this.unitAt("before", place);
    if (unit) return unit.after && unitNameAt(unit.after);
    const file = this.#files("before").get(place.file);
    return file ? file.after && { file: file.after.path, anchor: place.anchor } : place;
  }

  /** The number that a line of the new side had on the old side, or 0 if it is new or edited. */
  lineBefore(path: string, line: number): number {
    const file = this.#files("after").get(path);
    return file ? (this.#origins(file)[line - 1] ?? 0) : line;
  }

  /** Where a line of the old side is now, or what took its place. In a deleted file it stays as it was. */
  lineAfter(path: string, line: number): number {
    const file = this.#files("before").get(path);
    if (!file?.after) return line;
    const origins = this.#origins(file);
    const kept = origins.findLastIndex((origin) => origin > 0 && origin < line);
    const now = origins.indexOf(line) + 1 || kept + 2;
    return Math.max(1, Math.min(now, file.after.lineCount));
  }

  /** The first line of the new side that differs. */
  firstChangeIn(file: FileDiff): number {
    const line = this.#origins(file).findIndex((origin, index) => origin !== index + 1) + 1;
    return Math.max(1, Math.min(line, file.after?.lineCount ?? 1));
  }
}

function isDocumentation(file: FileDiff, hunk: Hunk): boolean {
  return SIDES.every((side) => {
    const { start, end } = hunk[side];
    // A docstring may share its line with the declaration.
    const holds = ({ docLines, nameLine }: Unit): boolean =>
      docLines !== null && docLines.start <= start && end <= docLines.end && (nameLine < start || nameLine > end);
    return isEmpty(hunk[side]) || file[side]?.units.some(holds);
  });
}

function keyOf({ file, anchor }: UnitName): string {
  return `${file}::${anchor}`;
}

function significantTextAt({ path, text }: SourceFile, { start, end }: LineRange): string {
  const lines = text.split("\n").slice(start - 1, end);
  return significantText(path, lines.join("\n"));
}

export async function openDiff(workspace: Workspace, range: Range): Promise<Diff> {
  const diffs: FileDiff[] = [];
  const misnamed: string[] = [];
  const refuse = (path: string): never => {
    throw new Unreadable(`this clone lacks a version of ${path}`);
  };
  try {
    const changes: PathChange[] = [];
    for (const change of await comparePaths(workspace, range.before.commit, range.after)) {
      const path = await findUndecodedPath(range, change);
      if (path === undefined) changes.push(change);
      else misnamed.push(path);
    }
    using progress = workspace.report.progress("Reading the diff", changes.length);
    for await (const diff of readFileDiffs(workspace, range, changes, refuse)) {
      diffs.push(await withOwnFingerprints(workspace, diff));
      progress.advance();
    }
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    const hint = "This clone is partial. Run `git diff` over the same range, which fetches what it needs.";
    throw failure("content_missing", error.message, hint);
  }
  diffs.sort((a, b) => compareText(a.path, b.path));

  const pathsOf = (files: readonly FileDiff[]): string[] => files.map(({ path }) => path);
  const [kept, deleted] = await Promise.all([
    findExcluded(workspace, range.after, [...pathsOf(diffs.filter(({ after }) => after)), ...misnamed]),
    findExcluded(workspace, range.before, pathsOf(diffs.filter(({ after }) => !after))),
  ]);
  const excluded = kept.union(deleted);
  const unread: string[] = [];
  for (const path of misnamed.filter((each) => !excluded.has(each))) {
    const problem = `${path} was skipped: its name is not UTF-8`;
    workspace.report.warn(problem);
    if (languageOf(path)) unread.push(problem);
  }
  for (const { after, before } of diffs.filter(({ path }) => !excluded.has(path))) {
    const sources = [after, before].filter((side) => side?.language).filter(isDefined);
    const skipped = sources.find((side) => side.skipped);
    const problem = skipped ? problemWith(skipped) : sources.map(problemWith).find(Boolean);
    if (problem) workspace.report.warn(problem);
    if (problem && skipped) unread.push(problem);
  }
  return new Diff(range, diffs, excluded, unread);
}

/** Bytes that are not UTF-8 are decoded to U+FFFD, and no file can be found under the resulting name. */
async function findUndecodedPath(range: Range, change: PathChange): Promise<string | undefined> {
  for (const side of ["after", "before"] as const) {
    const path = change[side]?.path;
    if (path?.includes("\uFFFD") && !(await range[side].kindOf(path))) return path;
  }
  return undefined;
}

async function withOwnFingerprints(workspace: Workspace, diff: FileDiff): Promise<FileDiff> {
  if (!diff.before || !diff.after || diff.before.blob === diff.after.blob) return diff;
  const [before, after] = [await ownFingerprints(workspace, diff.before), await ownFingerprints(workspace, diff.after)];
  return { ...diff, own: before && after && { before, after } };
}

async function ownFingerprints({ cache }: Workspace, file: SourceFile): Promise<OwnFingerprints | undefined> {
  const { language, skipped, blob, text } = file;
  if (!language || skipped) return undefined;
  return cache.remember(OWN_FINGERPRINTS(language.id, blob), async () =>
    (await import("../syntax/own-code.ts")).hashOwnCode(language, text),
  );
}

/** Whether more than layout and comments changed outside the file's units. */
export function changesOutsideUnits({ path, before, after, own }: FileDiff): boolean {
  if (own) return own.before.module !== own.after.module;
  if (!before || !after) return true;
  if (before.skipped || after.skipped) return before.blob !== after.blob;
  return significantText(path, before.text) !== significantText(path, after.text);
}

/** Text without blank lines, comment lines and spacing. Indentation stays, since with no grammar it may mean something. */
function significantText(path: string, text: string): string {
  const comment = COMMENT_LINES.find(([paths]) => paths.test(path))?.[1];
  const lines = text.split("\n").filter((line) => /\S/.test(line) && !comment?.test(line));
  return lines.map((line) => line.trimEnd().replace(/(?<=\S)\s+/g, " ")).join("\n");
}
