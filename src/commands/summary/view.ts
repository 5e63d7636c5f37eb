import * as ui from "../../pipeline/render/document.ts";
import { counted, dayOf, shortCommit } from "../../support/words.ts";
import { constraintFields, idLabel, proseFields, trustLabel } from "../results/notes.ts";
import { targetHeading } from "../target.ts";
import type { SummaryResult, SummaryUnit } from "./result.ts";

export function summaryView(result: SummaryResult, { stale }: { stale: boolean }): ui.Block[] {
  const { units, stats } = result;
  const files = [...Map.groupBy(units, ({ file }) => file)].map(([file, members]) => [
    ui.heading(members[0]?.anchor.type === "directory" ? `${file}/` : file),
    members.map((unit) => unitView(unit, stale)),
  ]);
  return ui.blocks(
    units.length === 0 && [targetHeading(result), stale && ui.paragraph("Every note is current.")],
    files,
    ui.paragraph(ui.dim(`${counted(stats.ast_units_in_file, "unit")}, ${stats.annotated_units} with a note.`)),
  );
}

function unitView(unit: SummaryUnit, withId: boolean): ui.Block {
  const { status, confidence, intent, doc, last_commit } = unit;
  if (status === null || intent === null) {
    const lastChange = last_commit
      ? `${dayOf(last_commit.timestamp)} ${shortCommit(last_commit.commit)}`
      : "uncommitted";
    return ui.item(unitTitle(unit), lastChange, doc && ui.paragraph(doc));
  }
  return ui.item(
    unitTitle(unit),
    trustLabel({ status, confidence }),
    ui.paragraph(ui.strong(intent), withId && idLabel(unit.id)),
    constraintFields([...unit.constraints, ...unit.earlier_constraints], unit.constraint_ids),
    proseFields(unit),
  );
}

function unitTitle({ anchor: { type, name }, lines }: SummaryUnit): ui.Inline {
  if (type === "file" || type === "directory") return ui.dim(`The whole ${type}`);
  return [ui.code(name), type !== "lines" && ui.dim(` ${type}${lines ? `, line ${lines.start}` : ""}`)];
}
