/** Stage 4, filter: keeps what is about the target today, and hands each note to the part for its present file. */

import type { Place } from "../../lineage/place.ts";
import type { Target } from "../../source/scope.ts";
import { compareText } from "../../support/collections.ts";
import type { Source } from "../../support/streams.ts";
import type { FetchedPart } from "../fetch/index.ts";
import type { FetchedNote } from "../fetch/regions.ts";
import { type Relation, relationTo } from "./relation.ts";

export interface RelevantNote extends FetchedNote {
  readonly relation: Relation;
}

export interface FilteredPart extends FetchedPart {
  readonly notes: readonly RelevantNote[];
}

const UNFOLLOWED = "notes on names lost long ago count as gone here; ask for a unit to get all of its notes";

export function filter(parts: Source<FetchedPart>): AsyncGenerator<FilteredPart> {
  return regroupByFile(keepRelevant(parts));
}

async function* keepRelevant(parts: Source<FetchedPart>): AsyncGenerator<FilteredPart> {
  for await (const part of parts) {
    const isRelevant = (place: Place): boolean => relationTo(part.target, place) !== undefined;
    const notes = part.notes.flatMap((note) => {
      const relation = relationTo(part.target, note.place);
      return relation ? [{ ...note, relation }] : [];
    });
    yield {
      ...part,
      notes,
      assumptions: part.assumptions.filter(({ on }) => isRelevant(on)),
      concerns: part.concerns.filter(({ places }) => places.some(isRelevant)),
      warnings: [...part.warnings, ...(notes.some(({ place }) => place.unfollowed) ? [{ message: UNFOLLOWED }] : [])],
    };
  }
}

/**
 * A note is fetched under the name that it was written with, and waits here for the part of the file that has its code
 * now. A path that has no part, such as a deleted file, gets one of its own. So does a note whose part has gone by.
 */
async function* regroupByFile(parts: Source<FilteredPart>): AsyncGenerator<FilteredPart> {
  const waiting = new Map<string, RelevantNote[]>();
  const take = (path: string): RelevantNote[] => {
    const notes = waiting.get(path) ?? [];
    waiting.delete(path);
    return notes;
  };
  function* release(target: Target, isDue: (path: string) => boolean): Generator<FilteredPart> {
    for (const path of waiting.keys().filter(isDue).toArray().sort(comparePathOrder)) {
      yield { ...EMPTY_PART, target, path, notes: take(path) };
    }
  }

  let target: Target | undefined;
  for await (const part of parts) {
    if (!part.isSplit) {
      yield part;
      continue;
    }
    target = part.target;
    for (const note of part.notes) waiting.getOrInsert(note.place.file, []).push(note);
    yield* release(target, (path) => comparePathOrder(path, part.path) < 0);
    yield { ...part, notes: take(part.path) };
  }
  if (target) yield* release(target, () => true);
}

const EMPTY_PART = {
  isSplit: true,
  scope: undefined,
  names: { paths: [], units: [] },
  lineBlame: [],
  changes: [],
  assumptions: [],
  concerns: [],
  comments: [],
  warnings: [],
};

/** The root comes before every other path. */
function comparePathOrder(a: string, b: string): number {
  return compareText(a === "." ? "" : a, b === "." ? "" : b);
}
