import { isPartialClone } from "../git/config.ts";
import type { Graph } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { contentId } from "../support/json.ts";
import { Warnings } from "../support/reporter.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

interface Answer<T> {
  readonly value: T;
  readonly warnings: readonly string[];
}

/**
 * A commit's graph has to be derived from the working tree's, so what it answers is cached. `question` names all else
 * that the answer depends on.
 */
export async function askGraph<T>(
  workspace: Workspace,
  version: Snapshot,
  question: object,
  use: (graph: Graph) => Promise<T>,
): Promise<T> {
  const ask = async (): Promise<Answer<T>> => {
    const report = new Warnings((label, total) => workspace.report.progress(label, total));
    return { value: await withGraph({ ...workspace, report }, use, version), warnings: report.messages };
  };
  const fact = defineFact<[commit: string | undefined, question: string], Answer<T>>("graph answer");
  // A partial clone may lack files that it has later.
  const isFinal = version.kind === "commit" && !isPartialClone(workspace.config);
  const answer = await (isFinal ? workspace.cache.remember(fact(version.commit, contentId(question, 16)), ask) : ask());
  for (const warning of answer.warnings) workspace.report.warn(warning);
  return answer.value;
}
