import * as v from "valibot";
import type { Commit } from "../../git/commits.ts";
import type { GitConfig } from "../../git/config.ts";
import type { FileExplanation } from "../../overview/reasons.ts";
import { RegionSchema } from "../read/result.ts";
import { CommentSchema } from "../results/comments.ts";
import { CommitSchema, CompanionSchema, toCommitResult } from "../results/commits.ts";
import { DependentSchema } from "../results/notes.ts";
import { LineRangeSchema, PLACE_FIELDS, QUERY_FIELDS, STRINGS } from "../target.ts";

const { body: _body, ...COMMIT_FIELDS } = CommitSchema.entries;

export const WhySchema = v.object({
  ...QUERY_FIELDS,
  kind: v.picklist(["lines", "unit", "file", "directory"]),
  /** For lines: a few of them, from `line` on, and the unit that they are in. */
  excerpt: v.optional(v.object({ text: v.string(), line: v.number(), unit: v.nullable(v.string()) })),
  /** For a file or directory: the opening of its README or of its header comment. */
  about: v.optional(v.object({ file: v.string(), text: v.string() })),
  notes: v.array(RegionSchema),
  /** The code that, by its notes, depends on this. */
  dependents: v.array(DependentSchema),
  comments: v.array(CommentSchema),
  /** Null if the code is not committed, if the clone lacks its history, and for a directory. */
  origin: v.nullable(v.object({ ...COMMIT_FIELDS, file: v.string(), line: v.number() })),
  reasons: v.array(
    v.object({
      ...COMMIT_FIELDS,
      kind: v.picklist(["origin", "fix", "revert", "change"]),
      excerpt: v.string(),
      lines: v.nullable(LineRangeSchema),
      tests: STRINGS,
      /** For a file or directory: the subject of the commit that a revert undid, if its own does not say. */
      reverts: v.optional(v.string()),
    }),
  ),
  hotspots: v.array(v.object({ ...PLACE_FIELDS, fixes: v.number(), callers: v.number() })),
  entry_points: v.array(v.object({ ...PLACE_FIELDS, users: v.number(), doc: v.nullable(v.string()) })),
  /** The files and folders outside that use it, and how many of their files do. */
  used_by: v.array(v.object({ path: v.string(), files: v.number() })),
  /** The test files that changed with it most. */
  tests: STRINGS,
  /** The files and folders of a directory that changed most. */
  busiest: v.array(v.object({ path: v.string(), commits: v.number() })),
  people: v.array(v.object({ name: v.string(), commits: v.number(), last: v.string() })),
  owners: STRINGS,
  companions: v.array(CompanionSchema),
  documents: v.array(v.object({ file: v.string(), line: v.number(), title: v.string() })),
  /** What was left out to keep the answer short. */
  trimmed: v.optional(STRINGS),
});

export type WhyResult = v.InferOutput<typeof WhySchema>;

type HistoryFields = Pick<WhyResult, "origin" | "reasons">;

export function toHistoryFields({ origin, reasons }: FileExplanation, config: GitConfig): HistoryFields {
  const describe = (commit: Commit): Omit<v.InferOutput<typeof CommitSchema>, "body"> => {
    const { body: _, ...fields } = toCommitResult(commit, config);
    return fields;
  };
  return {
    origin: origin ? { ...describe(origin.commit), file: origin.file, line: origin.line } : null,
    reasons: reasons.map(({ commit, kind, excerpt, lines, tests, reverts }) => ({
      ...describe(commit),
      kind,
      excerpt,
      lines: lines ?? null,
      tests: [...tests],
      reverts,
    })),
  };
}
