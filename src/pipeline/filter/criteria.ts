import type { ContextLevel, Region } from "../../notes/format.ts";

/** What the user can narrow the notes by. */
export interface Criteria {
  /** In milliseconds. */
  readonly since?: number | undefined;
  readonly minConfidence?: number | undefined;
  readonly contextLevel?: ContextLevel | undefined;
  /** A note must have one of these, unless there are none. */
  readonly tags: readonly string[];
}

/** This is tested after scoring, since a note that does not meet the criteria can still correct one that does. */
export function meetsCriteria(
  note: { readonly region: Region; readonly confidence: number },
  criteria: Criteria,
): boolean {
  const { region, confidence } = note;
  const { since = -Infinity, minConfidence = 0, contextLevel = region.context_level, tags } = criteria;
  return (
    Date.parse(region.timestamp) >= since &&
    confidence >= minConfidence &&
    region.context_level === contextLevel &&
    (tags.length === 0 || tags.some((tag) => region.tags?.includes(tag)))
  );
}
