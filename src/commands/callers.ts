import * as v from "valibot";
import { requireCallersIn } from "../graph/scoped.ts";
import { defineCommand, toLines } from "./command.ts";
import { count, withDefault } from "./parameters.ts";
import { CallerSchema, callersView, cappedCallers, cappedCallersForText, MAX_RESULTS } from "./results/graph.ts";
import { echoTarget, findScope, LINES, QUERY_FIELDS, TARGET, targetHeading } from "./target.ts";
import { callersText } from "./text/graph.ts";

export const command = defineCommand({
  summary: "List who calls or refers to a unit",
  details:
    "Callers are certain. A use that has the unit's name but cannot be resolved, stands in a string or in a file " +
    "that is not parsed, or goes through a method which the unit overrides, is listed apart as possible. " +
    "For a file or a directory, the callers outside it.",
  examples: [
    ["callers src/client.ts connect", "What breaks if connect changes"],
    ["callers src/client.ts::Client::connect --depth 3", "Their callers too"],
    ["callers src/client.ts", "Who uses this file"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    depth: withDefault(count("Follow callers this many steps", 1), 1),
    ...MAX_RESULTS,
  },
  tool: {
    use: "Instead of grep: who calls or refers to a unit.",
    offers: { path: "", anchor: "", depth: "", max_results: "" },
  },
  output: v.object({ ...QUERY_FIELDS, callers: v.array(CallerSchema), possible: v.array(CallerSchema) }),

  async run(input, context) {
    const workspace = await context.workspace();
    const scope = await findScope(workspace, input);
    const found = await requireCallersIn(workspace, scope, { depth: input.depth, explainsEmpty: true });
    const capped =
      context.format === "text"
        ? cappedCallersForText(found, scope.path, input.max_results, context.report)
        : cappedCallers(found, input.max_results, context.report);
    return { ...echoTarget(scope), ...capped };
  },

  lines: (output) => toLines(output, { callers: "caller", possible: "possible" }),
  view: (result) => [targetHeading(result), ...callersView(result.callers, result.possible)],
  text: callersText,
});
