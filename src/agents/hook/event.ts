import { resolve } from "node:path";
import { isRecord } from "../../support/collections.ts";

export interface ToolUse {
  readonly name: string;
  readonly input: Readonly<Record<string, unknown>>;
}

interface AgentEvent {
  readonly session: string;
  readonly cwd: string;
  /** Absent when the agent is about to stop. */
  readonly tool?: ToolUse;
}

/** Reads any client's payload, since some clients also run the hooks of others. Undefined if it needs no answer. */
export function parseEvent(json: string, ownCwd: string): AgentEvent | undefined {
  const payload: unknown = JSON.parse(json);
  if (!isRecord(payload)) return undefined;
  const id = firstText(payload.session_id, payload.sessionId, payload.conversation_id);
  if (id === undefined) return undefined;
  // A subagent has its parent's session id, but has not seen what the parent was told.
  const session = `${id} ${firstText(payload.agent_id) ?? ""}`;
  const cwd = resolve(ownCwd, firstText(payload.cwd, ...[payload.workspace_roots].flat()) ?? ".");
  const name = firstText(payload.tool_name, payload.toolName);
  if (name !== undefined)
    return { session, cwd, tool: { name, input: parseInput(payload.tool_input ?? payload.toolArgs) } };

  const isStop = /^(stop|agentStop|AfterAgent)$/i.test(firstText(payload.hook_event_name) ?? "agentStop");
  const isRepeat = payload.stop_hook_active === true || Number(payload.loop_count) > 0;
  const wasInterrupted = payload.status === "aborted" || payload.status === "error";
  return isStop && !isRepeat && !wasInterrupted ? { session, cwd } : undefined;
}

/** Copilot gives the arguments as JSON in a string, and a patch as it is. */
function parseInput(input: unknown): ToolUse["input"] {
  if (typeof input !== "string") return isRecord(input) ? input : {};
  return input.startsWith("{") ? parseInput(JSON.parse(input)) : { command: input };
}

export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}
