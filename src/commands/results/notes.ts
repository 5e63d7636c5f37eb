import * as v from "valibot";
import { correctRegion } from "../../notes/corrections.ts";
import type { Related } from "../../pipeline/fetch/related.ts";
import { type Block, bad, blocks, code, dim, field, good, type Inline, warn } from "../../pipeline/render/document.ts";
import { STATUSES, type Status } from "../../pipeline/score/confidence.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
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
