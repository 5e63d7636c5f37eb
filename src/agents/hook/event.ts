import { resolve } from "node:path";
import { isRecord } from "../../support/collections.ts";
import type { ClientName } from "../clients.ts";

export interface ToolUse {
  readonly name: string;
  readonly input: Readonly<Record<string, unknown>>;
}

export interface AgentEvent {
  readonly session: string;
  /** A subagent's id, and otherwise empty. */
  readonly agent: string;
  /** Set if the payload shows it. Cursor and Copilot also run Claude Code's hooks, and want their own answer. */
  readonly sender: ClientName | undefined;
  readonly cwd: string;
  /** Absent when the agent is about to stop. */
  readonly tool?: ToolUse;
}

/** Reads any client's payload, since some clients also run the hooks of others. Undefined if it needs no answer. */
export function parseEvent(json: string, ownCwd: string): AgentEvent | undefined {
  const payload: unknown = JSON.parse(json);
  if (!isRecord(payload)) return undefined;
  const session = firstText(payload.session_id, payload.sessionId, payload.conversation_id);
  if (session === undefined) return undefined;
  const event: AgentEvent = {
    session,
    agent: firstText(payload.agent_id) ?? "",
    sender: "cursor_version" in payload ? "cursor" : "tool_result" in payload ? "copilot" : undefined,
    cwd: resolve(ownCwd, firstText(payload.cwd, ...[payload.workspace_roots].flat()) ?? "."),
  };
  const name = firstText(payload.tool_name, payload.toolName);
  if (name !== undefined)
    return { ...event, tool: { name, input: parseInput(payload.tool_input ?? payload.toolArgs) } };

  const isStop = /^(stop|agentStop|AfterAgent)$/i.test(firstText(payload.hook_event_name) ?? "agentStop");
  const isRepeat = payload.stop_hook_active === true || Number(payload.loop_count) > 0;
  const wasInterrupted = payload.status === "aborted" || payload.status === "error";
  return isStop && !isRepeat && !wasInterrupted ? event : undefined;
}

/** Copilot gives the arguments as JSON in a string, and a patch as it is. */
function parseInput(input: unknown): ToolUse["input"] {
  if (typeof input !== "string") return isRecord(input) ? input : {};
  return input.startsWith("{") ? parseInput(JSON.parse(input)) : { command: input };
}

export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}
