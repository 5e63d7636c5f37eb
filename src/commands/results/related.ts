import * as v from "valibot";
import { correctRegion } from "../../notes/corrections.ts";
import type { Related } from "../../pipeline/fetch/related.ts";
import { type Block, code, dim, field } from "../../pipeline/render/document.ts";
import { commitLabel } from "./commits.ts";

export const RelatedSchema = v.object({
  commit: v.string(),
  anchor: v.string(),
  relationship: v.string(),
  /** Null if that commit has no note on the anchor. */
  intent: v.nullable(v.string()),
  depth: v.number(),
});

type RelatedResult = v.InferOutput<typeof RelatedSchema>;

export function relatedResultOf({ commit, anchor, relationship, depth, target }: Related): RelatedResult {
  return { commit, anchor, relationship, intent: target ? correctRegion(target.region).intent : null, depth };
}

export function relatedField({ commit, anchor, relationship, intent }: Omit<RelatedResult, "depth">): Block {
  return field("Related", commitLabel(commit), " ", code(anchor), `: ${relationship}`, intent && dim(` (${intent})`));
}
