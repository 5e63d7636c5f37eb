import * as v from "valibot";
import { chooseRemote } from "../notes/remotes.ts";
import { receiveNotes, sendNotes } from "../notes/sync/exchange.ts";
import { commitsInRange, mergeRange } from "../notes/sync/merge.ts";
import { fetchNotes, networkFor } from "../notes/sync/transport.ts";
import { code, paragraph } from "../pipeline/render/document.ts";
import { unique } from "../support/collections.ts";
import { inputError } from "../support/errors.ts";
import { counted } from "../support/words.ts";
import { refreshNotes } from "../upkeep/index.ts";
import { defineCommand } from "./command.ts";
import { optionalArgument, text, toggle } from "./parameters.ts";

export const command = defineCommand({
  summary: "Exchange notes with a remote, merging both sides",
  details: "The hooks do this at every push and pull. Nothing is ever forced, and no note on either side is lost.",
  examples: [
    ["sync", "With origin"],
    ["sync upstream --fetch-only", "Fetch their notes and send none"],
    ["sync fork --fetch-only --range main..topic", "Just the notes of a pull request"],
  ],
  parameters: {
    remote: optionalArgument("REMOTE", "A remote's name or address (default: origin)"),
    fetch_only: toggle("Do not push"),
    range: text("A..B", "With --fetch-only: merge only the notes of these commits"),
  },
  /** The counts are of commits whose note changed. */
  output: v.object({ remote: v.string(), received: v.number(), sent: v.number() }),
  prompts: true,

  async run({ remote: typed, fetch_only, range }, context) {
    if (range !== undefined && !fetch_only) throw inputError("usage", "--range needs --fetch-only", "Add it.");
    const workspace = await context.workspace();
    const remote = chooseRemote(workspace.config, context.cwd, typed);
    const network = networkFor(workspace, context.interactive);
    if (range !== undefined) {
      const commits = await commitsInRange(workspace.repo, range);
      // A separate ref is used, because everything in the usual tracking ref is merged later.
      const separate = { ...remote, trackingRef: `${remote.trackingRef.replace(/notes$/, "")}range` };
      const tip = await fetchNotes(workspace.repo, separate, network);
      return { remote: remote.name, received: tip ? (await mergeRange(workspace, tip, commits)).length : 0, sent: 0 };
    }
    const first = await receiveNotes(workspace, remote, network);
    await refreshNotes(workspace);
    const { received, sent } = fetch_only
      ? { received: [], sent: [] }
      : await sendNotes(workspace, remote, network, { isFetched: true });
    return { remote: remote.name, received: unique([...first, ...received]).length, sent: sent.length };
  },

  view: ({ remote, received, sent }, { fetch_only }) => [
    paragraph(code(remote), `: received ${counted(received, "note")}`, !fetch_only && `, sent ${sent}`, "."),
  ],
});
