import { type Block, blocks, field, item, joined, omission } from "../../pipeline/render/document.ts";
import { counted } from "../../support/words.ts";
import { commentsView } from "../results/comments.ts";
import { bodyView } from "../results/commits.ts";
import { constraintFields, idLabel, placeLabel, proseFields, rangeLabel, relatedField } from "../results/notes.ts";
import { targetHeading } from "../target.ts";
import { commitLine, dependentEntries, statusLabel } from "../text/notes.ts";
import { type Entry, listByFile, section } from "../text/places.ts";
import type { ReadResult, RegionResult } from "./result.ts";

const COMMITS_SHOWN = 5;

export function readText(result: ReadResult): Block[] {
  const { query, regions, dependencies_on_this, cross_cutting, commits } = result;
  const notes = regions.map((region) => regionEntry(region, query));
  const isOneFile = notes.every(({ file }) => file === query.file);
  const hidden = commits.length - COMMITS_SHOWN;
  return blocks(
    targetHeading(result),
    isOneFile ? notes.map(({ text, body = [] }) => item(text, null, body)) : listByFile(notes, query.file),
    commentsView(result, query.file),
    section("Depended on by", listByFile(dependentEntries(dependencies_on_this, query), query.file)),
    cross_cutting.map(({ description, regions: places }) =>
      field("Concern", description, " (", joined(", ", ...places.map((p) => placeLabel(p.file, p.anchor))), ")"),
    ),
    section(
      "Commits",
      commits.slice(0, COMMITS_SHOWN).map((commit) => item(commitLine(commit), null, bodyView(commit.body))),
    ),
    hidden > 0 && omission(`${counted(hidden, "more commit")} not shown; --format json lists all`),
  );
}

function regionEntry(region: RegionResult, query: ReadResult["query"]): Entry {
  const { file, level, ast_anchor, lines, intent, id } = region;
  const place = ast_anchor?.name ?? (level === "lines" && lines ? `lines ${rangeLabel(lines)}` : `the ${level}`);
  return {
    file,
    text: ["Note", place !== query.anchor && ` on ${place}`, statusLabel(region.status), `: ${intent}`, idLabel(id)],
    body: blocks(
      constraintFields(region.constraints, region.constraint_ids),
      proseFields(region),
      region.semantic_dependencies.map((on) =>
        field("Depends on", placeLabel(on.file, on.anchor), `: ${on.nature}`, idLabel(on.id)),
      ),
      region.related.map(relatedField),
    ),
  };
}
