import * as v from "valibot";
import { correctRegion } from "../../notes/corrections.ts";
import { CONTEXT_LEVELS } from "../../notes/format.ts";
import type { Related } from "../../pipeline/fetch/related.ts";
import {
  type Block,
  bad,
  blocks,
  code,
  dim,
  field,
  good,
  type Inline,
  item,
  paragraph,
  warn,
} from "../../pipeline/render/document.ts";
import { STATUSES, type Status } from "../../pipeline/score/confidence.ts";
import type { Assumption, ScoredNote } from "../../pipeline/score/index.ts";
import type { Dependent } from "../../pipeline/score/rank.ts";
import { commitLabel } from "./commits.ts";

export const TRUST_FIELDS = {
  status: v.picklist(STATUSES),
  changed_since: v.nullable(v.boolean()),
  confidence: v.number(),
  /** Why it was flagged. */
  dispute: v.optional(v.string()),
};

type Trust = v.InferOutput<v.ObjectSchema<typeof TRUST_FIELDS, undefined>>;

export function toTrustFields({ status, changedSince, confidence, reading }: ScoredNote): Trust {
  return { status, changed_since: changedSince, confidence, dispute: reading.dispute };
}

export const STATUS_LABELS: Record<Status, Inline> = {
  current: good("current"),
  changed: warn("changed since"),
  disputed: bad("disputed"),
  reverted: bad("reverted"),
  gone: bad("gone"),
};

export function trustLabel({ status, confidence }: { status: Status; confidence: number }): Inline {
  return [STATUS_LABELS[status], ` ${Math.round(confidence * 100)}%`];
}

/** `src/app.ts::Client::connect`, which every command takes as a target. */
export function placeLabel(file: string, anchor: string | null | undefined): Inline {
  return code(anchor ? `${file}::${anchor}` : file);
}

export function rangeLabel({ start, end }: { start: number; end: number }): string {
  return start === end ? String(start) : `${start}-${end}`;
}

export function constraintFields(texts: readonly string[], ids: readonly string[] = []): Block[] {
  return texts.map((text, index) => field(warn("Constraint"), text, idLabel(ids[index])));
}

export function idLabel(id: string | null | undefined): Inline {
  return id ? dim(` [${id}]`) : null;
}

interface Prose {
  readonly dispute?: string | undefined;
  readonly reasoning?: string | null | undefined;
  readonly risk_notes?: string | null | undefined;
  readonly rejected?: readonly string[] | null | undefined;
  readonly tags?: readonly string[] | null | undefined;
}

export function proseFields({ dispute, reasoning, risk_notes, rejected, tags }: Prose): Block[] {
  return blocks(
    dispute && field(bad("Disputed"), dispute),
    risk_notes && field("Risk", risk_notes),
    reasoning && field("Reasoning", reasoning),
    rejected?.map((approach) => field("Rejected", approach)),
    tags?.length ? field("Tags", tags.join(", ")) : null,
  );
}

export const RelatedSchema = v.object({
  commit: v.string(),
  anchor: v.string(),
  relationship: v.string(),
  /** Null if that commit has no note on the anchor. */
  intent: v.nullable(v.string()),
  depth: v.number(),
});

type RelatedResult = v.InferOutput<typeof RelatedSchema>;

export function toRelatedResult({ commit, anchor, relationship, depth, target }: Related): RelatedResult {
  return { commit, anchor, relationship, intent: target ? correctRegion(target.region).intent : null, depth };
}

export function relatedField({ commit, anchor, relationship, intent }: Omit<RelatedResult, "depth">): Block {
  return field("Related", commitLabel(commit), " ", code(anchor), `: ${relationship}`, intent && dim(` (${intent})`));
}

const AssumptionSchema = v.object({
  id: v.string(),
  nature: v.string(),
  commit: v.string(),
  timestamp: v.string(),
  on: v.object({ file: v.string(), anchor: v.string() }),
});

export const DependentSchema = v.object({
  file: v.string(),
  /** Empty when a whole file is the dependent. */
  anchor: v.string(),
  line: v.nullable(v.number()),
  ...AssumptionSchema.entries,
  context_level: v.picklist(CONTEXT_LEVELS),
  ...TRUST_FIELDS,
  earlier: v.array(AssumptionSchema),
});

export type DependentResult = v.InferOutput<typeof DependentSchema>;

export function toDependentResult({ newest, earlier }: Dependent): DependentResult {
  const { place, region } = newest.by;
  return {
    file: place.file,
    anchor: place.anchor,
    line: place.lines?.start ?? null,
    ...toAssumptionResult(newest),
    context_level: region.context_level,
    ...toTrustFields(newest.by),
    earlier: earlier.map(toAssumptionResult),
  };
}

function toAssumptionResult({ by, claim, on }: Assumption): v.InferOutput<typeof AssumptionSchema> {
  const { file, anchor } = on;
  return { id: claim.id, nature: claim.text, commit: by.commit, timestamp: by.region.timestamp, on: { file, anchor } };
}

/** What an assumption is about is named only where it is not the queried unit itself. */
export function dependentView(
  dependent: DependentResult,
  queried: { file: string; anchor?: string | undefined },
): Block {
  const assumptions = [dependent, ...dependent.earlier].map(({ nature, id, on }) => {
    const isQueried = on.file === queried.file && on.anchor === (queried.anchor ?? "");
    const place = on.file === queried.file && on.anchor ? placeLabel(on.anchor, null) : placeLabel(on.file, on.anchor);
    return paragraph(!isQueried && [place, ": "], nature, idLabel(id));
  });
  return item(placeLabel(dependent.file, dependent.anchor), trustLabel(dependent), assumptions);
}
