import { keyOfPlace, type Place } from "../lineage/locate.ts";
import type { Claim } from "../notes/corrections.ts";
import type { Note } from "../notes/format.ts";
import { uniqueBy } from "../support/collections.ts";
import { timed } from "../support/log.ts";
import { sourcesOf } from "./blame/names.ts";
import { fetchNotes, placeAll, regionsOf } from "./fetch/regions.ts";
import { bearingOf } from "./filter/relation.ts";
import type { Query } from "./query.ts";
import type { Scope } from "./scope/resolve.ts";
import { type Scored, scoreAll } from "./score/index.ts";

export interface Knowledge {
  /** Newest first, with the retired ones. */
  readonly regions: readonly Scored[];
  /** The notes that were read to find them. */
  readonly notes: readonly Note[];
}

/** Fetch, filter and score: what the notes say about a scope and about the code that encloses it. */
export async function knowledgeOf(query: Query, scope: Scope): Promise<Knowledge> {
  const sources = await timed("find names", () => sourcesOf(query, "describes", scope));
  const notes = await timed("fetch", () => fetchNotes(query, sources));
  const placed = await timed("filter", async () => {
    const regions = await regionsOf(query, notes, ({ file, ast_anchor }) => sources.has(file, ast_anchor?.name ?? ""));
    const all = await placeAll(query, regions, sources);
    return all.filter(({ place }) => bearingOf(place, scope));
  });
  if (placed.some(({ place }) => place.unfollowed)) {
    query.workspace.report.warn(
      "notes on names lost long ago count as gone here; ask for a unit to get all of its notes",
    );
  }
  return { regions: await timed("score", () => scoreAll(query, placed)), notes };
}

/** What is in force at one place. */
export interface Standing {
  readonly place: Place;
  /** The note that gives the intent: the newest, unless it was reverted and an older one was not. */
  readonly leading: Scored;
  /** From the other notes, without those that the leading one repeats. */
  readonly earlierConstraints: readonly Claim[];
  /** Newest first, from the leading one on. */
  readonly notes: readonly Scored[];
}

/** `regions` must be newest first. */
export function standingsOf(regions: readonly Scored[]): Standing[] {
  const groups = Map.groupBy(
    regions.filter(({ reading }) => !reading.retired),
    ({ place }) => keyOfPlace(place),
  );
  return [...groups.values()].flatMap((group) => {
    const standing = group.filter(({ status }) => status !== "reverted");
    const notes = standing.length > 0 ? standing : group;
    const [leading] = notes;
    if (!leading) return [];
    const all = uniqueBy(
      notes.flatMap(({ reading }) => reading.constraints),
      ({ text }) => text.trim(),
    );
    const earlierConstraints = all.filter((claim) => !leading.reading.constraints.includes(claim));
    return [{ place: leading.place, leading, earlierConstraints, notes }];
  });
}
