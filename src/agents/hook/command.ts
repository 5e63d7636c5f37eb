/** Answers one event. It runs after every tool, so the code that opens a repository is loaded only when it is needed. */

import { defineTextCommand } from "../../commands/command.ts";
import type { Context } from "../../commands/context.ts";
import { choice, type Parameter } from "../../commands/parameters.ts";
import { findWorkTree } from "../../git/find-root.ts";
import { uniqueBy } from "../../support/collections.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients.ts";
import { Conversation } from "./conversation.ts";
import { gatherInTime } from "./deadline.ts";
import { parseEvent } from "./event.ts";
import { findTouches, type Touch } from "./touches.ts";

const client = { ...choice(CLIENT_NAMES, "The client that calls"), position: "one", required: true };

export const command = defineTextCommand({
  summary: "Answer a coding agent's hook: the client's JSON on stdin, the answer on stdout",
  details:
    "The hooks of `agent install` run this. It prints nothing if it has nothing to say, or finds nothing in time.",
  examples: [["agent hook claude", "What Claude Code runs after a tool and before it stops"]],
  parameters: { client: client as Parameter<ClientName> },
  async *write(input, context) {
    try {
      const answer = await answerEvent(input.client, context);
      if (answer) yield `${JSON.stringify(answer)}\n`;
    } catch (error) {
      debug(`the hook gave up: ${messageOf(error)}`);
    }
  },
});

async function answerEvent(named: ClientName, context: Context): Promise<object | undefined> {
  const event = parseEvent(await new Response(context.stdin()).text(), context.cwd);
  if (!event) return undefined;
  const client = CLIENTS[event.sender ?? named];
  const conversation = new Conversation(event, context.env, context.now());
  const message = event.tool
    ? await answerTool(findTouches(event.tool, event.cwd, conversation.touches), conversation, context)
    : await answerStop(event.cwd, conversation, context);
  if (message === undefined) return undefined;
  return event.tool ? client.addContext(message) : client.continueWith(message);
}

async function answerTool(touches: Touch[], conversation: Conversation, context: Context): Promise<string | undefined> {
  conversation.record(touches);
  const fresh = touches.filter((touch) => touch.kind !== "checkout" && !conversation.isAnswered(touch));
  const root = fresh[0]?.root;
  if (root === undefined) return undefined;
  const asked = uniqueBy(
    fresh.filter((touch) => touch.root === root),
    (touch) => JSON.stringify(touch),
  );
  const facts = import("./facts.ts");
  const { found, isWhole } = await gatherInTime(context, root, async (workspace) =>
    (await facts).startSearches(asked, workspace),
  );
  const { FACT_KINDS } = await facts;
  const told = conversation.tell(found.sort((a, b) => FACT_KINDS.indexOf(a.kind) - FACT_KINDS.indexOf(b.kind)));
  if (isWhole && told.isWhole) conversation.markAnswered(asked);
  return told.message;
}

/** Reviews the repository in which the agent last edited, or else the one in which it works. */
async function answerStop(cwd: string, conversation: Conversation, context: Context): Promise<string | undefined> {
  const { startedAt, touches } = conversation;
  const root = touches.findLast(({ kind }) => kind === "edit")?.root ?? findWorkTree(cwd);
  if (startedAt === undefined || root === undefined) return undefined;
  const own = touches.filter((touch) => touch.root === root);
  const { found } = await gatherInTime(context, root, async (workspace) =>
    (await import("./review.ts")).startReview(workspace, { root, startedAt, touches: own }),
  );
  const facts = found.filter((each) => typeof each !== "string");
  return conversation.tell(
    facts,
    found.find((each) => typeof each === "string"),
  ).message;
}
