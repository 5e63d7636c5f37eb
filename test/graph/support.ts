import { findCallers } from "../../src/graph/callers.ts";
import { withGraph } from "../../src/graph/open.ts";
import { indexSnapshot, openSnapshot } from "../../src/workspace/snapshot.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Runs `use` on a fresh graph of the sandbox, in this process. */
export async function inGraph(sandbox, use, version?) {
  using context = sandbox.context();
  const workspace = await context.workspace();
  const { repo } = workspace;
  const snapshot = version === "staged" ? await indexSnapshot(repo) : await openSnapshot(repo, version?.commit);
  return await withGraph(workspace, use, snapshot);
}

/** Every use of every unit, as `caller > callee`. A reference has `&` for `>`, and a possible use `?`. */
export async function edgesOf(files) {
  const sandbox = Sandbox.repo();
  sandbox.write(files);
  return inGraph(sandbox, (graph) => {
    const units = graph.unitsUnder(".");
    const label = ({ id, anchor }) => (units.filter((unit) => unit.anchor === anchor).length > 1 ? id : anchor);
    const edges = units.flatMap((unit) => {
      const { callers, possible } = findCallers(graph, [unit]);
      return [
        ...callers.map((caller) => `${label(caller)} ${caller.kind === "call" ? ">" : "&"} ${label(unit)}`),
        ...possible.map((caller) => `${label(caller)} ? ${label(unit)}`),
      ];
    });
    return [...new Set(edges)].sort();
  });
}

/** The edges of `edgesOf` without the references, of which types make many. */
export async function callsIn(files) {
  return (await edgesOf(files)).filter((edge) => !edge.includes(" & "));
}
