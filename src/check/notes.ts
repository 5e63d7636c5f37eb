import type { FileDiff } from "../lineage/files/diff.ts";
import type { Place } from "../lineage/place.ts";
import type { UnitDiff } from "../lineage/units/diff.ts";
import { PENDING } from "../notes/catalog.ts";
import { relationTo } from "../pipeline/filter/relation.ts";
import { type Ports, queryWhole, scoreRegions } from "../pipeline/index.ts";
import type { ScoredNote } from "../pipeline/score/index.ts";
import { type ActiveNotes, type Dependent, groupByPlace, rankDependents } from "../pipeline/score/rank.ts";
import { type Scope, unitScope } from "../source/scope.ts";
import type { Reporter } from "../support/reporter.ts";
import { reportAll } from "../support/warning.ts";
import { changesOutsideUnits, type Diff, type Side } from "./diff.ts";

export interface ChangeNotes {
  readonly active: readonly ActiveNotes[];
  /** The code that depends on it, where that is on the new side. */
  readonly dependents: readonly Dependent[];
}

export const NO_NOTES: ChangeNotes = { active: [], dependents: [] };

/** Runs the pipeline on changed code, with the notes of the new side and whichever side still has the code. */
export class DiffNotes {
  readonly #newCommits: ReadonlySet<string>;

  constructor(
    private readonly diff: Diff,
    private readonly ports: Readonly<Record<Side, Ports>>,
    private readonly report: Reporter,
  ) {
    this.#newCommits = new Set([PENDING, ...diff.range.commits.map(({ id }) => id)]);
  }

  /** The notes on a unit and on what encloses it. The notes on its members belong to their own changes. */
  onUnit({ change, before, latest }: UnitDiff): Promise<ChangeNotes> {
    const isLost = change === "removed" || latest.diff !== before?.diff || latest.unit.name !== before.unit.name;
    const [side, { file, unit }] = before && isLost ? (["before", before] as const) : (["after", latest] as const);
    const scope = unitScope(file, unit);
    return this.#ask(side, scope, (place) => {
      if (relationTo(scope, place) === "inherited") return true;
      if (!place.unit) return this.diff.touchesPlace(side, place);
      return place.unit.name === unit.name && place.unit.lines.start === unit.lines.start;
    });
  }

  /** The notes on a file and on its changed lines, for a change that lies in no unit. */
  async onFile(file: FileDiff): Promise<ChangeNotes> {
    const side = file.before ? "before" : "after";
    const source = file[side];
    if (!source || !changesOutsideUnits(file)) return NO_NOTES;
    // Without its units, so that none of their histories is followed.
    const scope: Scope = { kind: "file", path: source.path, file: { ...source, units: [] } };
    return this.#ask(side, scope, (place) => {
      if (place.level === "unit") return false;
      return place.level !== "lines" || (place.match !== "gone" && this.diff.touchesPlace(side, place));
    });
  }

  /** The notes on a unit of the new side, and on the units that enclose it. */
  async onUsedUnit({ file: path, index }: { file: string; index: number }): Promise<readonly ActiveNotes[]> {
    const file = await this.ports.after.code.readSource(path);
    const unit = file?.units[index];
    if (!file || !unit) return [];
    const isAround = (place: Place): boolean =>
      place.file === path && place.unit !== undefined && `${unit.name}::`.startsWith(`${place.unit.name}::`);
    return (await this.#ask("after", unitScope(file, unit), isAround)).active;
  }

  /** Whether a note came with the diff and describes the code as the diff leaves it, so that it warns of nothing. */
  describesOutcome({ commit, changedSince }: ScoredNote): boolean {
    return this.#newCommits.has(commit) && changedSince !== true;
  }

  async #ask(side: Side, scope: Scope, isAffected: (place: Place) => boolean): Promise<ChangeNotes> {
    const answer = await queryWhole(scope, { roles: ["describes", "depends"] }, this.ports[side]);
    reportAll(this.report, answer.warnings);
    const assumptions = answer.assumptions
      .filter(({ on }) => isAffected(on))
      .map(async (assumption) => {
        const [by = assumption.by] = side === "after" ? [] : await scoreRegions([assumption.by], this.ports.after);
        return { ...assumption, by };
      });
    return {
      active: groupByPlace(answer.notes.filter(({ place }) => isAffected(place))),
      dependents: rankDependents(await Promise.all(assumptions)),
    };
  }
}
