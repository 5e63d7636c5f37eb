import * as v from "valibot";
import { CHANGE_KINDS } from "../../lineage/units/changes.ts";
import { CONTEXT_LEVELS, OPERATIONS } from "../../notes/format.ts";
import { CommitSchema } from "../results/commits.ts";
import { TRUST_FIELDS } from "../results/notes.ts";
import { RelatedSchema } from "../results/related.ts";
import { QUERY_FIELDS } from "../target.ts";

const EntrySchema = v.object({
  id: v.string(),
  commit: v.string(),
  /** The commit's. */
  timestamp: v.string(),
  commit_message: v.string(),
  relation: v.picklist(["direct", "related"]),
  file: v.string(),
  anchor: v.string(),
  context_level: v.picklist(CONTEXT_LEVELS),
  provenance: v.picklist(OPERATIONS),
  intent: v.string(),
  reasoning: v.nullable(v.string()),
  constraints: v.array(v.string()),
  risk_notes: v.nullable(v.string()),
  rejected: v.array(v.string()),
  related_context: v.array(RelatedSchema),
  ...TRUST_FIELDS,
});

export const HistorySchema = v.object({
  ...QUERY_FIELDS,
  timeline: v.array(EntrySchema),
  commits: v.array(
    v.object({
      ...CommitSchema.entries,
      file: v.string(),
      anchor: v.nullable(v.string()),
      changes: v.array(v.picklist(CHANGE_KINDS)),
    }),
  ),
  stats: v.object({ commits_in_blame: v.number(), annotations_found: v.number(), related_followed: v.number() }),
});

export type HistoryResult = v.InferOutput<typeof HistorySchema>;
export type TimelineEntry = v.InferOutput<typeof EntrySchema>;
