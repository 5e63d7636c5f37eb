/** Registers the hooks and the MCP server. `plan.ts` says what goes in which file, and `edit.ts` puts it there. */

import { appendFileSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../commands/command.ts";
import { optionalArgument, toggle } from "../../commands/parameters.ts";
import type { Repository } from "../../git/repository.ts";
import * as ui from "../../pipeline/render/document.ts";
import { unique } from "../../support/collections.ts";
import { inputError, messageOf } from "../../support/errors.ts";
import { readIfPresent, replaceFile } from "../../support/files.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients.ts";
import { findClients, planEdits } from "./plan.ts";

const ACTIONS = ["added", "removed", "unchanged"] as const;
const NAME_ONE = `Name any of ${CLIENT_NAMES.join(", ")}.`;

export const command = defineCommand({
  summary: "Register ultragit's hooks and MCP server with coding agents",
  details: "It keeps all that is in their settings, comments and layout included, and --uninstall restores them.",
  examples: [
    ["agent install", "For the clients that it finds, in your own settings"],
    ["agent install claude codex --shared", "In files to commit, for the whole team"],
  ],
  parameters: {
    clients: {
      ...optionalArgument("CLIENT", `Any of ${CLIENT_NAMES.join(", ")} (default: those found)`),
      position: "words",
      completions: async () => CLIENT_NAMES,
    },
    shared: toggle("Write the repository's settings, which are committed, and not your own"),
    dry_run: toggle("Say what would change, and change nothing"),
    uninstall: toggle("Take out what was added"),
  },
  output: v.object({
    dry_run: v.boolean(),
    files: v.array(v.object({ client: v.string(), path: v.string(), holds: v.string(), action: v.picklist(ACTIONS) })),
  }),

  async run({ clients, shared, dry_run, uninstall }, context) {
    const { repo } = await context.workspace();
    const { root } = repo;
    if (root === undefined) throw inputError("usage", "a bare repository has no agents", "Run it in a work tree.");
    const names = clients === undefined ? findClients(root, context.env) : parseClients(clients);
    if (names.length === 0) throw inputError("no_client", "no coding agent was found", NAME_ONE);

    // Every file is edited in memory first, so that one that cannot be read leaves all as they are.
    const files = names.flatMap((client) =>
      planEdits(client, root, shared, context.env).map(({ path, holds, add, remove }) => {
        const before = readIfPresent(path);
        try {
          const after = uninstall ? remove(before) : add(before);
          const action = after === before ? ACTIONS[2] : ACTIONS[uninstall ? 1 : 0];
          return { client, path, holds, action, after };
        } catch (error) {
          throw inputError("bad_setting", `cannot edit ${path}: ${messageOf(error)}`, "Fix it; nothing was changed.");
        }
      }),
    );
    for (const { client, path, action, after } of files) {
      if (dry_run || action === "unchanged") continue;
      save(path, after);
      if (uninstall) continue;
      const { nextStep, hooksFile } = CLIENTS[client];
      if (nextStep) context.report.advise(nextStep);
      if (path === join(root, hooksFile.personal)) await keepUncommitted(repo, hooksFile.personal);
    }
    if (!uninstall && !Bun.which("ultragit", { PATH: context.env.PATH ?? "" })) {
      context.report.advise("ultragit is not on PATH, so the clients cannot start it yet");
    }
    return { dry_run, files: files.map(({ after: _, ...file }) => file) };
  },

  view: ({ dry_run, files }) =>
    ui.blocks(
      ui.rows(files.map(({ client, path, holds, action }) => [client, `${holds} ${action}`, ui.code(path)])),
      dry_run && ui.paragraph(ui.dim("This was a dry run: nothing was written.")),
    ),
});

function parseClients(typed: string): ClientName[] {
  return unique(typed.trim().split(/[\s,]+/)).map((word) => {
    const name = CLIENT_NAMES.find((each) => each === word);
    if (name) return name;
    throw inputError("usage", `"${word}" is not a known client`, NAME_ONE);
  });
}

/** Keeps a symbolic link and the file's mode, since settings may hold keys. */
function save(path: string, text: string): void {
  if (!existsSync(path)) replaceFile(path, text);
  else if (text === "") rmSync(path);
  else replaceFile(realpathSync(path), text, statSync(path).mode);
}

async function keepUncommitted({ git, commonDir }: Repository, file: string): Promise<void> {
  const { status } = await git.attempt(["check-ignore", "--quiet", file], {
    env: { GIT_LITERAL_PATHSPECS: undefined },
  });
  if (status === 0) return;
  mkdirSync(join(commonDir, "info"), { recursive: true });
  appendFileSync(join(commonDir, "info/exclude"), `\n/${file}\n`);
}
