import * as v from "valibot";
import type { Commit } from "../../git/commits.ts";
import { STATUSES } from "../../pipeline/score/confidence.ts";
import type { ActiveNotes } from "../../pipeline/score/rank.ts";
import type { Unit } from "../../syntax/unit.ts";
import { rangeLabel, TRUST_FIELDS, toTrustFields } from "../results/notes.ts";
import { LineRangeSchema, QUERY_FIELDS, STRINGS } from "../target.ts";

const UnitSchema = v.object({
  file: v.string(),
  /** A note on no unit has the type `lines`, `file` or `directory`. */
  anchor: v.object({ type: v.string(), name: v.string(), signature: v.string() }),
  lines: v.nullable(LineRangeSchema),
  annotated: v.boolean(),
  intent: v.nullable(v.string()),
  constraints: STRINGS,
  earlier_constraints: STRINGS,
  /** Of `constraints` and then of `earlier_constraints`. */
  constraint_ids: v.optional(STRINGS),
  risk_notes: v.nullable(v.string()),
  doc: v.nullable(v.string()),
  /** The note's time, or else the last commit's. */
  last_modified: v.nullable(v.string()),
  last_commit: v.optional(
    v.nullable(v.object({ commit: v.string(), timestamp: v.string(), author: v.string(), subject: v.string() })),
  ),
  /** The note's region and commit. */
  id: v.optional(v.string()),
  commit: v.optional(v.string()),
  ...TRUST_FIELDS,
  status: v.nullable(v.picklist(STATUSES)),
});

const StatsSchema = v.object({
  ast_units_in_file: v.number(),
  annotated_units: v.number(),
  unannotated_units: v.number(),
});

export const SummarySchema = v.object({ ...QUERY_FIELDS, units: v.array(UnitSchema), stats: StatsSchema });

export type SummaryResult = v.InferOutput<typeof SummarySchema>;
export type SummaryUnit = v.InferOutput<typeof UnitSchema>;

export function annotatedUnit(group: ActiveNotes): SummaryUnit {
  const { place, leading, earlierConstraints } = group;
  const { reading, region, commit } = leading;
  return {
    file: place.file,
    anchor: describeAnchor(group),
    lines: place.lines ?? null,
    annotated: true,
    intent: reading.intent,
    constraints: reading.constraints.map(({ text }) => text),
    earlier_constraints: earlierConstraints.map(({ text }) => text),
    constraint_ids: [...reading.constraints, ...earlierConstraints].map(({ id }) => id),
    risk_notes: reading.riskNotes,
    doc: place.unit?.doc ?? null,
    last_modified: region.timestamp,
    id: region.id,
    commit,
    ...toTrustFields(leading),
  };
}

/** `last` is undefined for a unit that no commit has yet. */
export function plainUnit(
  file: string,
  { type, name, signature, lines, doc }: Unit,
  last: Commit | undefined,
): SummaryUnit {
  return {
    file,
    anchor: { type, name, signature },
    lines,
    annotated: false,
    intent: null,
    constraints: [],
    earlier_constraints: [],
    risk_notes: null,
    doc,
    last_modified: last?.timestamp ?? null,
    last_commit: last
      ? { commit: last.id, timestamp: last.timestamp, author: last.author, subject: last.subject }
      : null,
    status: null,
    changed_since: null,
    confidence: 0,
  };
}

function describeAnchor({ place, leading }: ActiveNotes): SummaryUnit["anchor"] {
  const anchor = place.unit ?? (place.level === "unit" ? leading.region.ast_anchor : undefined);
  if (anchor) return { type: anchor.type, name: anchor.name, signature: anchor.signature ?? "" };
  return {
    type: place.level,
    name: place.lines ? `${place.file}:${rangeLabel(place.lines)}` : place.file,
    signature: "",
  };
}
