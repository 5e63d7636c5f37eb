import type { SourceFile } from "../../source/source-file.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Unit, UnitType } from "../../syntax/unit.ts";
import { type ChangeKind, changesBetween, extractUnitText, ownerName, type UnitText } from "./changes.ts";
import { buildProfile, type Profile, similarity } from "./similarity.ts";

/** One version of a file. */
export interface Outlined {
  readonly units: readonly Unit[];
  readonly text: string;
}

interface UnitPair {
  readonly before: Unit;
  readonly after: Unit;
  readonly changes: readonly ChangeKind[];
  /** How sure the pairing is, to weigh it against another. From {@link CERTAIN} up, the name alone settles it. */
  readonly score: number;
}

interface Matching {
  /** In the order of the new version. */
  readonly pairs: readonly UnitPair[];
  readonly added: readonly Unit[];
  readonly removed: readonly Unit[];
}

export const CERTAIN = 2;

/** The least similarity of code that makes a pair, by how much of the name was kept. */
const NEEDED = { overload: 0.25, renamedOwner: 0.2, otherOwner: 0.45, renamed: 0.45, renamedAndMoved: 0.6 };
/** What a kept name adds to a score, so that it outweighs a slightly closer body. */
const NAME_BONUS = 0.3;
/** Any two units have about this much of a profile in common, such as `public void return`. */
const BOILERPLATE_SIZE = 10;
/** Past this many comparisons, only units that kept their name are paired. */
const MAX_COMPARISONS = 250_000;

const FAMILY: Readonly<Record<UnitType, string>> = {
  function: "code",
  method: "code",
  class: "type",
  struct: "type",
  enum: "type",
  trait: "type",
  interface: "type",
  type: "type",
  module: "module",
  constant: "value",
  field: "value",
};

/** Pairs the units of two versions of a file, through changes of signature, name and owner. */
export function matchUnits(before: Outlined, after: Outlined): Matching {
  const [old, fresh] = [new Side(before), new Side(after)];
  const pairs: UnitPair[] = [];
  const pair = (was: Unit, is: Unit, score: number): void => {
    if (!old.unpaired.has(was) || !fresh.unpaired.has(is)) return;
    old.unpaired.delete(was);
    fresh.unpaired.delete(is);
    pairs.push({ before: was, after: is, score, changes: changesBetween(old.textOf(was), fresh.textOf(is)) });
  };

  for (const keyOf of [exactKey, signatureKey]) {
    const waiting = Map.groupBy(old.unpaired, keyOf);
    for (const unit of fresh.unpaired) {
      const was = waiting.get(keyOf(unit))?.shift();
      if (was) pair(was, unit, CERTAIN);
    }
  }
  for (const { was, is, score } of likelyPairs(old, fresh)) pair(was, is, score);

  const order = new Map(after.units.map((unit, index) => [unit, index]));
  pairs.sort((a, b) => (order.get(a.after) ?? 0) - (order.get(b.after) ?? 0));
  return { pairs, added: [...fresh.unpaired], removed: [...old.unpaired] };
}

export function matchMovedUnits(left: Outlined, appeared: Outlined): UnitPair[] {
  const [old, fresh] = [new Side(left, "elsewhere"), new Side(appeared, "elsewhere")];
  return likelyPairs(old, fresh).flatMap(({ was, is, score }) => {
    if (!old.unpaired.has(was) || !fresh.unpaired.delete(is)) return [];
    old.unpaired.delete(was);
    return [{ before: was, after: is, score, changes: changesBetween(old.textOf(was), fresh.textOf(is), true) }];
  });
}

const signatureKey = (unit: Unit): string => `${unit.name}\0${unit.signature}`;
const exactKey = (unit: Unit): string => `${signatureKey(unit)}\0${unit.fingerprint}`;

class Side {
  readonly unpaired: Set<Unit>;
  readonly byName: ReadonlyMap<string, readonly Unit[]>;
  readonly owners: ReadonlySet<string>;
  readonly textOf: (unit: Unit) => UnitText;
  readonly profileOf: (unit: Unit) => Profile;
  /** Of the code with the unit's own name left out, which is all that a plain rename changes. */
  readonly namelessProfileOf: (unit: Unit) => Profile;

  constructor(
    { units, text }: Outlined,
    readonly place: "same file" | "elsewhere" = "same file",
  ) {
    const lines = lazy(() => text.split("\n"));
    this.unpaired = new Set(units);
    this.byName = Map.groupBy(units, (unit) => unit.name);
    this.owners = new Set(units.map((unit) => ownerName(unit.name)));
    this.textOf = memoize((unit) => extractUnitText(unit, lines()));
    this.profileOf = memoize((unit) => buildProfile(this.textOf(unit).code));
    this.namelessProfileOf = memoize((unit) => buildProfile(this.textOf(unit).code, bareName(unit.name)));
  }
}

function likelyPairs(old: Side, fresh: Side): { was: Unit; is: Unit; score: number }[] {
  const crowded = old.unpaired.size * fresh.unpaired.size > MAX_COMPARISONS;
  const groupOf = (unit: Unit): string => (crowded ? bareName(unit.name) : "");
  const groups = Map.groupBy(old.unpaired, groupOf);
  const scored = [...fresh.unpaired].flatMap((is) =>
    (groups.get(groupOf(is)) ?? []).flatMap((was) => {
      const score = scorePair(old, was, fresh, is);
      return score === undefined ? [] : [{ was, is, score }];
    }),
  );
  return scored.sort((a, b) => b.score - a.score);
}

function scorePair(old: Side, was: Unit, fresh: Side, is: Unit): number | undefined {
  const sameFile = old.place === "same file";
  const [oldOwner, newOwner] = [ownerName(was.name), ownerName(is.name)];
  if (sameFile && was.name === is.name) {
    const alike = similarity(old.profileOf(was), fresh.profileOf(is));
    const alone = old.byName.get(was.name)?.length === 1 && fresh.byName.get(is.name)?.length === 1;
    if (alone) return CERTAIN;
    return alike >= NEEDED.overload || fresh.byName.get(is.name)?.length !== old.byName.get(was.name)?.length
      ? alike + 2 * NAME_BONUS
      : undefined;
  }
  if (FAMILY[was.type] !== FAMILY[is.type]) return undefined;

  const ownerRenamed = sameFile && !fresh.owners.has(oldOwner) && !old.owners.has(newOwner);
  if (bareName(was.name) === bareName(is.name)) {
    const alike = similarity(old.profileOf(was), fresh.profileOf(is));
    return alike >= (ownerRenamed ? NEEDED.renamedOwner : NEEDED.otherOwner) ? alike + NAME_BONUS : undefined;
  }

  const [oldProfile, newProfile] = [old.namelessProfileOf(was), fresh.namelessProfileOf(is)];
  const alike = similarity(oldProfile, newProfile);
  const stayed = sameFile && (oldOwner === newOwner || ownerRenamed);
  const needed = stayed ? NEEDED.renamed : NEEDED.renamedAndMoved;
  const byChance = BOILERPLATE_SIZE / Math.min(oldProfile.size, newProfile.size);
  // The shorter the code, the closer it must be. Within one owner, identical code is always enough.
  return alike >= needed + (1 - needed) * (stayed ? Math.min(byChance, 1) : 2 * byChance) ? alike : undefined;
}

/** The unit of `before` that `unit`, a unit of `after`, continues. */
export function findPredecessor(before: SourceFile, after: SourceFile, unit: Unit): Unit | undefined {
  if (before.blob === after.blob) return unit;
  return matchUnits(before, after).pairs.find((pair) => pair.after === unit)?.before;
}
