import * as v from "valibot";
import type { Commit } from "../../git/commits.ts";
import type { GitConfig } from "../../git/config.ts";
import { CONTEXT_LEVELS, CorrectionSchema, OPERATIONS, RelationSchema } from "../../notes/format.ts";
import { commitsBehind } from "../../pipeline/blame/shares.ts";
import { locateLink } from "../../pipeline/fetch/regions.ts";
import { fetchRelated, type Related } from "../../pipeline/fetch/related.ts";
import type { Ports } from "../../pipeline/index.ts";
import type { ScoredNote, ScoredPart } from "../../pipeline/score/index.ts";
import { rankDependents } from "../../pipeline/score/rank.ts";
import { rangesOf } from "../../source/scope.ts";
import { uniqueBy } from "../../support/collections.ts";
import { COMMENT_FIELDS, toCommentsResult } from "../results/comments.ts";
import { CommitSchema, toCommitResult } from "../results/commits.ts";
import {
  DependentSchema,
  RelatedSchema,
  TRUST_FIELDS,
  toDependentResult,
  toRelatedResult,
  toTrustFields,
} from "../results/notes.ts";
import { echoTarget, LineRangeSchema, PLACE_FIELDS, QUERY_FIELDS, STRINGS } from "../target.ts";

export const RegionSchema = v.object({
  id: v.string(),
  level: v.picklist(["unit", "lines", "file", "directory"]),
  file: v.string(),
  ast_anchor: v.nullable(v.object({ type: v.string(), name: v.string(), signature: v.nullable(v.string()) })),
  lines: v.nullable(LineRangeSchema),
  fingerprint: v.nullable(v.string()),
  intent: v.string(),
  reasoning: v.nullable(v.string()),
  risk_notes: v.nullable(v.string()),
  constraints: STRINGS,
  constraint_ids: STRINGS,
  rejected: STRINGS,
  tags: STRINGS,
  semantic_dependencies: v.array(v.object({ id: v.string(), ...PLACE_FIELDS, nature: v.string() })),
  related_annotations: v.optional(v.array(RelationSchema)),
  related: v.array(RelatedSchema),
  corrections: v.optional(v.array(CorrectionSchema)),
  commit: v.string(),
  timestamp: v.string(),
  author: v.nullable(v.string()),
  context_level: v.picklist(CONTEXT_LEVELS),
  provenance: v.object({ operation: v.picklist(OPERATIONS) }),
  ...TRUST_FIELDS,
  confidence_factors: v.object({
    freshness: v.number(),
    context: v.number(),
    anchor: v.number(),
    provenance: v.number(),
  }),
});

export const ReadSchema = v.object({
  ...QUERY_FIELDS,
  regions: v.array(RegionSchema),
  ...COMMENT_FIELDS,
  dependencies_on_this: v.array(DependentSchema),
  cross_cutting: v.array(
    v.object({ description: v.string(), regions: v.array(v.object(PLACE_FIELDS)), commit: v.string() }),
  ),
  commits: v.array(v.object({ ...CommitSchema.entries, lines: v.nullable(v.number()), wrote: v.optional(v.number()) })),
  stats: v.object({ commits_examined: v.number(), annotations_found: v.number(), regions_returned: v.number() }),
  /** What `--max-tokens` left out. */
  trimmed: v.optional(STRINGS),
});

export type ReadResult = v.InferOutput<typeof ReadSchema>;
export type RegionResult = v.InferOutput<typeof RegionSchema>;

/** `parts` are the whole answer, and `regions` are those of its notes that are shown. */
export function toReadResult(parts: readonly ScoredPart[], regions: RegionResult[], config: GitConfig): ReadResult {
  const { target } = parts[0] as ScoredPart;
  const commits = parts.flatMap(({ scope, lineBlame, changes }): { commit: Commit; lines: number | null }[] =>
    scope && scope.kind !== "directory"
      ? commitsBehind(lineBlame, rangesOf(scope))
      : changes.toReversed().map(({ commit }) => ({ commit, lines: null })),
  );
  const concerns = parts
    .flatMap((part) => part.concerns)
    .map(({ description, places, commit }) => ({
      description,
      regions: places.map(({ file, anchor }) => ({ file, anchor })),
      commit,
    }));
  return {
    ...echoTarget(target),
    regions,
    ...toCommentsResult(parts.flatMap(({ comments }) => comments)),
    dependencies_on_this: rankDependents(parts.flatMap(({ assumptions }) => assumptions)).map(toDependentResult),
    cross_cutting: uniqueBy(concerns, (concern) => JSON.stringify([concern.description, concern.regions])),
    commits: commits.map(({ commit, ...share }) => ({ ...toCommitResult(commit, config), ...share })),
    stats: {
      commits_examined: commits.length,
      annotations_found: new Set(parts.flatMap(({ notes }) => notes.map(({ commit }) => commit))).size,
      regions_returned: regions.length,
    },
  };
}

/** The note's region as it reads today: corrected, and under today's names and lines. */
function toRegionResult(
  scored: ScoredNote,
  dependencies: RegionResult["semantic_dependencies"],
  related: readonly Related[],
): RegionResult {
  const { region, reading, place, commit, factors } = scored;
  const anchor = place.unit ?? (place.level === "unit" ? region.ast_anchor : null);
  return {
    id: region.id,
    level: place.level,
    file: place.file,
    ast_anchor: anchor ? { type: anchor.type, name: anchor.name, signature: anchor.signature ?? null } : null,
    lines: place.lines ?? null,
    fingerprint: reading.fingerprint ?? null,
    intent: reading.intent,
    reasoning: reading.reasoning,
    risk_notes: reading.riskNotes,
    constraints: reading.constraints.map(({ text }) => text),
    constraint_ids: reading.constraints.map(({ id }) => id),
    rejected: region.rejected ?? [],
    tags: region.tags ?? [],
    semantic_dependencies: dependencies,
    related_annotations: region.related_annotations ?? undefined,
    related: related.map(toRelatedResult),
    corrections: region.corrections ?? undefined,
    commit,
    timestamp: region.timestamp,
    author: region.author ?? null,
    context_level: region.context_level,
    provenance: region.provenance,
    ...toTrustFields(scored),
    confidence_factors: factors,
  };
}

/** Links are followed only for the notes that will be shown. */
export function describeNotes(notes: readonly ScoredNote[], depth: number, ports: Ports): Promise<RegionResult[]> {
  const regions = notes.map(async (note) => {
    const dependencies = note.reading.dependencies.map(async (claim) => {
      const { file, anchor } = await locateLink(note.commit, claim, ports);
      return { id: claim.id, file, anchor: anchor || claim.anchor, nature: claim.text };
    });
    return toRegionResult(note, await Promise.all(dependencies), await fetchRelated(note, depth, ports));
  });
  return Promise.all(regions);
}
