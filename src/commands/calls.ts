import * as v from "valibot";
import { findCalls, type Origin, unitOrigin } from "../graph/calls.ts";
import type { Graph } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { graphUnitsNamedBy } from "../graph/scoped.ts";
import { blocks, code, dim, field, heading, paragraph, rows } from "../pipeline/render/document.ts";
import { type FileScope, overlap, rangesOf } from "../source/scope.ts";
import { inputError } from "../support/errors.ts";
import { counted, estimateTokens } from "../support/words.ts";
import { defineCommand } from "./command.ts";
import { count, withDefault } from "./parameters.ts";
import { echoTarget, findScope, LINES, PLACE_FIELDS, QUERY_FIELDS, TARGET } from "./target.ts";
import { callsText } from "./text/graph.ts";

export const command = defineCommand({
  summary: "List what a unit calls",
  details: "Worked out from the source when asked, since only callers are stored.",
  examples: [
    ["calls src/client.ts connect", "What connect calls"],
    ["calls src/client.ts connect --depth 4", "The chain of calls, and any cycles in it"],
  ],
  parameters: { ...TARGET, ...LINES, depth: withDefault(count("Follow calls this many steps", 1), 1) },
  tool: { use: "What a unit calls.", offers: { path: "", anchor: "", depth: "" } },
  output: v.object({
    node_id: v.string(),
    ambiguous_anchor: QUERY_FIELDS.ambiguous_anchor,
    calls: v.array(v.string()),
    count: v.number(),
    resolved: v.array(
      v.object({ id: v.string(), ...PLACE_FIELDS, line: v.number(), depth: v.number(), from: v.optional(v.string()) }),
    ),
    unresolved: v.array(v.string()),
    cycles: v.array(v.array(v.string())),
    cost_estimate_tokens: v.number(),
  }),
  async run(input, context) {
    const workspace = await context.workspace();
    const scope = await findScope(workspace, input);
    if (scope.kind === "directory") {
      throw inputError("usage", `${scope.path} is a directory`, "Name a file, or a unit in one.");
    }
    return withGraph(workspace, async (graph) => {
      const origins = findOrigins(graph, scope);
      const { calls, ...rest } = await findCalls(graph, origins, input.depth);
      const { query, ambiguous_anchor } = echoTarget(scope);
      const node_id = (origins.length === 1 && origins[0]?.id) || `${query.file}::${query.anchor}`;
      const result = { node_id, ambiguous_anchor, calls, count: calls.length, ...rest };
      return { ...result, cost_estimate_tokens: estimateTokens(JSON.stringify(result)) };
    });
  },
  text: callsText,
  view({ node_id, calls, resolved, unresolved, cycles }) {
    const byCaller = [...Map.groupBy(resolved, ({ from }) => from)];
    return blocks(
      heading(["Calls of ", code(node_id)], counted(calls.length, "name")),
      calls.length === 0 ? paragraph(dim("None.")) : field("as written", calls.join(", ")),
      unresolved.length > 0 && field("unresolved", unresolved.join(", ")),
      byCaller.map(([from, callees]) => [
        heading(from ? ["Through ", code(from)] : "In this repository"),
        rows(callees.map(({ id, line }) => [dim(`line ${line}`), code(id)])),
      ]),
      cycles.length > 0 && heading("Cycles"),
      cycles.map((cycle) => paragraph([...cycle, cycle[0]].join(" → "))),
    );
  },
});

function findOrigins(graph: Graph, scope: FileScope): Origin[] {
  if (scope.kind === "units") return graphUnitsNamedBy(graph, scope).map((unit) => unitOrigin(graph, unit));
  graph.skipped.paths.add(scope.path);
  const covers: Origin["covers"] = ({ line }) =>
    rangesOf(scope).some((range) => overlap(range, { start: line, end: line }));
  return [{ id: scope.path, file: scope.path, covers }];
}
