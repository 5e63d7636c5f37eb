/** Registers the hooks and the MCP server. `plan.ts` says what goes in which file, and `json.ts` and `lines.ts` put it there. */

import { existsSync, lstatSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../commands/command.ts";
import type { Context } from "../../commands/context.ts";
import { optionalArgument, toggle } from "../../commands/parameters.ts";
import { findWorkTree } from "../../git/find-root.ts";
import * as ui from "../../pipeline/render/document.ts";
import { unique } from "../../support/collections.ts";
import { inputError, messageOf } from "../../support/errors.ts";
import { replaceFile } from "../../support/files.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients.ts";
import { type FileEdit, findClients, findSettingsFiles, planEdits, planExclusion } from "./plan.ts";

const ACTIONS = ["added", "removed", "unchanged"] as const;

interface Change {
  readonly client: ClientName;
  readonly path: string;
  readonly holds: string;
  readonly action: (typeof ACTIONS)[number];
  readonly after: string | undefined;
}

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
    const { env, report } = context;
    const names = clients === undefined ? findClients(findWorkTree(context.cwd), env) : parseClients(clients);
    if (names.length === 0) throw inputError("no_client", "no coding agent was found", NAME_ONE);

    // Every file is edited in memory first, so that one that cannot be read leaves all as they are.
    const changes: Change[] = [];
    for (const client of names) {
      for (const edit of await planClient(client, shared, context)) {
        changes.push({ client, path: edit.path, holds: edit.holds, ...editInMemory(edit, uninstall, context) });
      }
    }
    for (const { client, path, action, after } of dry_run ? [] : changes) {
      if (action !== "unchanged") save(path, after);
      const { nextStep } = CLIENTS[client];
      if (action === "added" && nextStep) report.advise(nextStep);
    }
    if (!uninstall && !Bun.which("ultragit", { PATH: env.PATH ?? "" })) {
      report.advise("ultragit is not on PATH, so the clients cannot start it yet");
    }
    return { dry_run, files: changes.map(({ after: _, ...file }) => file) };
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

/** Settings in the home directory need no repository. */
async function planClient(client: ClientName, isShared: boolean, context: Context): Promise<FileEdit[]> {
  const files = findSettingsFiles(client, isShared, context.env);
  if (isAbsolute(files.hooks)) return planEdits(client, files, "");
  const repo = findWorkTree(context.cwd) === undefined ? undefined : (await context.workspace()).repo;
  if (repo?.root === undefined) {
    const hint = "Run it in a work tree, or pass -C DIR.";
    throw inputError("not_a_repository", `${client}'s hooks go in ${files.hooks} of a repository`, hint);
  }
  return [...planEdits(client, files, repo.root), ...(isShared ? [] : [await planExclusion(repo, files.hooks)])];
}

function editInMemory(edit: FileEdit, uninstall: boolean, { report }: Context): Pick<Change, "action" | "after"> {
  try {
    const before = readSettings(edit.path);
    const after = uninstall ? edit.remove(before) : edit.add(before);
    if (uninstall && after !== undefined && edit.isIn(after)) {
      report.advise(`${edit.path} has an entry for ultragit that was written or edited by hand, so it stays`);
    }
    return { after, action: after === before ? "unchanged" : uninstall ? "removed" : "added" };
  } catch (error) {
    throw inputError("bad_setting", `cannot edit ${edit.path}: ${messageOf(error)}`, "Fix it; nothing was changed.");
  }
}

/** It throws for a link to nothing and for bytes that are not UTF-8, since writing the file would lose them. */
function readSettings(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
}

/** Keeps a symbolic link and the file's mode, since settings may hold keys. */
function save(path: string, text: string | undefined): void {
  if (!existsSync(path)) replaceFile(path, text ?? "");
  else if (text === undefined && !lstatSync(path).isSymbolicLink()) rmSync(path);
  else replaceFile(realpathSync(path), text ?? "", statSync(path).mode);
}
