import * as v from "valibot";
import { InstallationSchema, installHooks } from "../notes/hooks/install.ts";
import { uninstallHooks } from "../notes/hooks/uninstall.ts";
import { followedRemotes } from "../notes/remotes.ts";
import { receiveNotes } from "../notes/sync/exchange.ts";
import { addRefspecs, findHarm, readRefspecs, removeRefspecs } from "../notes/sync/refspecs.ts";
import { networkFor } from "../notes/sync/transport.ts";
import * as ui from "../pipeline/render/document.ts";
import { inputError, UltragitError } from "../support/errors.ts";
import { counted } from "../support/words.ts";
import { catchUp } from "../upkeep/catch-up.ts";
import { defineCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { buildIndexes, IndexStatusSchema, indexesView, NEEDED_INDEXES } from "./index/indexes.ts";
import { toggle } from "./parameters.ts";

const output = v.object({
  ...InstallationSchema.entries,
  fetched: v.array(v.object({ remote: v.string(), notes: v.number() })),
  indexes: v.array(IndexStatusSchema),
});

type Fetched = v.InferOutput<typeof output>["fetched"];

export const command = defineCommand({
  summary: "Install the hooks that keep notes through rebases, and fetch the team's notes",
  details:
    "Run it once in each clone, and again if the binary moves. Hooks that are already there keep working, and ours never fail a git command.",
  examples: [
    ["init", "Then use git as you always have"],
    ["init --uninstall", "Undo init, and keep the notes"],
  ],
  parameters: {
    uninstall: toggle("Remove the hooks and settings that init added"),
    shared: toggle("Also edit a hooks folder that lies outside this repository"),
  },
  output,
  prompts: true,

  async run({ uninstall, shared }, context) {
    const workspace = await context.workspace();
    const { repo, report } = workspace;
    if (!repo.root) throw inputError("no_work_tree", "there is no work tree here", "Run it in a checkout.");
    await catchUp(workspace);
    if (uninstall) {
      const changes = [...(await uninstallHooks(repo, shared)), ...(await removeRefspecs(repo))];
      return { changes, manual: [], fetched: [], indexes: [] };
    }
    const { changes, manual } = await installHooks(repo, process.execPath, shared);
    changes.push(...(await addRefspecs(workspace)));
    if (manual.length > 0) report.warn(`${counted(manual.length, "hook")} must be edited by hand before ours can run`);
    for (const refspec of await readRefspecs(repo)) {
      const harm = findHarm(refspec);
      if (harm) report.advise(`${refspec.key} ${refspec.value} ${harm}; \`ultragit doctor\` says how to remove it`);
    }
    return { changes, manual, fetched: await fetchAll(context), indexes: await buildIndexes(NEEDED_INDEXES, context) };
  },

  view: ({ changes, manual, fetched, indexes }) =>
    ui.blocks(
      changes.length === 0 && ui.paragraph(ui.dim("Nothing to change.")),
      changes.length > 0 &&
        ui.rows(
          changes.map(({ action, target, detail }) => [
            ui.good(action),
            [ui.code(target), detail && ui.dim(` ${detail}`)],
          ]),
        ),
      manual.map(({ file, reason, add }) =>
        ui.item([ui.warn("Add to "), ui.code(file)], null, ui.paragraph(ui.dim(reason)), ui.verbatim(add)),
      ),
      fetched.map(({ remote, notes }) =>
        ui.paragraph(`Fetched ${counted(notes, "new note")} from `, ui.code(remote), "."),
      ),
      indexes.length > 0 && [ui.heading("Indexes"), indexesView({ indexes })],
    ),
});

/** An unreachable remote is only a warning. */
async function fetchAll(context: Context): Promise<Fetched> {
  const workspace = await context.workspace();
  const fetched: Fetched = [];
  for (const remote of followedRemotes(workspace.config)) {
    try {
      const received = await receiveNotes(workspace, remote, networkFor(workspace, context.interactive));
      fetched.push({ remote: remote.name, notes: received.length });
    } catch (error) {
      if (!(error instanceof UltragitError)) throw error;
      context.report.warn(`${error.message}. ${error.hint}`);
    }
  }
  return fetched;
}
