import { readCommits } from "../../git/commits.ts";
import { compareTimes } from "../../notes/format.ts";
import { PENDING } from "../../notes/pending.ts";
import { placeAll } from "../../pipeline/fetch/regions.ts";
import { relatedTo } from "../../pipeline/fetch/related.ts";
import { bearingOf } from "../../pipeline/filter/relation.ts";
import { knowledgeOf } from "../../pipeline/knowledge.ts";
import type { Query } from "../../pipeline/query.ts";
import type { Scope } from "../../pipeline/scope/resolve.ts";
import { newestFirst, type Scored, scoreAll } from "../../pipeline/score/index.ts";
import { isDefined, uniqueBy } from "../../support/collections.ts";
import { trustOf } from "../results/notes.ts";
import { relatedResultOf } from "../results/related.ts";
import type { TimelineEntry } from "./result.ts";

/** The notes on a scope and those that they point to, in the order of their commits, oldest first. */
export async function timelineOf(query: Query, scope: Scope, followRelated: boolean): Promise<TimelineEntry[]> {
  const { regions } = await knowledgeOf(query, scope);
  const direct = regions.filter(({ place, reading }) => !reading.retired && bearingOf(place, scope) === "direct");
  const links = new Map(
    await Promise.all(direct.map(async (note) => [note, await relatedTo(query, note, followRelated ? 1 : 0)] as const)),
  );
  const targets = [...links.values()]
    .flat()
    .map(({ target }) => target)
    .filter(isDefined);
  // A link may lead to an abandoned branch. It is shown with its note, but is no part of this history.
  const reachable = targets.filter(({ generation }) => generation > 0);
  const related = await scoreAll(query, await placeAll(query, reachable));
  const notes = uniqueBy([...direct, ...related], ({ region }) => region.id);
  const commits = await readCommits(
    query.workspace.repo,
    notes.map(({ commit }) => commit).filter((id) => id !== PENDING),
  );
  const timeOf = ({ commit, region }: Scored): string => commits.get(commit)?.timestamp ?? region.timestamp;
  const isPending = ({ commit }: Scored): number => Number(commit === PENDING);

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
