import { answerAbout } from "../answer.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../parameters.ts";
import { LINES, openTarget, queryFieldsOf, REV, TARGET } from "../target.ts";
import { type SummaryResult, SummarySchema } from "./result.ts";
import { type Part, survey } from "./survey.ts";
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

  run(input, context) {
    const all = input.all || context.format === "pretty";
    return answerAbout(context, input, ["summary", all], async (query, scope) => {
      const parts = await Array.fromAsync(survey(query, scope, { all, stale: input.stale }));
      return { ...queryFieldsOf(scope), units: parts.flatMap(({ listed }) => listed), stats: statsOf(parts) };
    });
  },

  async *stream(input, context) {
    const { query, scope } = await openTarget(context, input);
    const counts: Omit<Part, "listed">[] = [];
    for await (const { listed, ...count } of survey(query, scope, input)) {
      counts.push(count);
      for (const unit of listed) yield { type: "unit", ...unit };
    }
    yield { type: "stats", ...queryFieldsOf(scope), stats: statsOf(counts) };
  },

  view: summaryView,
});

function statsOf(parts: readonly Omit<Part, "listed">[]): SummaryResult["stats"] {
  const units = parts.reduce((sum, part) => sum + part.units, 0);
  const annotated = parts.reduce((sum, part) => sum + part.annotated, 0);
  return { ast_units_in_file: units, annotated_units: annotated, unannotated_units: units - annotated };
}
