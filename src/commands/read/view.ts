import * as ui from "../../pipeline/render/document.ts";
import { counted, dayOf } from "../../support/words.ts";
import { commentsView } from "../results/comments.ts";
import { bodyView, commitLabel, commitTitle } from "../results/commits.ts";
import {
  constraintFields,
  dependentView,
  idLabel,
  placeLabel,
  proseFields,
  rangeLabel,
  relatedField,
  trustLabel,
} from "../results/notes.ts";
import { targetHeading, targetWords } from "../target.ts";
import type { ReadResult, RegionResult } from "./result.ts";

const COMMITS_SHOWN = 8;

export function readView(result: ReadResult): ui.Block[] {
  const { query, regions, dependencies_on_this, cross_cutting, commits } = result;
  const hidden = commits.length - COMMITS_SHOWN;
  return ui.blocks(
    targetHeading(result),
    regions.map((region) => regionView(region, query)),
    regions.length === 0 &&
      result.stats.annotations_found === 0 &&
      ui.item(
        ui.dim("No notes yet. To add one:"),
        null,
        ui.verbatim(`ultragit annotate ${targetWords(result)} --intent "…"`),
      ),
    commentsView(result, query.file),
    dependencies_on_this.length > 0 && [
      ui.heading("Depended on by"),
      dependencies_on_this.map((d) => dependentView(d, query)),
    ],
    cross_cutting.length > 0 && ui.heading("Cross-cutting concerns"),
    cross_cutting.map(({ description, regions: places }) =>
      ui.item(
        description,
        null,
        ui.paragraph(ui.joined(", ", ...places.map(({ file, anchor }) => placeLabel(file, anchor)))),
      ),
    ),
    commits.length > 0 && ui.heading(commits[0]?.lines === null ? "Latest commits" : "Commits behind these lines"),
    commits
      .slice(0, COMMITS_SHOWN)
      .map(({ commit, subject, timestamp, author, lines, wrote, body }) =>
        ui.item(
          commitTitle(commit, subject),
          null,
          ui.paragraph(
            ui.dim(
              [
                dayOf(timestamp),
                author,
                ...(lines === null ? [] : [wrote ? `first wrote ${counted(wrote, "line")}` : counted(lines, "line")]),
              ].join(" · "),
            ),
          ),
          bodyView(body),
        ),
      ),
    hidden > 0 && ui.paragraph(ui.dim(`… and ${counted(hidden, "older commit")}, which --format json lists.`)),
  );
}

function regionView(region: RegionResult, query: ReadResult["query"]): ui.Block {
  const title = regionTitle(region, query);
  return ui.item(
    title ?? ui.strong(region.intent),
    trustLabel(region),
    title !== undefined && ui.paragraph(ui.strong(region.intent)),
    constraintFields(region.constraints, region.constraint_ids),
    proseFields(region),
    region.semantic_dependencies.map(({ file, anchor, nature, id }) =>
      ui.field("Depends on", placeLabel(file, anchor), `: ${nature}`, idLabel(id)),
    ),
    region.related.map(relatedField),
    ui.field(
      "Noted",
      ui.dim(`${dayOf(region.timestamp)}${region.author ? ` by ${region.author}` : ""}, `),
      commitLabel(region.commit),
      idLabel(region.id),
    ),
  );
}

/** What the note is on, unless that is just what was asked about. */
function regionTitle({ level, file, ast_anchor, lines }: RegionResult, query: ReadResult["query"]): ui.Inline {
  if (level === "lines") return ui.code(lines ? `${file}:${rangeLabel(lines)}` : file);
  if (file !== query.file) return placeLabel(level === "directory" ? `${file}/` : file, ast_anchor?.name);
  return ast_anchor?.name === query.anchor ? undefined : ui.code(ast_anchor?.name ?? file);
}
