import * as v from "valibot";
import { CHANGE_KINDS } from "../../lineage/units/changes.ts";
import { PENDING } from "../../notes/catalog.ts";
import { CONTEXT_LEVELS, compareTimes, OPERATIONS } from "../../notes/format.ts";
import { fetchRelated } from "../../pipeline/fetch/related.ts";
import { type Ports, scoreRegions } from "../../pipeline/index.ts";
import { newestFirst, type ScoredNote } from "../../pipeline/score/index.ts";
import { uniqueBy } from "../../support/collections.ts";
import { CommitSchema } from "../results/commits.ts";
import { RelatedSchema, TRUST_FIELDS, toRelatedResult, toTrustFields } from "../results/notes.ts";
import { QUERY_FIELDS, STRINGS } from "../target.ts";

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
  constraints: STRINGS,
  risk_notes: v.nullable(v.string()),
  rejected: STRINGS,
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

/** The notes and those that they link to, in the order of their commits, oldest first. */
export async function buildTimeline(
  direct: readonly ScoredNote[],
  followRelated: boolean,
  ports: Ports,
): Promise<TimelineEntry[]> {
  const links = new Map(
    await Promise.all(
      direct.map(async (note) => [note, await fetchRelated(note, Number(followRelated), ports)] as const),
    ),
  );
  const targets = [...links.values()].flat().flatMap(({ target }) => target ?? []);
  // A link may lead to an abandoned branch. It is shown with its note, but is not part of this history.
  const reachable = targets.filter(({ generation }) => generation > 0);
  const related = await scoreRegions(reachable, ports);
  const notes = uniqueBy([...direct, ...related], ({ region }) => region.id);
  const commits = await ports.lineage.commits(notes.map(({ commit }) => commit).filter((id) => id !== PENDING));
  const timeOf = ({ commit, region }: ScoredNote): string => commits.get(commit)?.timestamp ?? region.timestamp;
  const isPending = ({ commit }: ScoredNote): number => Number(commit === PENDING);

  return notes
    .sort(
      (a, b) =>
        isPending(a) - isPending(b) ||
        compareTimes(timeOf(a), timeOf(b)) ||
        a.generation - b.generation ||
        newestFirst(b, a),
    )
    .map((note) => {
      const { commit, region, reading, place } = note;
      return {
        id: region.id,
        commit,
        timestamp: timeOf(note),
        commit_message: commits.get(commit)?.subject ?? "",
        relation: links.has(note) ? "direct" : "related",
        file: place.file,
        anchor: place.anchor,
        context_level: region.context_level,
        provenance: region.provenance.operation,
        intent: reading.intent,
        reasoning: reading.reasoning,
        constraints: reading.constraints.map(({ text }) => text),
        risk_notes: reading.riskNotes,
        rejected: region.rejected ?? [],
        related_context: links.get(note)?.map(toRelatedResult) ?? [],
        ...toTrustFields(note),
      };
    });
}
