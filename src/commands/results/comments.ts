import * as v from "valibot";
import { COMMENT_KINDS, type CodeComment } from "../../comments/select.ts";
import {
  type Block,
  blocks,
  code,
  dim,
  field,
  heading,
  item,
  omission,
  paragraph,
} from "../../pipeline/render/document.ts";
import { takeFirst } from "../../support/collections.ts";
import type { Reporter } from "../../support/reporter.ts";
import { counted } from "../../support/words.ts";
import { PLACE_FIELDS } from "../target.ts";
import { placeLabel } from "./notes.ts";

const QUOTE_FIELDS = { file: v.string(), line: v.number(), text: v.string() };

export const CommentSchema = v.object({
  ...QUOTE_FIELDS,
  kind: v.picklist(COMMENT_KINDS),
  /** The place that a link names. */
  target: v.nullable(v.object(PLACE_FIELDS)),
});

export function toCommentResult({ file, line, text, kind, target }: CodeComment): v.InferOutput<typeof CommentSchema> {
  return { file, line, text, kind, target: target ?? null };
}

/** As `read` and `deps` list them, with the links apart. */
const CommentsSchema = v.object({
  /** Constraints and reasons, best first. */
  comments: v.array(v.object({ ...QUOTE_FIELDS, kind: v.picklist(COMMENT_KINDS) })),
  links: v.array(
    v.object({
      ...QUOTE_FIELDS,
      kind: v.literal("link"),
      /** `incoming` if the comment stands elsewhere and names the code that was asked about. */
      direction: v.picklist(["outgoing", "incoming"]),
      /** The code that the comment is about, and the place that it names. */
      from: v.object(PLACE_FIELDS),
      target: v.object(PLACE_FIELDS),
    }),
  ),
});

export const COMMENT_FIELDS = CommentsSchema.entries;
export const COMMENT_LINE_TYPES = { comments: "comment", links: "link" };

type CommentsResult = v.InferOutput<typeof CommentsSchema>;

const SHOWN = 8;

export function toCommentsResult(found: readonly CodeComment[]): CommentsResult {
  return {
    comments: found.flatMap(({ file, line, text, kind, link }) => (link ? [] : { file, line, text, kind })),
    links: found.flatMap(({ file, line, text, link }) => {
      if (!link) return [];
      const from = { file: link.from.file, anchor: link.from.anchor };
      const target = { file: link.to.file, anchor: link.to.anchor };
      return { file, line, text, kind: "link" as const, direction: link.direction, from, target };
    }),
  };
}

/** Keeps the best `limit` of each list, and says which `flag` shows the rest. */
export function capComments(whole: CommentsResult, limit: number, flag: string, report: Reporter): CommentsResult {
  const kept = { comments: takeFirst(whole.comments, limit), links: takeFirst(whole.links, limit) };
  const hidden = whole.comments.length + whole.links.length - kept.comments.length - kept.links.length;
  if (hidden > 0) report.warn(`${counted(hidden, "more comment")} not shown; ${flag} 0 shows all`);
  return kept;
}

/** `asked` is the path of the query, which is not repeated. */
export function commentsView({ comments, links }: CommentsResult, asked: string): Block[] {
  const where = (file: string, line: number): string => (file === asked ? `line ${line}` : `${file}:${line}`);
  const rest = (count: number, noun: string): Block | false =>
    count > SHOWN && omission(dim(`… and ${counted(count - SHOWN, `more ${noun}`)}, which --format json lists.`));
  return blocks(
    comments.length > 0 && heading("Comments"),
    comments
      .slice(0, SHOWN)
      .map(({ file, line, text, kind }) =>
        field(kind === "reason" ? "Reason" : "Constraint", text, dim(` (${where(file, line)})`)),
      ),
    rest(comments.length, "comment"),
    links.length > 0 && heading("Linked code"),
    links.slice(0, SHOWN).map(({ file, line, text, direction, from, target }) => {
      const other = direction === "incoming" ? from : target;
      const title = other.anchor ? placeLabel(other.file, other.anchor) : code(other.file);
      return item(
        title,
        null,
        paragraph(text, dim(` (${direction === "incoming" ? `its line ${line}` : where(file, line)})`)),
      );
    }),
    rest(links.length, "link"),
  );
}
