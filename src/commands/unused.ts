import * as v from "valibot";
import { findUnused } from "../graph/unused.ts";
import { blocks, dim, heading, paragraph } from "../pipeline/render/document.ts";
import type { Scope } from "../source/scope.ts";
import { counted } from "../support/words.ts";
import { defineCommand } from "./command.ts";
import { optionalArgument, toggle } from "./parameters.ts";
import { ask, openPortsForNotes } from "./query.ts";
import { ListedNodeSchema, listNodes, MAX_RESULTS, nodeLines, nodeRows } from "./results/graph.ts";
import { findScope, LINES, TARGET } from "./target.ts";
import { nodesText } from "./text/graph.ts";

export const command = defineCommand({
  summary: "List units that nothing uses",
  details:
    "A unit is unused if it has no caller, possible caller, reference or declared dependent, and no string, attribute or template has its name. " +
    "Generated and vendored code is left out. " +
    "A name that is put together at run time cannot be seen, so read the code before deleting it.",
  examples: [
    ["unused", "In the whole repository"],
    ["unused src/auth --all", "Exported units too"],
  ],
  parameters: {
    path: optionalArgument("PATH", "A file or directory (default: the whole repository)"),
    anchor: TARGET.anchor,
    ...LINES,
    all: toggle("Also list exported units, entry points and overrides"),
    ...MAX_RESULTS,
  },
  tool: { use: "Units that nothing uses.", offers: { path: "", all: "also exported ones" } },
  output: v.object({ nodes: v.array(ListedNodeSchema) }),

  async run({ path, anchor, lines, all, max_results }, context) {
    const workspace = await context.workspace();
    const scope: Scope =
      path === undefined && lines === undefined
        ? { kind: "directory", path: "." }
        : await findScope(workspace, { path: path ?? ".", anchor, lines });
    const { assumptions } = await ask(context, scope, { roles: ["depends"] }, await openPortsForNotes(workspace));
    const dependedOn = new Set(assumptions.map(({ on }) => `${on.file}::${on.anchor}`));
    const unused = (await findUnused(workspace, scope, all === true)).filter(({ id }) => !dependedOn.has(id));
    return { nodes: listNodes(unused, max_results, context.report) };
  },

  lines: nodeLines,
  text: nodesText,
  view: ({ nodes }, { all }) =>
    blocks(
      heading("Unused", counted(nodes.length, "unit")),
      nodes.length > 0 ? nodeRows(nodes) : paragraph(dim("None.")),
      !all && paragraph(dim("--all adds exported units, entry points and overrides.")),
    ),
});
