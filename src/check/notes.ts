import type { Place } from "../lineage/locate.ts";
import type { UnitDiff } from "../lineage/units/diff.ts";
import { PENDING } from "../notes/pending.ts";
import { sourcesOf } from "../pipeline/blame/names.ts";
import { type Assumption, assumptionsOn, byDependent, type Dependent } from "../pipeline/dependents.ts";
import { placeAll } from "../pipeline/fetch/regions.ts";
import { bearingOf } from "../pipeline/filter/relation.ts";
import { knowledgeOf, type Standing, standingsOf } from "../pipeline/knowledge.ts";
import { type Query, queryWith } from "../pipeline/query.ts";
import { type Scope, unitScope } from "../pipeline/scope/resolve.ts";
import { type Scored, scoreAll } from "../pipeline/score/index.ts";
import type { Diff, Side } from "./diff.ts";
import { changesOutsideUnits, type FileDiff } from "./files.ts";

/** What the notes say about one change. */
export interface Bearings {
  readonly standings: readonly Standing[];
  /** Where they stand on the new side. */
  readonly dependents: readonly Dependent[];
}

export const NO_BEARINGS: Bearings = { standings: [], dependents: [] };

/** The notes that count for the new side of a diff, placed on whichever side still has their code. */
export class DiffNotes {
  readonly #diff: Diff;
  readonly #queries: Readonly<Record<Side, Query>>;
  readonly #newCommits: ReadonlySet<string>;

  constructor(diff: Diff, query: Query) {
    this.#diff = diff;
    this.#queries = { before: queryWith(query.notebook, query.workspace, diff.range.before), after: query };
    this.#newCommits = new Set([PENDING, ...diff.range.commits.map(({ id }) => id)]);
  }

  /** The notes on a unit and on what encloses it. Those on its members bear on their own changes. */
  onUnit({ change, before, latest }: UnitDiff): Promise<Bearings> {
    const isLost = change === "removed" || latest.diff !== before?.diff || latest.unit.name !== before.unit.name;
    const [side, { file, unit }] = before && isLost ? (["before", before] as const) : (["after", latest] as const);
    const scope = unitScope(file, unit);
    return this.#bearings(side, scope, (place) => {
      const bearing = bearingOf(place, scope);
      if (bearing !== "direct") return bearing === "inherited";
      if (!place.unit) return this.#diff.touchesPlace(side, place);
      return place.unit.name === unit.name && place.unit.lines.start === unit.lines.start;
    });
  }

  /** The notes on a file and on its changed lines, for a change that lies in no unit. */
  async onFile(file: FileDiff): Promise<Bearings> {
    const side = file.before ? "before" : "after";
    const source = file[side];
    if (!source || !changesOutsideUnits(file)) return NO_BEARINGS;
    // Without its units, so that none of their histories is followed.
    const scope: Scope = { kind: "file", path: source.path, file: { ...source, units: [] } };
    return this.#bearings(side, scope, (place) => {
      if (place.level === "unit" || !bearingOf(place, scope)) return false;
      return place.level !== "lines" || (place.match !== "gone" && this.#diff.touchesPlace(side, place));
    });
  }

  /** Whether a note came with the diff and describes the code as the diff leaves it, so that it warns of nothing. */
  describesOutcome({ commit, changedSince }: Scored): boolean {
    return this.#newCommits.has(commit) && changedSince !== true;
  }

  async #bearings(side: Side, scope: Scope, bears: (place: Place) => boolean): Promise<Bearings> {
    const query = this.#queries[side];
    const [{ regions }, found] = await Promise.all([
      knowledgeOf(query, scope),
      sourcesOf(query, "depends", scope).then((sources) => assumptionsOn(query, sources, bears)),
    ]);
    const assumptions = side === "after" ? found : await Promise.all(found.map((each) => this.#onNewSide(each)));
    return {
      standings: standingsOf(regions.filter(({ place }) => bears(place))),
      dependents: byDependent(assumptions),
    };
  }

  async #onNewSide(assumption: Assumption): Promise<Assumption> {
    const { after } = this.#queries;
    const [by = assumption.by] = await scoreAll(after, await placeAll(after, [assumption.by]));
    return { ...assumption, by };
  }
}
