import { keyOfPlace } from "../../lineage/locate.ts";
import { type Reading, readRegion } from "../../notes/corrections.ts";
import { compareTimes } from "../../notes/format.ts";
import { compareText } from "../../support/collections.ts";
import type { Placed } from "../fetch/regions.ts";
import type { Query } from "../query.ts";
import { type Score, scoreOf } from "./confidence.ts";

export interface Scored extends Placed, Score {
  readonly reading: Reading;
  readonly changedSince: boolean | null;
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** Applies corrections and rates each region. The newest comes first. Retired ones are marked in `reading`. */
export async function scoreAll(query: Query, regions: readonly Placed[]): Promise<Scored[]> {
  const corrected = Map.groupBy(
    regions.filter(({ region }) => region.corrections?.length),
    ({ place }) => keyOfPlace(place),
  );
  const scored = regions.map(async (placed): Promise<Scored> => {
    const { commit, region, place } = placed;
    const siblings = corrected.get(keyOfPlace(place))?.map((sibling) => sibling.region);
    const reading = readRegion(region, siblings);
    const changedSince = hasChanged(reading.fingerprint, place.unit?.fingerprint);
    const score = scoreOf({
      match: place.match,
      changedSince,
      disputed: reading.dispute !== undefined,
      reverted: await query.notebook.isReverted(commit),
      ageInDays: ((await query.time()) - Date.parse(reading.affirmedAt)) / DAY_MS,
      context: region.context_level,
      operation: region.provenance.operation,
    });
    return { ...placed, ...score, reading, changedSince };
  });
  return (await Promise.all(scored)).sort(newestFirst);
}

export function newestFirst(a: Placed, b: Placed): number {
  return (
    compareTimes(b.region.timestamp, a.region.timestamp) ||
    b.generation - a.generation ||
    compareText(b.region.id, a.region.id)
  );
}

/** Fingerprints of different versions cannot be compared. */
function hasChanged(then: string | undefined, now: string | undefined): boolean | null {
  return then && now && then.split(":")[0] === now.split(":")[0] ? then !== now : null;
}
