import { keyOfPlace, locateTarget, type Place } from "../lineage/locate.ts";
import type { DependencyClaim } from "../notes/corrections.ts";
import { compareText, uniqueBy } from "../support/collections.ts";
import { timed } from "../support/log.ts";
import { type Sources, sourcesOf, sourcesOfPath } from "./blame/names.ts";
import { fetchNotes, placeAll, reachFor, regionsOf } from "./fetch/regions.ts";
import { bearingOf, type GoneTarget, isGoneTarget } from "./filter/relation.ts";
import type { Query } from "./query.ts";
import type { Scope } from "./scope/resolve.ts";
import { type Scored, scoreAll } from "./score/index.ts";

/** Something that a note assumes about other code. */
export interface Assumption {
  readonly by: Scored;
  readonly claim: DependencyClaim;
  /** Where the code that it is about stands today. */
  readonly on: Place;
}

/** Code that depends on the queried code. */
export interface Dependent {
  readonly newest: Assumption;
  /** Its other assumptions that are still in force, newest first. */
  readonly earlier: readonly Assumption[];
}

/** Most confident first. What is assumed of a whole file or class bears on each of its parts. */
export async function dependentsOn(query: Query, scope: Scope): Promise<Dependent[]> {
  const sources = await sourcesOf(query, "depends", scope);
  return byDependent(await assumptionsOn(query, sources, (place) => bearingOf(place, scope) !== undefined));
}

export async function dependentsOnGone(query: Query, target: GoneTarget): Promise<Dependent[]> {
  const sources = await sourcesOfPath(query, "depends", target.path);
  return byDependent(await assumptionsOn(query, sources, (place) => isGoneTarget(place, target)));
}

/** The assumptions in force about the places in `sources` that `wanted` picks, newest first. */
export async function assumptionsOn(
  query: Query,
  sources: Sources,
  wanted: (place: Place) => boolean,
): Promise<Assumption[]> {
  const isSource = ({ file, anchor }: { file: string; anchor: string }): boolean => sources.has(file, anchor);
  const notes = await timed("fetch dependents", () => fetchNotes(query, sources));
  const regions = await regionsOf(query, notes, (region) => region.semantic_dependencies?.some(isSource) ?? false);
  const scored = await scoreAll(query, await placeAll(query, regions));
  const assumptions = scored
    .filter(({ reading }) => !reading.retired)
    .flatMap((by) => by.reading.dependencies.filter(isSource).map((claim) => ({ by, claim })))
    .map(async ({ by, claim }) => ({
      by,
      claim,
      on: await locateTarget(query, by.commit, claim, reachFor(claim, sources)),
    }));
  return (await Promise.all(assumptions)).filter(({ on }) => wanted(on));
}

export function byDependent(assumptions: readonly Assumption[]): Dependent[] {
  const groups = Map.groupBy(assumptions, ({ by }) => keyOfPlace(by.place));
  const dependents = [...groups.values()].flatMap((group) => {
    const standing = group.filter(({ by }) => by.status !== "reverted");
    const [newest, ...earlier] = uniqueBy(
      standing.length > 0 ? standing : group,
      ({ claim, on }) => keyOfPlace(on) + claim.text,
    );
    return newest ? [{ newest, earlier }] : [];
  });
  return dependents.sort(
    ({ newest: a }, { newest: b }) =>
      b.by.confidence - a.by.confidence || compareText(keyOfPlace(a.by.place), keyOfPlace(b.by.place)),
  );
}
