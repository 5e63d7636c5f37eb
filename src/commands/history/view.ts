import type { ChangeKind } from "../../lineage/units/changes.ts";
import { compareTimes } from "../../notes/format.ts";
import {
  type Block,
  blocks,
  code,
  dim,
  field,
  item,
  joined,
  paragraph,
  strong,
} from "../../pipeline/render/document.ts";
import { dayOf } from "../../support/words.ts";
import { bodyView, commitTitle } from "../results/commits.ts";
import { constraintFields, placeLabel, proseFields, trustLabel } from "../results/notes.ts";
import { relatedField } from "../results/related.ts";
import { targetHeading } from "../target.ts";
import type { HistoryResult, TimelineEntry } from "./result.ts";

const CHANGE_LABELS: Partial<Record<ChangeKind, string>> = {
  body: "body changed",
  signature: "signature changed",
  doc: "comments changed",
  format: "reformatted",
};

/** One story, oldest first: each commit with its notes below it. */
export function historyView(result: HistoryResult): Block[] {
  const { query, commits, timeline } = result;
  const notes = Map.groupBy(timeline, ({ commit }) => commit);
  const notesView = (commit: string): Block[] => blocks(notes.get(commit)?.map((entry) => entryView(entry, query)));

  const steps = commits.map(({ commit, subject, timestamp, author, changes, body, file, anchor }, index) => {
    const known = commits[index - 1] ?? query;
    const isNewName = known.file !== file || (known.anchor ?? null) !== anchor;
    const facts = joined(
      dim(" · "),
      dim(dayOf(timestamp)),
      dim(author),
      changes.length > 0 && changes.map((kind) => CHANGE_LABELS[kind] ?? kind).join(", "),
    );
    const isDisplaced = changes.at(-1) === "moved" || changes.at(-1) === "renamed";
    const name = isNewName && [dim(isDisplaced ? " to " : " as "), placeLabel(file, anchor)];
    return {
      timestamp,
      view: item(commitTitle(commit, subject), null, paragraph(facts, name), bodyView(body), notesView(commit)),
    };
  });
  const listed = new Set(commits.map(({ commit }) => commit));
  for (const [commit, [first]] of notes) {
    if (listed.has(commit) || !first) continue;
    const { timestamp, commit_message } = first;
    const view = item(commitTitle(commit, commit_message), null, paragraph(dim(dayOf(timestamp))), notesView(commit));
    steps.splice(steps.findLastIndex((step) => compareTimes(step.timestamp, timestamp) <= 0) + 1, 0, {
      timestamp,
      view,
    });
  }
  return blocks(
    targetHeading(result),
    steps.map(({ view }) => view),
    steps.length === 0 && paragraph(dim("No commit has changed this yet.")),
  );
}

function entryView(entry: TimelineEntry, query: HistoryResult["query"]): Block {
  const isQueried = entry.file === query.file && entry.anchor === (query.anchor ?? "");
  const subject = entry.file === query.file && entry.anchor ? code(entry.anchor) : placeLabel(entry.file, entry.anchor);
  return item(
    [strong(entry.relation === "related" ? "Related note" : "Note"), !isQueried && [" on ", subject]],
    trustLabel(entry),
    field("Intent", entry.intent),
    constraintFields(entry.constraints),
    proseFields(entry),
    entry.related_context.map(relatedField),
  );
}
