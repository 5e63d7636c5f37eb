import { type Block, blocks, joined, paragraph } from "../../pipeline/render/document.ts";
import { counted } from "../../support/words.ts";
import { constraintFields, idLabel, proseFields, rangeLabel } from "../results/notes.ts";
import { statusLabel } from "../text/notes.ts";
import { listByFile } from "../text/places.ts";
import type { SummaryResult, SummaryUnit } from "./result.ts";

/** The units with constraints come first, and then those with any other note. */
export function summaryText({ units, stats }: SummaryResult): Block[] {
  const weigh = ({ annotated, constraints, earlier_constraints }: SummaryUnit): number =>
    Number(annotated) + Number(constraints.length + earlier_constraints.length > 0);
  const entries = units
    .toSorted((a, b) => weigh(b) - weigh(a))
    .map((unit) => {
      const { file, anchor, lines, status, intent, doc } = unit;
      const isPlace = ["file", "directory", "lines"].includes(anchor.type);
      const place = anchor.type === "lines" && lines ? `lines ${rangeLabel(lines)}` : `the ${anchor.type}`;
      const where = isPlace ? place : joined(" ", lines && `${lines.start}`, anchor.name);
      const about = intent ?? doc;
      return {
        file,
        text: [where, status && statusLabel(status), about && `: ${about}`, idLabel(unit.id)],
        body: blocks(
          constraintFields([...unit.constraints, ...unit.earlier_constraints], unit.constraint_ids),
          proseFields(unit),
        ),
      };
    });
  return [
    paragraph(`${counted(stats.ast_units_in_file, "unit")}, ${stats.annotated_units} with a note.`),
    ...listByFile(entries),
  ];
}
