import * as v from "valibot";
import { callersIn } from "../graph/scoped.ts";
import { defineCommand, toLines } from "./command.ts";
import type { Context } from "./context.ts";
import { count, type InputOf, withDefault } from "./parameters.ts";
import { CallerSchema, callersView, cappedCallers, MAX_RESULTS } from "./results/graph.ts";
import { echoTarget, findScope, QUERY_FIELDS, TARGET, targetHeading } from "./target.ts";

const parameters = { ...TARGET, depth: withDefault(count("Follow callers this many steps", 1), 1), ...MAX_RESULTS };

const output = v.object({ ...QUERY_FIELDS, callers: v.array(CallerSchema), possible: v.array(CallerSchema) });

export const command = defineCommand({
  summary: "List who calls or refers to a unit",
  details:
    "Callers are certain. A call that has the unit's name but an unknown receiver, or that goes through a method " +
    "which the unit overrides, is listed apart as possible. For a file or a directory, the callers outside it.",
  examples: [
    ["callers src/client.ts connect", "What breaks if connect changes"],
    ["callers src/client.ts::Client::connect --depth 3", "Their callers too"],
    ["callers src/client.ts", "Who uses this file"],
  ],
  parameters,
  tool: {
    use: "Instead of grep: who calls or refers to a unit.",
    offers: { path: "", anchor: "", depth: "", max_results: "" },
  },
  output,
  run,
  stream: (input, context) => toLines(run(input, context), { callers: "caller", possible: "possible" }),
  view: (result) => [targetHeading(result), ...callersView(result.callers, result.possible)],
});

async function run(input: InputOf<typeof parameters>, context: Context): Promise<v.InferOutput<typeof output>> {
  const workspace = await context.workspace();
  const scope = await findScope(workspace, input);
  const found = await callersIn(workspace, scope, input.depth);
  return { ...echoTarget(scope), ...cappedCallers(found, input.max_results, context.report) };
}
