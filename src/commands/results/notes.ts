import * as v from "valibot";
import { type Block, bad, blocks, code, dim, field, good, type Inline, warn } from "../../pipeline/render/document.ts";
import { STATUSES, type Status } from "../../pipeline/score/confidence.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";

/** How far a note can be trusted. */
export const TRUST_FIELDS = {
  status: v.picklist(STATUSES),
  changed_since: v.nullable(v.boolean()),
  confidence: v.number(),
  /** Why it was flagged. */
  dispute: v.optional(v.string()),
};

type Trust = v.InferOutput<v.ObjectSchema<typeof TRUST_FIELDS, undefined>>;

export function trustOf({ status, changedSince, confidence, reading }: ScoredNote): Trust {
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
