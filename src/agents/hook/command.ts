/** Answers one event. It runs after every tool, so the code that opens a repository is loaded only when it is needed. */

import { text } from "node:stream/consumers";
import { defineTextCommand } from "../../commands/command.ts";
import type { Context } from "../../commands/context.ts";
import { choice, type Parameter } from "../../commands/parameters.ts";
import { messageOf } from "../../support/errors.ts";
import { debug } from "../../support/log.ts";
import { CLIENT_NAMES, CLIENTS, type Client, type ClientName } from "../clients.ts";
import { Conversation } from "./conversation.ts";
import { withinDeadline } from "./deadline.ts";
import { parseEvent } from "./event.ts";
import { findTouches } from "./touches.ts";

const client = { ...choice(CLIENT_NAMES, "The client that calls"), position: "one", required: true };

export const command = defineTextCommand({
  summary: "Answer a coding agent's hook: the client's JSON on stdin, the answer on stdout",
  details: "The hooks of `agent install` run this. It prints nothing if it has nothing to say, fails or is too slow.",
  examples: [["agent hook claude", "What Claude Code runs after a tool and before it stops"]],
  parameters: { client: client as Parameter<ClientName> },
  async *write(input, context) {
    try {
      const answer = await answerEvent(CLIENTS[input.client], context);
      if (answer) yield `${JSON.stringify(answer)}\n`;
    } catch (error) {
      debug(`the hook gave up: ${messageOf(error)}`);
    }
  },
});

async function answerEvent(client: Client, context: Context): Promise<object | undefined> {
  const event = parseEvent(await text(context.stdin()), context.cwd);
  if (!event) return undefined;
  const touches = event.tool ? findTouches(event.tool, event.cwd) : [];
  const conversation = new Conversation(event.session, context.env, context.now());
  if (event.tool) {
    conversation.record(touches);
    const fresh = touches.filter((touch) => !conversation.covers(touch));
    const root = fresh[0]?.root;
    if (root === undefined) return undefined;
    const { findFacts } = await import("./facts.ts");
    const inRoot = fresh.filter((touch) => touch.root === root);
    const facts = await withinDeadline(context, root, (opened) => findFacts(inRoot, opened));
    const { message, isWhole } = conversation.tell(facts);
    if (isWhole) conversation.cover(inRoot);
    return message ? client.addContext(message) : undefined;
  }
  const root = conversation.findRoot(event.cwd);
  if (root === undefined) return undefined;
  const { reviewChanges } = await import("./review.ts");
  const { facts, footer } = await withinDeadline(context, root, (opened) => reviewChanges(conversation, root, opened));
  const { message } = conversation.tell(facts, footer);
  return message ? client.continueWith(message) : undefined;
}
