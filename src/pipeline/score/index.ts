/** Stage 5, score: applies the corrections, and gives each note a status and a confidence. `rank.ts` orders the result. */

import { type Place, placeKey } from "../../lineage/place.ts";
import { type CorrectedRegion, correctRegion, type DependencyClaim } from "../../notes/corrections.ts";
import { compareTimes } from "../../notes/format.ts";
import { compareText, unique } from "../../support/collections.ts";
import type { Source } from "../../support/streams.ts";
import type { FetchedAssumption } from "../fetch/index.ts";
import type { FetchedNote, NoteRegion } from "../fetch/regions.ts";
import type { FilteredPart, RelevantNote } from "../filter/index.ts";
import { rate, type Score } from "./confidence.ts";

export interface ScoredNote extends FetchedNote, Score {
  /** The note with its corrections applied. */
  readonly reading: CorrectedRegion;
  /** Null when there are no two fingerprints to compare. */
  readonly changedSince: boolean | null;
}

/** Something that a note assumes about other code. */
export interface Assumption {
  readonly by: ScoredNote;
  readonly claim: DependencyClaim;
  readonly on: Place;
}

/** Its notes and assumptions come newest first, and those that were retired are left out. */
export interface ScoredPart extends Omit<FilteredPart, "assumptions"> {
  readonly notes: readonly (ScoredNote & RelevantNote)[];
  readonly assumptions: readonly Assumption[];
}

const DAY_MS = 24 * 60 * 60 * 1000;

export async function* score(parts: Source<FilteredPart>, now: number): AsyncGenerator<ScoredPart> {
  for await (const part of parts) {
    const notes = scoreNotes(part.notes, now).filter(({ reading }) => !reading.retired);
    yield { ...part, notes, assumptions: scoreAssumptions(part.assumptions, now) };
  }
}

/** Newest first. A retired note is marked in its `reading`. */
export function scoreNotes<T extends FetchedNote>(notes: readonly T[], now: number): (T & ScoredNote)[] {
  const corrected = Map.groupBy(
    notes.filter(({ region }) => region.corrections?.length),
    ({ place }) => placeKey(place),
  );
  const scored = notes.map((note) => {
    const { region, place } = note;
    const siblings = corrected.get(placeKey(place))?.map((sibling) => sibling.region);
    const reading = correctRegion(region, siblings);
    const changedSince = hasChanged(reading.fingerprint, place.unit?.fingerprint);
    const rating = rate({
      match: place.match,
      changedSince,
      disputed: reading.dispute !== undefined,
      reverted: note.isReverted,
      ageInDays: (now - Date.parse(reading.confirmedAt)) / DAY_MS,
      context: region.context_level,
      operation: region.provenance.operation,
    });
    return { ...note, ...rating, reading, changedSince };
  });
  return scored.sort(newestFirst);
}

function scoreAssumptions(assumptions: readonly FetchedAssumption[], now: number): Assumption[] {
  const byRegion = Map.groupBy(assumptions, ({ by }) => by.region);
  return scoreNotes(unique(assumptions.map(({ by }) => by)), now)
    .filter(({ reading }) => !reading.retired)
    .flatMap((by) =>
      by.reading.dependencies.flatMap((claim) => {
        const on = byRegion.get(by.region)?.find(({ id }) => id === claim.id)?.on;
        return on ? [{ by, claim, on }] : [];
      }),
    );
}

export function newestFirst(a: NoteRegion, b: NoteRegion): number {
  return (
    compareTimes(b.region.timestamp, a.region.timestamp) ||
    b.generation - a.generation ||
    compareText(b.region.id, a.region.id)
  );
}

/** A fingerprint starts with its version, and those of different versions cannot be compared. */
function hasChanged(then: string | undefined, now: string | undefined): boolean | null {
  return then && now && then.split(":")[0] === now.split(":")[0] ? then !== now : null;
}
