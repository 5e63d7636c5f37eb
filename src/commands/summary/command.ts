import { defineCommand } from "../command.ts";
import { toggle } from "../parameters.ts";
import { openTarget } from "../query.ts";
import { LINES, queryFieldsOf, REV, TARGET } from "../target.ts";
import { type SummaryResult, SummarySchema } from "./result.ts";
import { summarize, type UnitCounts } from "./summarize.ts";
import { summaryView } from "./view.ts";

export const command = defineCommand({
  summary: "List each unit of a file or directory with its intent and constraints",
  examples: [
    ["summary src/client.ts", "Get to know a file"],
    ["summary src --format jsonl", "A whole tree, a line for each unit"],
    ["summary . --stale", "The notes that need tending"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    ...REV,
    all: toggle("Also list the units that have no note"),
    stale: toggle("List only the notes that are not current"),
  },
  tool: {
    use: "To get to know a file or directory: each unit's intent and constraints.",
    offers: { path: "", anchor: "", all: "also units without a note" },
  },
  output: SummarySchema,

  async run(input, context) {
    const { ports, target } = await openTarget(context, input);
    const options = { all: input.all || context.format === "pretty", stale: input.stale, stream: false };
    const parts = await Array.fromAsync(summarize(target, options, ports, context.report));
    return { ...queryFieldsOf(target), units: parts.flatMap(({ listed }) => listed), stats: sumStats(parts) };
  },

  async *stream(input, context) {
    const { ports, target } = await openTarget(context, input);
    const counts: UnitCounts[] = [];
    for await (const { listed, ...count } of summarize(target, { ...input, stream: true }, ports, context.report)) {
      counts.push(count);
      for (const unit of listed) yield { type: "unit", ...unit };
    }
    yield { type: "stats", ...queryFieldsOf(target), stats: sumStats(counts) };
  },

  view: summaryView,
});

function sumStats(parts: readonly UnitCounts[]): SummaryResult["stats"] {
  const units = parts.reduce((sum, part) => sum + part.units, 0);
  const annotated = parts.reduce((sum, part) => sum + part.annotated, 0);
  return { ast_units_in_file: units, annotated_units: annotated, unannotated_units: units - annotated };
}
