import * as v from "valibot";
import type { Diff } from "../../check/diff.ts";
import type { Judgement } from "../../check/index.ts";
import { PRIOR_KINDS, selectPriors } from "../../check/prior/index.ts";
import { groupConstraints } from "../../check/rules/constraints.ts";
import { FINDING_KINDS, GATES, isInForce } from "../../check/rules/finding.ts";
import type { GitConfig } from "../../git/config.ts";
import { UNIT_CHANGES } from "../../lineage/units/diff.ts";
import { STATUSES } from "../../pipeline/score/confidence.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { isDefined, unique, uniqueBy } from "../../support/collections.ts";
import { UNIT_TYPES } from "../../syntax/unit.ts";
import { CommitSchema, toCommitResult } from "../results/commits.ts";
import { CallerSchema } from "../results/graph.ts";
import { DependentSchema, toDependentResult } from "../results/notes.ts";
import { TEST_FIELDS } from "../results/tests.ts";
import { PLACE_FIELDS, STRINGS } from "../target.ts";

const callers = v.array(v.object({ ...CallerSchema.entries, touched: v.boolean() }));

const UnitSchema = v.object({
  file: v.string(),
  /** Empty for a change outside every unit, which is listed only when a note applies to it. */
  anchor: v.string(),
  type: v.nullable(v.picklist(UNIT_TYPES)),
  /** On the new side; for a removed unit, where it was taken out. */
  line: v.number(),
  change: v.picklist(UNIT_CHANGES),
  /** Where it was, if that differs. */
  previous: v.optional(v.object(PLACE_FIELDS)),
  signature: v.optional(v.object({ before: v.string(), after: v.string() })),
  exported: v.boolean(),
  constraints: STRINGS,
  constraint_ids: STRINGS,
  risk_notes: STRINGS,
  rejected: STRINGS,
  dependents: v.array(v.object({ ...DependentSchema.entries, touched: v.boolean() })),
  callers,
  /** Calls by the same name on an unknown receiver, where the name or the signature changed. */
  possible_callers: callers,
  tests: callers,
  /** The fixes and reverts of its changed lines. `repeated` is set if the diff takes one back. */
  prior: v.array(v.object({ kind: v.picklist(PRIOR_KINDS), ...CommitSchema.entries, repeated: v.boolean() })),
});

const FindingSchema = v.object({
  /** The same before and after the change is committed or rebased. */
  id: v.string(),
  kind: v.picklist(FINDING_KINDS),
  ...PLACE_FIELDS,
  line: v.number(),
  text: v.string(),
  /** The words of the note, with which `text` ends. */
  quote: v.optional(v.string()),
  /** Of the note, or the fix or revert that is taken back. */
  commit: v.nullable(v.string()),
  status: v.optional(v.picklist(STATUSES)),
  /** The untouched code that is at risk. */
  related: v.array(
    v.object({
      ...PLACE_FIELDS,
      line: v.nullable(v.number()),
      /** For `callers`: why this use no longer fits, and the text of its line. */
      problem: v.optional(v.string()),
      code: v.optional(v.string()),
    }),
  ),
  /** The line of the diff that causes it. If the file only lost lines, it is the line that follows them. */
  changed: v.object({ file: v.string(), line: v.number() }),
  /** Set if it never fails the gate, though `--fail-on` names its kind. */
  advisory: v.optional(v.literal(true)),
  acknowledged: v.boolean(),
});

export const CheckSchema = v.object({
  /** `to` is a commit, `staged` or `worktree`. */
  diff: v.object({ from: v.nullable(v.string()), to: v.string() }),
  findings: v.array(FindingSchema),
  /** Files that are not in the diff, but were in `together` of the last `of` commits that changed `because`. */
  companions: v.array(v.object({ file: v.string(), because: v.string(), together: v.number(), of: v.number() })),
  /** The few tests that most likely run the change. The command `tests` lists all that may. */
  tests: v.pick(v.object(TEST_FIELDS), ["files", "commands"]),
  units: v.array(UnitSchema),
  /** Those that were renamed, or changed in more than layout and comments. */
  files: STRINGS,
  notes_added: v.optional(
    v.array(
      v.object({ id: v.string(), commit: v.string(), ...PLACE_FIELDS, intent: v.string(), constraints: STRINGS }),
    ),
  ),
  /** The kinds named by `--fail-on` that have a finding which is not acknowledged. */
  failed: v.array(v.picklist(GATES)),
});

export type CheckResult = v.InferOutput<typeof CheckSchema>;
export type UnitResult = v.InferOutput<typeof UnitSchema>;
export type Finding = v.InferOutput<typeof FindingSchema>;

/** A note on a directory applies to every unit in it, so its risks and rejected approaches are listed only once. */
export function describeUnits(
  { changes, priors }: Judgement,
  diff: Diff,
  config: GitConfig,
  cap: <T>(items: readonly T[]) => T[],
): UnitResult[] {
  const listed = new Set<string>();
  const isNew = ({ place, region }: ScoredNote): boolean => place.level !== "directory" || !listed.has(region.id);
  return changes.map(({ subject, active, dependents, callers, possible, tests }) => {
    const constraints = uniqueBy(groupConstraints(active), ({ claim }) => claim.text).map(({ claim }) => claim);
    const notes = active.flatMap((group) => group.notes.filter(isInForce).filter(isNew));
    for (const { region } of notes) listed.add(region.id);
    const touchedDependents = dependents.map((dependent) => ({
      ...toDependentResult(dependent),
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
      prior: selectPriors(diff, priors, subject).map(({ kind, commit, undone }) => ({
        kind,
        ...toCommitResult(commit, config),
        repeated: undone !== undefined,
      })),
    };
  });
}

function untouchedFirst<T extends { touched: boolean }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => Number(a.touched) - Number(b.touched));
}
