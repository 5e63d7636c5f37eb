import * as v from "valibot";
import { PRIOR_KINDS } from "../../check/prior.ts";
import { FINDING_KINDS, GATES } from "../../check/rules/finding.ts";
import { UNIT_CHANGES } from "../../lineage/units/diff.ts";
import { STATUSES } from "../../pipeline/score/confidence.ts";
import { UNIT_TYPES } from "../../syntax/unit.ts";
import { CommitSchema } from "../results/commits.ts";
import { DependentSchema } from "../results/dependents.ts";
import { CallerSchema } from "../results/graph.ts";

const strings = v.array(v.string());
const place = { file: v.string(), anchor: v.string() };
const callers = v.array(v.object({ ...CallerSchema.entries, touched: v.boolean() }));

const UnitSchema = v.object({
  file: v.string(),
  /** Empty for a change outside every unit, which is listed only when a note bears on it. */
  anchor: v.string(),
  type: v.nullable(v.picklist(UNIT_TYPES)),
  /** On the new side; for a removed unit, where it was taken out. */
  line: v.number(),
  change: v.picklist(UNIT_CHANGES),
  /** Where it was, if that differs. */
  previous: v.optional(v.object(place)),
  signature: v.optional(v.object({ before: v.string(), after: v.string() })),
  exported: v.boolean(),
  constraints: strings,
  constraint_ids: strings,
  risk_notes: strings,
  rejected: strings,
  dependents: v.array(v.object({ ...DependentSchema.entries, touched: v.boolean() })),
  callers,
  /** Calls by the same name on an unknown receiver, where the name or the signature changed. */
  possible_callers: callers,
  tests: callers,
  prior: v.array(v.object({ kind: v.picklist(PRIOR_KINDS), ...CommitSchema.entries, repeated: v.boolean() })),
});

const FindingSchema = v.object({
  /** The same before and after the change is committed or rebased. */
  id: v.string(),
  kind: v.picklist(FINDING_KINDS),
  /** The changed code. */
  ...place,
  line: v.number(),
  text: v.string(),
  /** The words of the note, with which `text` ends. */
  quote: v.optional(v.string()),
  /** Of the note, or of the earlier revert. */
  commit: v.nullable(v.string()),
  status: v.optional(v.picklist(STATUSES)),
  /** The untouched code that is at risk. */
  related: v.array(v.object({ ...place, line: v.nullable(v.number()) })),
  acknowledged: v.boolean(),
});

export const CheckSchema = v.object({
  /** `to` is a commit, `staged` or `worktree`. */
  diff: v.object({ from: v.nullable(v.string()), to: v.string() }),
  findings: v.array(FindingSchema),
  units: v.array(UnitSchema),
  /** Those that were renamed, or changed in more than layout and comments. */
  files: strings,
  notes_added: v.optional(
    v.array(v.object({ id: v.string(), commit: v.string(), ...place, intent: v.string(), constraints: strings })),
  ),
  /** The kinds named by `--fail-on` that have a finding which is not acknowledged. */
  failed: v.array(v.picklist(GATES)),
});

export type CheckResult = v.InferOutput<typeof CheckSchema>;
export type UnitResult = v.InferOutput<typeof UnitSchema>;
export type Finding = v.InferOutput<typeof FindingSchema>;
