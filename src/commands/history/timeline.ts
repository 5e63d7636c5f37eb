import { PENDING } from "../../notes/catalog.ts";
import { compareTimes } from "../../notes/format.ts";
import { fetchRelated } from "../../pipeline/fetch/related.ts";
import { type Ports, scoreRegions } from "../../pipeline/index.ts";
import { newestFirst, type ScoredNote } from "../../pipeline/score/index.ts";
import { isDefined, uniqueBy } from "../../support/collections.ts";
import { trustOf } from "../results/notes.ts";
import { relatedResultOf } from "../results/related.ts";
import type { TimelineEntry } from "./result.ts";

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
  const targets = [...links.values()]
    .flat()
    .map(({ target }) => target)
    .filter(isDefined);
  // A link may lead to an abandoned branch. It is shown with its note, but is no part of this history.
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
        related_context: links.get(note)?.map(relatedResultOf) ?? [],
        ...trustOf(note),
      };
    });
}
