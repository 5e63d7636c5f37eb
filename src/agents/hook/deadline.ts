import { type Context, openContext } from "../../commands/context.ts";
import { runCancellable } from "../../support/cancellation.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { Warnings } from "../../support/reporter.ts";
import { SETTINGS } from "../../workspace/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/**
 * Runs the searches that `start` starts in a repository, and returns what they found, in their order. Once the process is
 * `ultragit.agentTimeout` old, it stops git and returns what it has. `isWhole` is false if a search failed or was late.
 */
export async function gatherInTime<T>(
  outer: Context,
  root: string,
  start: (workspace: Workspace) => Promise<Promise<T[]>[]>,
): Promise<{ found: T[]; isWhole: boolean }> {
  using context = openContext({ ...outer, cwd: root, report: new Warnings(), format: "text" });
  const controller = new AbortController();
  const expiry = Promise.withResolvers<false>();
  const expireAt = (milliseconds: number): Timer =>
    setTimeout(
      () => {
        debug(`the hook gave up after ${milliseconds} ms`);
        expiry.resolve(false);
        controller.abort();
      },
      Math.max(0, milliseconds - performance.now()),
    );
  // Reading the settings takes git, which may hang as well.
  let timer = expireAt(Number(outer.env[SETTINGS.agentTimeout.env]) || SETTINGS.agentTimeout.fallback);
  const results: T[][] = [];
  const working = runCancellable(controller.signal, async () => {
    const workspace = await context.workspace();
    clearTimeout(timer);
    timer = expireAt(workspace.settings.agentTimeout);
    const searches = (await start(workspace)).map(async (search, index) => {
      results[index] = await search;
    });
    const failures = (await Promise.allSettled(searches)).filter((outcome) => outcome.status === "rejected");
    for (const { reason } of failures) debug(`a search failed: ${messageOf(reason)}`);
    return failures.length === 0;
  });
  try {
    const isWhole = await Promise.race([expiry.promise, working]);
    return { found: results.flat(), isWhole };
  } finally {
    clearTimeout(timer);
  }
}
