import { memoize } from "../../support/lazy.ts";
import { findUnits } from "../../syntax/anchors.ts";
import { sameSignature } from "../../syntax/signature.ts";
import type { LineRange, Unit } from "../../syntax/unit.ts";

/** How a note names a unit. An empty anchor names none. */
export interface UnitReference {
  readonly anchor: string;
  readonly signature?: string | null | undefined;
  readonly fingerprint?: string | null | undefined;
  readonly lines?: LineRange | null | undefined;
}

/** The unit that a reference names. Among several of that name, code, signature and lines decide, in that order. */
export function unitNamedBy(units: readonly Unit[], reference: UnitReference): Unit | undefined {
  const { anchor, signature, fingerprint, lines } = reference;
  const exact = unitsNamed(units, anchor);
  // Our own notes carry a fingerprint and the full name, so `run` never passes to `Job::run`.
  const candidates = exact.length > 0 || fingerprint ? exact : indexOf(units).loose(anchor);
  if (candidates.length <= 1) return candidates[0];
  const distance = (unit: Unit): number => Math.abs(unit.lines.start - (lines?.start ?? 0));
  const nearestFirst = candidates.toSorted((a, b) => distance(a) - distance(b));
  return (
    nearestFirst.find((unit) => unit.fingerprint === fingerprint) ??
    nearestFirst.find((unit) => sameSignature(unit.signature, signature ?? "")) ??
    nearestFirst[0]
  );
}

export function isAsNamed(unit: Unit, { signature, fingerprint }: UnitReference): boolean {
  return unit.fingerprint === fingerprint || sameSignature(unit.signature, signature ?? "");
}

interface UnitIndex {
  readonly byName: ReadonlyMap<string, Unit[]>;
  loose(anchor: string): Unit[];
}

/** A file may have thousands of notes or units, so an index lives as long as its outline. */
const indexes = new WeakMap<readonly Unit[], UnitIndex>();

function indexOf(units: readonly Unit[]): UnitIndex {
  return indexes.getOrInsertComputed(units, () => ({
    byName: Map.groupBy(units, ({ name }) => name),
    loose: memoize((anchor: string) => findUnits(units, anchor)),
  }));
}

export function unitsNamed(units: readonly Unit[], name: string): Unit[] {
  return indexOf(units).byName.get(name) ?? [];
}
