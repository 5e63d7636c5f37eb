import * as v from "valibot";
import { openQuery } from "../pipeline/query.ts";
import { blocks, dim, heading, paragraph } from "../pipeline/render/document.ts";
import { resolveScope, type Scope } from "../pipeline/scope.ts";
import { unusedIn } from "../pipeline/unused.ts";
import { counted } from "../support/words.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import { defineCommand } from "./command.ts";
import { optionalArgument, toggle } from "./parameters.ts";
import { capped, ListedNodeSchema, listedNode, MAX_RESULTS, nodeRows } from "./results/graph.ts";

export const command = defineCommand({
  summary: "List units that nothing uses",
  details:
    "A unit is unused if it has no caller, possible caller, reference or declared dependent. " +
    "A name that is put together at run time cannot be seen, so read the code before deleting it.",
  examples: [
    ["unused", "In the whole repository"],
    ["unused src/auth --all", "Exported units too"],
  ],
  parameters: {
    path: optionalArgument("PATH", "A file or directory (default: the whole repository)"),
    all: toggle("Also list exported units, entry points and overrides"),
    ...MAX_RESULTS,
  },
  tool: {
    use: "Units that nothing uses.",
    offers: { path: "", all: "also exported ones" },
  },
  output: v.object({ nodes: v.array(ListedNodeSchema) }),
  async run({ path, all, max_results = 0 }, context) {
    const workspace = await context.workspace();
    const snapshot = await openSnapshot(workspace.repo);
    const scope: Scope =
      path === undefined ? { kind: "directory", path: "." } : await resolveScope(workspace, snapshot, { path });
    const unused = await unusedIn(await openQuery(workspace, snapshot), scope, all);
    return { nodes: capped(unused, max_results, "units", context.report).map(listedNode) };
  },
  view: ({ nodes }, { all }) =>
    blocks(
      heading("Unused", counted(nodes.length, "unit")),
      nodes.length > 0 ? nodeRows(nodes) : paragraph(dim("None.")),
      !all && paragraph(dim("--all adds exported units, entry points and overrides.")),
    ),
});
