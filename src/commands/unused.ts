import * as v from "valibot";
import { openQuery } from "../pipeline/query.ts";
import { blocks, dim, heading, paragraph } from "../pipeline/render/document.ts";
import { resolveScope, type Scope } from "../pipeline/scope/resolve.ts";
import { unusedIn } from "../pipeline/unused.ts";
import { counted } from "../support/words.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import { defineCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { type InputOf, optionalArgument, toggle } from "./parameters.ts";
import { capped, ListedNodeSchema, listedNode, MAX_RESULTS, nodeRows } from "./results/graph.ts";

const parameters = {
  path: optionalArgument("PATH", "A file or directory (default: the whole repository)"),
  all: toggle("Also list exported units, entry points and overrides"),
  ...MAX_RESULTS,
};

const output = v.object({ nodes: v.array(ListedNodeSchema) });

export const command = defineCommand({
  summary: "List units that nothing uses",
  details:
    "A unit is unused if it has no caller, possible caller, reference or declared dependent. " +
    "A name that is put together at run time cannot be seen, so read the code before deleting it.",
  examples: [
    ["unused", "In the whole repository"],
    ["unused src/auth --all", "Exported units too"],
  ],
  parameters,
  tool: {
    use: "Units that nothing uses.",
    offers: { path: "", all: "also exported ones" },
  },
  output,
  run,
  async *stream(input, context) {
    const { nodes } = await run(input, context);
    for (const { type, ...node } of nodes) yield { ...node, type: "node", unit_type: type };
  },
  view: ({ nodes }, { all }) =>
    blocks(
      heading("Unused", counted(nodes.length, "unit")),
      nodes.length > 0 ? nodeRows(nodes) : paragraph(dim("None.")),
      !all && paragraph(dim("--all adds exported units, entry points and overrides.")),
    ),
});

async function run(
  { path, all, max_results = 0 }: InputOf<typeof parameters>,
  context: Context,
): Promise<v.InferOutput<typeof output>> {
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo);
  const scope: Scope =
    path === undefined ? { kind: "directory", path: "." } : await resolveScope(workspace, snapshot, { path });
  const unused = await unusedIn(await openQuery(workspace, snapshot), scope, all);
  return { nodes: capped(unused, max_results, "units", context.report).map(listedNode) };
}
