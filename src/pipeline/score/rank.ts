/** The final rankings and groupings of scored notes. Unlike the stages, they may need the whole answer. */

import { type Place, placeKey } from "../../lineage/place.ts";
import type { Claim } from "../../notes/corrections.ts";
import { compareText, uniqueBy } from "../../support/collections.ts";
import type { RelevantNote } from "../filter/index.ts";
import { type Assumption, newestFirst, type ScoredNote } from "./index.ts";

/** Notes on the code itself, then those that it inherits from the nearest outwards, then those on deleted code. */
export function rankNotes<T extends ScoredNote & RelevantNote>(notes: readonly T[]): T[] {
  const tier = ({ place, relation }: T): number => (place.match === "gone" ? 2 : Number(relation === "inherited"));
  const depth = ({ place: { file, anchor } }: T): number => (file === "." ? 0 : file.length + anchor.length);
  return notes.toSorted(
    (a, b) => tier(a) - tier(b) || (tier(a) === 1 ? depth(b) - depth(a) : 0) || b.confidence - a.confidence,
  );
}

/** The notes that are in force at one place. */
export interface ActiveNotes {
  readonly place: Place;
  /** The note that gives the intent: the newest, unless it was reverted or gave none, and an older one can. */
  readonly leading: ScoredNote;
  /** The constraints of the other notes, without those that the leading one repeats. */
  readonly earlierConstraints: readonly Claim[];
  /** Newest first. */
  readonly notes: readonly ScoredNote[];
}

/** `notes` must be newest first. */
export function groupByPlace(notes: readonly ScoredNote[]): ActiveNotes[] {
  return [...Map.groupBy(notes, ({ place }) => placeKey(place)).values()].flatMap((group) => {
    const active = preferUnreverted(group, (note) => note);
    const leading = active.find(({ reading }) => !reading.isIntentImplied) ?? active[0];
    if (!leading) return [];
    const constraints = uniqueBy(
      [leading, ...active].flatMap(({ reading }) => reading.constraints),
      ({ text }) => text.trim(),
    );
    const earlierConstraints = constraints.filter((claim) => !leading.reading.constraints.includes(claim));
    return [{ place: leading.place, leading, earlierConstraints, notes: active }];
  });
}

/** Code that depends on the target. */
export interface Dependent {
  readonly newest: Assumption;
  /** Its other assumptions that are still in force, newest first. */
  readonly earlier: readonly Assumption[];
}

/** Groups assumptions by the code that makes them, the most confident first. */
export function rankDependents(assumptions: readonly Assumption[]): Dependent[] {
  const groups = Map.groupBy(
    assumptions.toSorted((a, b) => newestFirst(a.by, b.by)),
    ({ by }) => placeKey(by.place),
  );
  const dependents = [...groups.values()].flatMap((group) => {
    const active = preferUnreverted(group, ({ by }) => by);
    const [newest, ...earlier] = uniqueBy(active, ({ claim, on }) => placeKey(on) + claim.text);
    return newest ? [{ newest, earlier }] : [];
  });
  return dependents.sort(
    ({ newest: a }, { newest: b }) =>
      b.by.confidence - a.by.confidence || compareText(placeKey(a.by.place), placeKey(b.by.place)),
  );
}

function preferUnreverted<T>(items: T[], noteOf: (item: T) => ScoredNote): T[] {
  const unreverted = items.filter((item) => noteOf(item).status !== "reverted");
  return unreverted.length > 0 ? unreverted : items;
}
