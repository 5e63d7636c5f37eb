import type { Place } from "../../lineage/place.ts";
import type { ContextLevel, Provenance } from "../../notes/format.ts";

export const STATUSES = ["current", "changed", "disputed", "reverted", "gone"] as const;

export type Status = (typeof STATUSES)[number];

export interface Evidence {
  readonly match: Place["match"];
  readonly changedSince: boolean | null;
  readonly disputed: boolean;
  readonly reverted: boolean;
  /** From the note to the queried commit. */
  readonly ageInDays: number;
  readonly context: ContextLevel;
  readonly operation: Provenance["operation"];
}

export interface Factors {
  readonly freshness: number;
  readonly context: number;
  readonly anchor: number;
  readonly provenance: number;
}

export interface Score {
  readonly status: Status;
  readonly confidence: number;
  readonly factors: Factors;
}

const HALF_LIFE_DAYS = 180;
const CONTEXT = { enhanced: 1, inferred: 0.5 };
const ANCHOR = { exact: 1, name: 0.7, lines: 0.4, gone: 0.3 };
const PROVENANCE = { initial: 1, amend: 0.8, squash: 0.7 };
const DISCOUNT: Record<Status, number> = { current: 1, changed: 0.6, disputed: 0.3, reverted: 0.3, gone: 0.3 };

export function rate(evidence: Evidence): Score {
  const status = findStatus(evidence);
  // Code that has not changed is described as well as ever, however old the note.
  const freshness = evidence.changedSince === false ? 1 : Math.min(1, 0.5 ** (evidence.ageInDays / HALF_LIFE_DAYS));
  const context = CONTEXT[evidence.context];
  const anchor = ANCHOR[evidence.match];
  const provenance = PROVENANCE[evidence.operation];
  const confidence = (0.4 * freshness + 0.3 * context + 0.2 * anchor + 0.1 * provenance) * DISCOUNT[status];
  return {
    status,
    confidence: rounded(confidence),
    factors: { freshness: rounded(freshness), context, anchor, provenance },
  };
}

function findStatus({ match, reverted, disputed, changedSince }: Evidence): Status {
  if (reverted) return "reverted";
  if (match === "gone") return "gone";
  if (disputed) return "disputed";
  return changedSince ? "changed" : "current";
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
