import { VISIBILITY } from "../../languages/patterns.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { anchorOf, bareName } from "../../syntax/anchors.ts";
import { sameSignature } from "../../syntax/signature.ts";
import type { Unit } from "../../syntax/unit.ts";
import type { FileDiff } from "../files/diff.ts";
import { ownerName } from "./changes.ts";
import type { UnitName } from "./identity.ts";
import { matchMovedUnits, matchUnits, type Outlined } from "./match.ts";
import { unitsNamed } from "./references.ts";

/** The most dangerous first. */
export const UNIT_CHANGES = ["removed", "renamed", "signature", "modified", "added"] as const;

export type UnitChange = (typeof UNIT_CHANGES)[number];

export interface UnitSide {
  readonly diff: FileDiff;
  readonly file: SourceFile;
  readonly unit: Unit;
}

export interface UnitDiff {
  readonly before: UnitSide | undefined;
  readonly after: UnitSide | undefined;
  /** The new side, or the old one of a removed unit. */
  readonly latest: UnitSide;
  /** Undefined if only its layout, its comments, its members, or the name of its file or owner changed. */
  readonly change: UnitChange | undefined;
  readonly signatureChanged: boolean;
  readonly unexported: boolean;
}

const NOTHING: Outlined = { units: [], text: "" };

/** Past this many pairs of files, a unit is only followed to a file that gained one of the same name. */
const MAX_FILE_PAIRS = 400;

/** Every unit of the changed files, followed through renames and through moves between those files. */
export function diffUnits(files: readonly FileDiff[]): UnitDiff[] {
  const pairs: UnitMove[] = [];
  const removed = new Map<Unit, UnitSide>();
  const added = new Map<Unit, UnitSide>();
  for (const diff of files) {
    const { before, after } = diff;
    // The units of a file that could not be read are not known, which is not the same as gone.
    if (before?.skipped || after?.skipped) continue;
    const matching = matchUnits(before ?? NOTHING, after ?? NOTHING);
    if (before) for (const unit of matching.removed) removed.set(unit, { diff, file: before, unit });
    if (after) for (const unit of matching.added) added.set(unit, { diff, file: after, unit });
    for (const pair of matching.pairs) {
      if (!before || !after) continue;
      pairs.push({ before: { diff, file: before, unit: pair.before }, after: { diff, file: after, unit: pair.after } });
    }
  }
  const moves = takeMoves(removed, added);
  const newUnits = new Map(pairs.map(({ before, after }) => [before.unit, after.unit]));
  const alone = { before: undefined, after: undefined, signatureChanged: false, unexported: false };
  return [
    ...[...pairs, ...moves].map((pair) => comparePair(pair, newUnits)),
    ...[...removed.values()].map((before): UnitDiff => ({ ...alone, latest: before, before, change: "removed" })),
    ...[...added.values()].map((after): UnitDiff => ({ ...alone, latest: after, after, change: "added" })),
  ];
}

/** Takes out of both maps the units that left one file for another, the surest match first. */
function takeMoves(removed: Map<Unit, UnitSide>, added: Map<Unit, UnitSide>): UnitMove[] {
  const byFile = (sides: Map<Unit, UnitSide>): (Outlined & { file: SourceFile; names: Set<string> })[] =>
    [...Map.groupBy(sides.values(), ({ file }) => file)].map(([file, group]) => {
      const units = group.map(({ unit }) => unit);
      return { file, text: file.text, units, names: new Set(units.map(({ name }) => bareName(name))) };
    });
  const [sources, targets] = [byFile(removed), byFile(added)];
  const crowded = sources.length * targets.length > MAX_FILE_PAIRS;
  const matches = sources.flatMap((source) =>
    targets
      .filter(({ file }) => file.path !== source.file.path)
      .filter(({ names }) => !crowded || !names.isDisjointFrom(source.names))
      .flatMap((target) => matchMovedUnits(source, target)),
  );
  return matches
    .sort((a, b) => b.score - a.score)
    .flatMap((match): UnitMove[] => {
      const [before, after] = [removed.get(match.before), added.get(match.after)];
      if (!before || !after) return [];
      removed.delete(match.before);
      added.delete(match.after);
      return [{ before, after }];
    });
}

function comparePair({ before, after }: UnitMove, newUnits: ReadonlyMap<Unit, Unit>): UnitDiff {
  const [was, is] = [before.unit, after.unit];
  const isSame = was.fingerprint === is.fingerprint;
  const signatureChanged = !isSame && !sameSignature(callingPartOf(was), callingPartOf(is));
  // A member is also no longer exported when its owner is not, which is the owner's change.
  const unexported = was.exported && !is.exported && (was.parent === null || was.signature !== is.signature);
  const sides = { before, after, latest: after, signatureChanged: signatureChanged, unexported: unexported };
  if (bareName(was.name) !== bareName(is.name)) return { ...sides, change: "renamed" };
  if (signatureChanged || unexported) return { ...sides, change: "signature" };
  if (before.diff !== after.diff || leftItsOwner(before, is, newUnits)) return { ...sides, change: "renamed" };
  return { ...sides, change: isSame || hasSameOwnCode(before, after) ? undefined : "modified" };
}

function hasSameOwnCode(before: UnitSide, after: UnitSide): boolean {
  const { own } = after.diff;
  const [was, is] = [before.file.units.indexOf(before.unit), after.file.units.indexOf(after.unit)];
  return own !== undefined && own.before.units[was] === own.after.units[is];
}

/** The signature without the unit's name, and without the words that say who may use it. */
function callingPartOf({ name, signature }: Unit): string {
  return signature.replace(VISIBILITY, "").replaceAll(bareName(name), "");
}

/** As opposed to staying with an owner that was renamed. */
function leftItsOwner({ file, unit: was }: UnitSide, is: Unit, newUnits: ReadonlyMap<Unit, Unit>): boolean {
  const [oldOwner, newOwner] = [ownerName(was.name), ownerName(is.name)];
  if (oldOwner === newOwner) return false;
  const successors = unitsNamed(file.units, oldOwner).flatMap((owner) => newUnits.get(owner) ?? []);
  return (
    oldOwner === "" || newOwner === "" || (successors.length > 0 && successors.every(({ name }) => name !== newOwner))
  );
}

/** Whether code that names the unit as before may no longer find it. */
export function isDisplaced({ before, after }: UnitDiff): boolean {
  if (!before) return false;
  return before.file.path !== after?.file.path || before.unit.name !== after.unit.name;
}

export function unitNameAt({ file, unit }: UnitSide): UnitName {
  return { file: file.path, anchor: anchorOf(unit, unitsNamed(file.units, unit.name)) };
}

/** A unit on both sides of a change. */
export interface UnitMove {
  readonly before: UnitSide;
  readonly after: UnitSide;
}

export function pairUnits(files: readonly FileDiff[]): UnitMove[] {
  return diffUnits(files).flatMap(({ before, after }) => (before && after ? [{ before, after }] : []));
}
