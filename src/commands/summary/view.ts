import {
  type Block,
  blocks,
  code,
  dim,
  heading,
  type Inline,
  item,
  paragraph,
  strong,
} from "../../pipeline/render/document.ts";
import { counted, dayOf, shortCommit } from "../../support/words.ts";
import { constraintFields, idLabel, proseFields, trustLabel } from "../results/notes.ts";
import { targetHeading } from "../target.ts";
import type { SummaryResult, SummaryUnit } from "./result.ts";

export function summaryView(result: SummaryResult, { stale }: { stale: boolean }): Block[] {
  const { units, stats } = result;
  const files = [...Map.groupBy(units, ({ file }) => file)].map(([file, members]) => [
    heading(members[0]?.anchor.type === "directory" ? `${file}/` : file),
    members.map((unit) => unitView(unit, stale)),
  ]);
  return blocks(
    units.length === 0 && [targetHeading(result), stale && paragraph("Every note is current.")],
    files,
    paragraph(dim(`${counted(stats.ast_units_in_file, "unit")}, ${stats.annotated_units} with a note.`)),
  );
}

function unitView(unit: SummaryUnit, withId: boolean): Block {
  const { status, confidence, intent, doc, last_commit } = unit;
  if (status === null || intent === null) {
    const lastChange = last_commit
      ? `${dayOf(last_commit.timestamp)} ${shortCommit(last_commit.commit)}`
      : "uncommitted";
    return item(titleOf(unit), lastChange, doc && paragraph(doc));
  }
  return item(
    titleOf(unit),
    trustLabel({ status, confidence }),
    paragraph(strong(intent), withId && idLabel(unit.id)),
    constraintFields([...unit.constraints, ...unit.earlier_constraints], unit.constraint_ids),
    proseFields(unit),
  );
}

function titleOf({ anchor: { type, name }, lines }: SummaryUnit): Inline {
  if (type === "file" || type === "directory") return dim(`The whole ${type}`);
  return [code(name), type !== "lines" && dim(` ${type}${lines ? `, line ${lines.start}` : ""}`)];
}
