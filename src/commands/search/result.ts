import * as v from "valibot";
import { STATUSES } from "../../pipeline/score/confidence.ts";

export const SOURCES = ["note", "commit", "comment", "document"] as const;

export const ResultSchema = v.object({
  source: v.picklist(SOURCES),
  /** The same as `source`. */
  kind: v.picklist(SOURCES),
  /** The commit and its time are empty for a comment or a document. */
  commit: v.string(),
  timestamp: v.string(),
  /** Today's names. Null for a commit message. A document's anchor is the heading above its text. */
  file: v.nullable(v.string()),
  anchor: v.nullable(v.string()),
  line: v.nullable(v.number()),
  text: v.string(),
  /** Set for a note, and for a commit that was reverted. */
  status: v.nullable(v.picklist(STATUSES)),
  score: v.number(),
});

export type Result = v.InferOutput<typeof ResultSchema>;
