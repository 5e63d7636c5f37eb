import * as v from "valibot";
import { withGraph } from "../graph/open.ts";
import { callersIn } from "../pipeline/callers.ts";
import { blocks, code, dim, heading, paragraph } from "../pipeline/render/document.ts";
import { resolveScope } from "../pipeline/scope.ts";
import { counted } from "../support/words.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import { defineCommand } from "./command.ts";
import { CallerSchema, callerRows, capped, MAX_RESULTS } from "./graph-nodes.ts";
import { count, withDefault } from "./parameters.ts";
import { QUERY_FIELDS, queryFieldsOf, TARGET } from "./target.ts";

/** A common name has many namesakes, and few of them matter. */
const POSSIBLE_BY_DEFAULT = 50;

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
  parameters: { ...TARGET, depth: withDefault(count("Follow callers this many steps", 1), 1), ...MAX_RESULTS },
  output: v.object({ ...QUERY_FIELDS, callers: v.array(CallerSchema), possible: v.array(CallerSchema) }),
  async run(input, context) {
    const workspace = await context.workspace();
    const scope = await resolveScope(workspace, await openSnapshot(workspace.repo), input);
    const { callers, possible } = await withGraph(workspace, (graph) => callersIn(graph, scope, input.depth));
    return {
      ...queryFieldsOf(scope),
      callers: capped(callers, input.max_results ?? 0, "callers", context.report),
      possible: capped(possible, input.max_results ?? POSSIBLE_BY_DEFAULT, "possible callers", context.report),
    };
  },
  view({ query, callers, possible }) {
    const byDepth = [...Map.groupBy(callers, ({ depth }) => depth)];
    const subject = query.anchor ? [code(query.anchor), ` in ${query.file}`] : code(query.file);
    return blocks(
      heading(["Callers of ", subject], counted(callers.length, "use")),
      callers.length === 0 && paragraph(dim(possible.length > 0 ? "None is certain." : "None.")),
      byDepth.map(([depth, level]) => [depth > 1 && heading(`${depth} steps away`), callerRows(level)]),
      possible.length > 0 && [heading("Possible", "the receiver is not known for sure"), callerRows(possible)],
    );
  },
});
