import { type Block, blocks, type Inline, item, joined, paragraph } from "../../pipeline/render/document.ts";
import type { Status } from "../../pipeline/score/confidence.ts";
import { dayOf } from "../../support/words.ts";
import type { HistoryResult } from "../history.ts";
import { bodyView, commitLabel, patchView } from "../results/commits.ts";
import {
  constraintFields,
  type DependentResult,
  idLabel,
  placeLabel,
  proseFields,
  relatedField,
  STATUS_LABELS,
} from "../results/notes.ts";
import { type QueryFields, targetHeading } from "../target.ts";
import type { Entry } from "./places.ts";

export function dependentEntries(dependents: readonly DependentResult[], query: QueryFields["query"]): Entry[] {
  return dependents.flatMap((dependent) =>
    [dependent, ...dependent.earlier].map(({ nature, id, on }) => {
      const isQueried = on.file === query.file && on.anchor === (query.anchor ?? "");
      const about = !isQueried && [" of ", placeLabel(on.file, on.anchor)];
      const who = joined(" ", dependent.line !== null && `${dependent.line}`, dependent.anchor, "assumes");
      return { file: dependent.file, text: [who, about, statusLabel(dependent.status), `: ${nature}`, idLabel(id)] };
    }),
  );
}

/** Newest first, with each commit's notes below it. */
export function historyText(result: HistoryResult): Block[] {
  const { query, commits, timeline } = result;
  const notes = Map.groupBy(timeline, ({ commit }) => commit);
  const notesText = (commit: string): Block[] =>
    (notes.get(commit) ?? []).map((note) => {
      const isQueried = note.file === query.file && note.anchor === (query.anchor ?? "");
      const title = ["Note", !isQueried && [" on ", placeLabel(note.file, note.anchor)], statusLabel(note.status)];
      const body = [constraintFields(note.constraints), proseFields(note), note.related_context.map(relatedField)];
      return item([title, `: ${note.intent}`], null, body);
    });
  const listed = new Set(commits.map(({ commit }) => commit));
  const unlisted = [...notes].filter(([commit]) => !listed.has(commit)).reverse();
  const steps = commits.toReversed().map((step, index, all) => {
    const newer = all[index - 1] ?? query;
    const isRenamed = (newer.anchor ?? null) !== step.anchor && step.anchor !== null;
    const name = newer.file === step.file ? isRenamed && step.anchor : placeLabel(step.file, step.anchor);
    const facts = joined("; ", step.changes.join(", "), name && ["then ", name]);
    const isExplained = step.changes.length > 0 || name;
    const title = [commitLine(step), isExplained && [" (", facts, ")"]];
    return item(title, null, notesText(step.commit), bodyView(step.body), patchView(step.patch));
  });
  return blocks(
    targetHeading(result),
    unlisted.map(
      ([commit, [first]]) =>
        first && item(commitLine({ ...first, subject: first.commit_message }), null, notesText(commit)),
    ),
    steps,
    steps.length + unlisted.length === 0 && paragraph("No commit has changed this yet."),
  );
}

export function commitLine({
  commit,
  timestamp,
  subject,
}: {
  commit: string;
  timestamp: string;
  subject: string;
}): Inline {
  return joined(" ", commitLabel(commit), dayOf(timestamp), subject);
}

/** Nothing for a current note, which is the usual case. */
export function statusLabel(status: Status): Inline {
  return status !== "current" && [" (", STATUS_LABELS[status], ")"];
}
