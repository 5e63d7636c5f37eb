import type { ChangeKind } from "../../lineage/units/changes.ts";
import { compareTimes } from "../../notes/format.ts";
import * as ui from "../../pipeline/render/document.ts";
import { dayOf } from "../../support/words.ts";
import { bodyView, commitTitle } from "../results/commits.ts";
import { constraintFields, placeLabel, proseFields, relatedField, trustLabel } from "../results/notes.ts";
import { targetHeading } from "../target.ts";
import type { HistoryResult, TimelineEntry } from "./result.ts";

const CHANGE_LABELS: Partial<Record<ChangeKind, string>> = {
  body: "body changed",
  signature: "signature changed",
  doc: "comments changed",
  format: "reformatted",
};

/** Each commit with its notes below it, oldest first. */
export function historyView(result: HistoryResult): ui.Block[] {
  const { query, commits, timeline } = result;
  const notes = Map.groupBy(timeline, ({ commit }) => commit);
  const notesView = (commit: string): ui.Block[] =>
    ui.blocks(notes.get(commit)?.map((entry) => entryView(entry, query)));

  const steps = commits.map(({ commit, subject, timestamp, author, changes, body, file, anchor }, index) => {
    const known = commits[index - 1] ?? query;
    const isNewName = known.file !== file || (known.anchor ?? null) !== anchor;
    const facts = ui.joined(
      ui.dim(" · "),
      ui.dim(dayOf(timestamp)),
      ui.dim(author),
      changes.length > 0 && changes.map((kind) => CHANGE_LABELS[kind] ?? kind).join(", "),
    );
    const isRelocated = changes.at(-1) === "moved" || changes.at(-1) === "renamed";
    const name = isNewName && [ui.dim(isRelocated ? " to " : " as "), placeLabel(file, anchor)];
    return {
      timestamp,
      view: ui.item(commitTitle(commit, subject), null, ui.paragraph(facts, name), bodyView(body), notesView(commit)),
    };
  });
  const listed = new Set(commits.map(({ commit }) => commit));
  for (const [commit, [first]] of notes) {
    if (listed.has(commit) || !first) continue;
    const { timestamp, commit_message } = first;
    const view = ui.item(
      commitTitle(commit, commit_message),
      null,
      ui.paragraph(ui.dim(dayOf(timestamp))),
      notesView(commit),
    );
    const previous = steps.findLastIndex((step) => compareTimes(step.timestamp, timestamp) <= 0);
    steps.splice(previous + 1, 0, { timestamp, view });
  }
  return ui.blocks(
    targetHeading(result),
    steps.map(({ view }) => view),
    steps.length === 0 && ui.paragraph(ui.dim("No commit has changed this yet.")),
  );
}

function entryView(entry: TimelineEntry, query: HistoryResult["query"]): ui.Block {
  const isQueried = entry.file === query.file && entry.anchor === (query.anchor ?? "");
  const place =
    entry.file === query.file && entry.anchor ? ui.code(entry.anchor) : placeLabel(entry.file, entry.anchor);
  return ui.item(
    [ui.strong(entry.relation === "related" ? "Related note" : "Note"), !isQueried && [" on ", place]],
    trustLabel(entry),
    ui.field("Intent", entry.intent),
    constraintFields(entry.constraints),
    proseFields(entry),
    entry.related_context.map(relatedField),
  );
}
