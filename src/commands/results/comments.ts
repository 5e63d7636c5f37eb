import * as v from "valibot";
import { COMMENT_KINDS, type CodeComment } from "../../comments/select.ts";
import { PLACE_FIELDS } from "../target.ts";

export const CommentSchema = v.object({
  file: v.string(),
  line: v.number(),
  text: v.string(),
  kind: v.picklist(COMMENT_KINDS),
  /** The place that a link names. */
  target: v.nullable(v.object(PLACE_FIELDS)),
});

export function toCommentResult({ file, line, text, kind, target }: CodeComment): v.InferOutput<typeof CommentSchema> {
  return { file, line, text, kind, target: target ?? null };
}
