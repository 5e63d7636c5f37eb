import { followLines } from "../lineage/line-map.ts";
import { PENDING } from "../notes/pending.ts";
import { anchorOf, findUnits, unitAtLine } from "../syntax/anchors.ts";
import { sameSignature } from "../syntax/signature.ts";
import { loadSourceFile, type SourceFile } from "../syntax/source-file.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { Query } from "./query.ts";

/** How a note names a unit. An empty anchor names none. */
export interface UnitReference {
  readonly anchor: string;
  readonly signature?: string | null | undefined;
  readonly fingerprint?: string | null | undefined;
  readonly lines?: LineRange | null | undefined;
}

/** A place as a note on `commit` names it. */
export interface Reference extends UnitReference {
  readonly commit: string;
  readonly file: string;
}

/** Where a reference points today. */
export interface Place {
  readonly level: "directory" | "file" | "lines" | "unit";
  /** Today's path, or the note's if the file is gone. */
  readonly file: string;
  /** Today's anchor, or the note's if the unit is gone. Empty unless the level is `unit`. */
  readonly anchor: string;
  readonly unit?: Unit;
  readonly lines?: LineRange;
  /** What the reference and the code still have in common. */
  readonly match: "exact" | "name" | "lines" | "gone";
}

/** Equal for two places when they are the same. */
export function keyOfPlace({ file, anchor, level, lines }: Place): string {
  return `${file}\0${anchor}\0${level === "lines" ? `${lines?.start}:${lines?.end}` : ""}`;
}

/** A unit is found by its name and never by the lines that it had, on which another may stand by now. */
export async function locate(query: Query, reference: Reference): Promise<Place> {
  const { anchor, lines, commit } = reference;
  const path = await query.names.today(reference.file, commit === PENDING ? undefined : commit);
  const level = anchor ? "unit" : lines ? "lines" : "file";
  const gone: Place = { level, file: path ?? reference.file, anchor, match: "gone" };
  if (path === undefined) return gone;
  const file = await query.file(path);
  if (!file) return { level: "directory", file: path, anchor: "", match: "exact" };
  const whole: Place = { level: "file", file: path, anchor: "", match: "exact" };
  if (level === "file") return whole;

  const unit = anchor ? unitNamedBy(file.units, reference) : undefined;
  if (unit) return atUnit(file, unit, isAsNamed(unit, reference) ? "exact" : "name");

  const then =
    commit === PENDING
      ? file
      : await loadSourceFile(query.workspace, commitSnapshot(query.workspace.repo, commit), reference.file);
  const namedAUnit = reference.fingerprint || (then && findUnits(then.units, anchor).length > 0);
  if (anchor && namedAUnit && !file.skipped) return gone;
  // Other writers use anchors that are no unit of ours, such as a heading or a file's own module.
  if (!lines) return file.units.length > 0 ? gone : { ...whole, match: "lines" };
  return (then && byLines(then, file, lines)) ?? gone;
}

/** The one unit that a reference names. Among namesakes its code, signature and lines decide, in that order. */
export function unitNamedBy(units: readonly Unit[], reference: UnitReference): Unit | undefined {
  const { anchor, signature, fingerprint, lines } = reference;
  const exact = units.filter(({ name }) => name === anchor);
  // Our own notes carry a fingerprint and the full name, so `run` never passes to `Job::run`.
  const candidates = exact.length > 0 || fingerprint ? exact : findUnits(units, anchor);
  if (candidates.length <= 1) return candidates[0];
  const distance = (unit: Unit): number => Math.abs(unit.lines.start - (lines?.start ?? 0));
  const nearestFirst = candidates.toSorted((a, b) => distance(a) - distance(b));
  return (
    nearestFirst.find((unit) => unit.fingerprint === fingerprint) ??
    nearestFirst.find((unit) => sameSignature(unit.signature, signature ?? "")) ??
    nearestFirst[0]
  );
}

function isAsNamed(unit: Unit, { signature, fingerprint }: UnitReference): boolean {
  return unit.fingerprint === fingerprint || sameSignature(unit.signature, signature ?? "");
}

function atUnit(file: SourceFile, unit: Unit, match: Place["match"]): Place {
  return { level: "unit", file: file.path, anchor: anchorOf(unit, file.units), unit, lines: unit.lines, match };
}

/** Lines that lay within a function belong to that function, however it is rewritten. Others follow the diff. */
function byLines(then: SourceFile, now: SourceFile, lines: LineRange): Place | undefined {
  const owner = unitAtLine(then.units, lines.start);
  const isCode = owner?.type === "function" || owner?.type === "method";
  const fillsIt = owner?.lines.start === lines.start && owner.lines.end === lines.end;
  if (owner && lines.end <= owner.lines.end && (isCode || fillsIt)) {
    const unit = unitNamedBy(now.units, { ...owner, anchor: owner.name });
    return unit && atUnit(now, unit, "lines");
  }
  const followed = followLines(then.text, now.text, lines);
  if (!followed) return undefined;
  const end = Math.max(followed.start, Math.min(followed.end, now.lineCount));
  return { level: "lines", file: now.path, anchor: "", lines: { start: followed.start, end }, match: "lines" };
}
