import type { Assessment } from "../../check/assess.ts";
import type { Diff } from "../../check/diff.ts";
import { groupConstraints } from "../../check/rules/constraints.ts";
import { isInForce } from "../../check/rules/finding.ts";
import type { GitConfig } from "../../git/config.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { isDefined, unique, uniqueBy } from "../../support/collections.ts";
import { commitResultOf } from "../results/commits.ts";
import { dependentResultOf } from "../results/dependents.ts";
import type { UnitResult } from "./result.ts";

/** A note on a directory bears on every unit in it, so its risks and rejected approaches go with the first alone. */
export function unitResultsOf(
  assessments: readonly Assessment[],
  diff: Diff,
  config: GitConfig,
  cap: <T>(items: readonly T[]) => T[],
): UnitResult[] {
  const told = new Set<string>();
  const isNews = ({ place, region }: ScoredNote): boolean => place.level !== "directory" || !told.has(region.id);
  return assessments.map(({ subject, active, dependents, callers, possible, tests, prior }) => {
    const constraints = uniqueBy(groupConstraints(active), ({ claim }) => claim.text).map(({ claim }) => claim);
    const notes = active.flatMap((group) => group.notes.filter(isInForce).filter(isNews));
    for (const { region } of notes) told.add(region.id);
    const touchedDependents = dependents.map((dependent) => ({
      ...dependentResultOf(dependent),
      touched: diff.touchesPlace("after", dependent.newest.by.place),
    }));
    return {
      ...subject,
      constraints: constraints.map(({ text }) => text),
      constraint_ids: constraints.map(({ id }) => id),
      risk_notes: unique(notes.map(({ reading }) => reading.riskNotes)).filter(isDefined),
      rejected: unique(notes.flatMap(({ region }) => region.rejected ?? [])),
      dependents: untouchedFirst(touchedDependents),
      callers: cap(untouchedFirst(callers)),
      possible_callers: cap(untouchedFirst(possible)),
      tests: cap(tests),
      prior: prior.map(({ kind, commit, repeated }) => ({ kind, ...commitResultOf(commit, config), repeated })),
    };
  });
}

function untouchedFirst<T extends { touched: boolean }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => Number(a.touched) - Number(b.touched));
}
