import * as v from "valibot";
import { CHANGE_KINDS, type ChangeKind } from "../lineage/units/changes.ts";
import { PENDING } from "../notes/catalog.ts";
import { CONTEXT_LEVELS, compareTimes, OPERATIONS } from "../notes/format.ts";
import { fetchRelated } from "../pipeline/fetch/related.ts";
import { type Ports, scoreRegions } from "../pipeline/index.ts";
import * as ui from "../pipeline/render/document.ts";
import { newestFirst, type ScoredNote } from "../pipeline/score/index.ts";
import { takeLast, uniqueBy } from "../support/collections.ts";
import { dayOf } from "../support/words.ts";
import { defineCommand, toLines } from "./command.ts";
import { count, negatedSwitch, toggle } from "./parameters.ts";
import { ask, openPortsForNotes, openTarget, warnIfCutShort } from "./query.ts";
import { bodyView, CommitSchema, commitTitle, patchView, toCommitResult } from "./results/commits.ts";
import {
  constraintFields,
  placeLabel,
  proseFields,
  RelatedSchema,
  relatedField,
  TRUST_FIELDS,
  toRelatedResult,
  toTrustFields,
  trustLabel,
} from "./results/notes.ts";
import { echoTarget, LINES, QUERY_FIELDS, REV, STRINGS, TARGET, targetHeading } from "./target.ts";
import { historyText } from "./text/notes.ts";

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

const HistorySchema = v.object({
  ...QUERY_FIELDS,
  timeline: v.array(EntrySchema),
  commits: v.array(
    v.object({
      ...CommitSchema.entries,
      file: v.string(),
      anchor: v.nullable(v.string()),
      changes: v.array(v.picklist(CHANGE_KINDS)),
      /** With `--patch`. Null if this clone lacks what came before the commit. */
      patch: v.optional(v.nullable(v.string())),
    }),
  ),
  stats: v.object({ commits_in_blame: v.number(), annotations_found: v.number(), related_followed: v.number() }),
});

export type HistoryResult = v.InferOutput<typeof HistorySchema>;
type TimelineEntry = v.InferOutput<typeof EntrySchema>;

export const command = defineCommand({
  summary: "Show how code came to be: its commits and notes, through renames and moves",
  examples: [
    ["history src/client.ts connect", "The latest changes to a function"],
    ["history src/client.ts:42 --limit 0", "All the way back to where it was introduced"],
    ["history connect -p -n 3", "What the last three commits did to it"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    ...REV,
    limit: count("Keep the newest N commits and notes; 0 for all (default: 10)"),
    patch: toggle("Show each commit's change to the target"),
    follow_related: negatedSwitch("Leave out the notes that these notes point to"),
  },
  tool: {
    use: "When code looks odd: the commits and notes that shaped it, through renames.",
    offers: { path: "", anchor: "", limit: "" },
    newestLast: ["timeline", "commits"],
  },
  output: HistorySchema,

  async run(input, context) {
    const { ports, target: scope } = await openTarget(context, input, openPortsForNotes);
    const { config, settings, report } = await context.workspace();
    const limit = input.limit ?? settings.historyDefaultLimit;
    // One more commit than is kept is asked for, to know whether there are older ones.
    const answer = await ask(context, scope, { roles: ["describes"], changes: limit && limit + 1 }, ports);
    warnIfCutShort(await context.workspace(), answer);

    const direct = answer.notes.filter(({ relation }) => relation === "direct");
    const timeline = await buildTimeline(direct, input.follow_related ?? true, ports);
    const patches = input.patch ? await ports.lineage.patches(scope, answer.changes, limit) : undefined;
    const commits = answer.changes.map(({ commit, file, anchor, changes }) => ({
      ...toCommitResult(commit, config),
      file,
      anchor,
      changes: [...changes],
      patch: patches && (patches.get(commit.id) ?? null),
    }));
    if (scope.kind === "units" && scope.units.length > 1)
      commits.sort((a, b) => compareTimes(a.timestamp, b.timestamp));
    if (limit > 0 && Math.max(commits.length, timeline.length) > limit) {
      report.warn(`only the newest ${limit} are shown; --limit 0 shows the whole history`);
    }
    return {
      ...echoTarget(scope),
      timeline: takeLast(timeline, limit),
      commits: takeLast(commits, limit),
      stats: {
        commits_in_blame: commits.length,
        annotations_found: timeline.filter(({ relation }) => relation === "direct").length,
        related_followed: timeline
          .flatMap(({ related_context }) => related_context)
          .filter(({ intent }) => intent !== null).length,
      },
    };
  },

  view: historyView,
  text: historyText,
  lines: (output) => toLines(output, { timeline: "note", commits: "commit" }),
});

const CHANGE_LABELS: Partial<Record<ChangeKind, string>> = {
  body: "body changed",
  signature: "signature changed",
  doc: "comments changed",
  format: "reformatted",
};

/** Each commit with its notes below it, oldest first. */
function historyView(result: HistoryResult): ui.Block[] {
  const { query, commits, timeline } = result;
  const notes = Map.groupBy(timeline, ({ commit }) => commit);
  const notesView = (commit: string): ui.Block[] =>
    ui.blocks(notes.get(commit)?.map((entry) => entryView(entry, query)));

  const steps = commits.map(({ commit, subject, timestamp, author, changes, body, file, anchor, patch }, index) => {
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
      view: ui.item(
        commitTitle(commit, subject),
        null,
        ui.paragraph(facts, name),
        bodyView(body),
        notesView(commit),
        patchView(patch),
      ),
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

/** The notes and those that they link to, in the order of their commits, oldest first. */
async function buildTimeline(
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
