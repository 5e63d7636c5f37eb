import * as v from "valibot";
import { resolveCommit } from "../git/repository.ts";
import { constraintId, dependencyId } from "../notes/corrections.ts";
import { NoteSchema, type StoredRegion } from "../notes/format.ts";
import { withTrailers } from "../notes/trailers.ts";
import { NoteTree, unreadableNote } from "../notes/tree.ts";
import { type Block, blocks, dim, field, heading, item, paragraph, strong } from "../pipeline/render/document.ts";
import { dayOf, shortCommit } from "../support/words.ts";
import { refreshNotes } from "../upkeep/index.ts";
import { defineCommand } from "./command.ts";
import { optionalArgument } from "./parameters.ts";
import { constraintFields, idLabel, placeLabel, proseFields, rangeLabel, relatedField } from "./results/notes.ts";

export const command = defineCommand({
  summary: "Show the note of one commit, as it is stored",
  examples: [
    ["show", "The note on HEAD"],
    ["show v1.2.0~3", "The note on any commit"],
  ],
  parameters: { rev: optionalArgument("REV", "The commit (default: HEAD)") },
  output: v.object({ commit: v.string(), annotation: v.nullable(NoteSchema) }),

  async run({ rev = "HEAD" }, context) {
    const workspace = await context.workspace();
    const commit = await resolveCommit(workspace.repo, rev);
    await refreshNotes(workspace);
    const { note, problem } = (await (await NoteTree.open(workspace.repo)).read(commit)) ?? {};
    if (problem) context.report.warn(unreadableNote(commit, problem));
    return { commit, annotation: (await withTrailers(workspace, commit, note)) ?? null };
  },

  view({ commit, annotation: note }) {
    if (!note) return [paragraph(dim(`${shortCommit(commit)} has no note.`))];
    return blocks(
      heading(`Note on ${shortCommit(commit)}`, `${dayOf(note.timestamp)} · ${note.provenance.operation}`),
      note.summary && paragraph(note.summary),
      note.task && field("Task", note.task),
      note.regions.map(regionView),
      note.cross_cutting?.map(({ description }) => field("Cross-cutting", description)),
    );
  },
});

function regionView(region: StoredRegion): Block {
  const constraints = region.constraints?.map(({ text }) => text) ?? [];
  return item(
    [placeLabel(region.file, region.ast_anchor?.name), idLabel(region.id)],
    region.lines && `lines ${rangeLabel(region.lines)}`,
    paragraph(strong(region.intent)),
    constraintFields(constraints, constraints.map(constraintId)),
    proseFields(region),
    region.semantic_dependencies?.map((d) =>
      field("Depends on", placeLabel(d.file, d.anchor), `: ${d.nature}`, idLabel(dependencyId(d))),
    ),
    region.related_annotations?.map((link) => relatedField({ ...link, intent: null })),
    region.corrections?.map(({ correction_type, field: name, reason }) =>
      field("Correction", `${correction_type} ${name}: ${reason}`),
    ),
  );
}
