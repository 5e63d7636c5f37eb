import { type Context, openContext } from "../../commands/context.ts";
import { runCancellable } from "../../support/cancellation.ts";
import { Warnings } from "../../support/reporter.ts";
import { SETTINGS } from "../../workspace/settings.ts";

/**
 * Runs work in a repository. Once the process is `ultragit.agentTimeout` old, it stops git and throws. What was cached
 * until then is kept, so the next event gets further.
 */
export async function withinDeadline<T>(
  outer: Context,
  root: string,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  using context = openContext({ ...outer, cwd: root, report: new Warnings(), format: "text" });
  const controller = new AbortController();
  const expiry = Promise.withResolvers<never>();
  const expireAt = (milliseconds: number): Timer =>
    setTimeout(
      () => {
        expiry.reject(new Error(`it took more than ${milliseconds} ms`));
        controller.abort();
      },
      Math.max(0, milliseconds - performance.now()),
    );
  // Reading the settings takes git, which may hang as well.
  let timer = expireAt(Number(outer.env[SETTINGS.agentTimeout.env]) || SETTINGS.agentTimeout.fallback);
  const working = runCancellable(controller.signal, async () => {
    const { agentTimeout } = await context.settings();
    clearTimeout(timer);
    timer = expireAt(agentTimeout);
    return work(context);
  });
  try {
    return await Promise.race([expiry.promise, working]);
  } finally {
    clearTimeout(timer);
  }
}
