import { fileURLToPath } from "node:url";
import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import { messageOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import type { Caller } from "./call.ts";

const PROGRESS_INTERVAL_MS = 500;
const ROOTS_TIMEOUT_MS = 5000;

/** Progress, cancellation and roots, as the protocol has them for one request. */
export function openCaller({ server }: McpServer, { mcpReq }: ServerContext): Caller {
  const progressToken = mcpReq._meta?.progressToken;
  // The protocol wants one number that only grows, so the steps of all phases are counted together.
  let progress = 0;
  let sentAt = 0;
  const send = (message: string): void => {
    sentAt = performance.now();
    if (progressToken === undefined || mcpReq.signal.aborted) return;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch((error) => debug(messageOf(error)));
  };
  return {
    signal: mcpReq.signal,
    progress(label, total) {
      let done = 0;
      send(label);
      return {
        advance(steps = 1) {
          done += steps;
          if (performance.now() - sentAt >= PROGRESS_INTERVAL_MS)
            send(`${label}: ${done}${total ? ` of ${total}` : ""}`);
        },
        [Symbol.dispose]() {},
      };
    },
    async listRoots() {
      if (!server.getClientCapabilities()?.roots) return [];
      try {
        const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
        return roots.filter(({ uri }) => uri.startsWith("file:")).map(({ uri }) => fileURLToPath(uri));
      } catch (error) {
        debug(`the client gave no roots: ${messageOf(error)}`);
        return [];
      }
    },
  };
}
