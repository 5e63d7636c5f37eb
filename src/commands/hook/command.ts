import { readReflog } from "../../git/reflog.ts";
import { readHead } from "../../git/repository.ts";
import { collectMessages, leaveMessages, runInBackground } from "../../notes/hooks/background.ts";
import { repairHooks } from "../../notes/hooks/install.ts";
import { syncSetting } from "../../notes/remotes.ts";
import { carryNotes } from "../../notes/rewrite/carry.ts";
import { NOTES_REF } from "../../notes/tree.ts";
import { escapeControls } from "../../pipeline/render/escape.ts";
import { asUltragitError } from "../../support/errors.ts";
import { Warnings } from "../../support/reporter.ts";
import { refreshNotes } from "../../upkeep/index.ts";
import { describeDiscarded } from "../../upkeep/pending/discarded.ts";
import { planAfterReset } from "../../upkeep/repair/reset.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineTextCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { argument, optionalArgument } from "../parameters.ts";
import { detectDryRun } from "./dry-run.ts";

interface Handler {
  /** It has no terminal, so the next hook prints its messages. */
  readonly inBackground?: true;
  run(workspace: Workspace, context: Context, first?: string, second?: string): Promise<unknown>;
}

/** The tips go on a command line, which has a limit. */
const MAX_BRANCHES = 100;

const EVENTS: Readonly<Record<string, Handler>> = {
  "post-commit": { run: afterCommit },
  "post-rewrite": { run: afterRewrite },
  settle: { run: refreshNotes },
  "post-checkout": { run: afterPull },
  "post-merge": { run: afterPull },
  "pre-push": { run: beforePush },
  receive: {
    inBackground: true,
    run: async (workspace, _, head = "", before) => (await import("./remote.ts")).receive(workspace, head, before),
  },
  send: {
    inBackground: true,
    async run(workspace, _, remote = "", branches) {
      await refreshNotes(workspace);
      await (await import("./remote.ts")).send(workspace, remote, branches?.split(",") ?? []);
    },
  },
  "send-once-pushed": {
    inBackground: true,
    async run(workspace, _, remote = "", update = "") {
      const [id = "", ref = ""] = update.split(":");
      await refreshNotes(workspace);
      await (await import("./remote.ts")).sendOncePushed(workspace, remote, ref, id);
    },
  },
  rescue: {
    inBackground: true,
    run: async (workspace, _, remote = "") => (await import("./remote.ts")).rescue(workspace, remote),
  },
};

export const command = defineTextCommand({
  summary: "Do the work of a git hook; the hooks that init installs run this",
  examples: [],
  parameters: {
    event: argument("EVENT", "A hook's name, or work that a hook has put in the background"),
    first: optionalArgument("ARGUMENT", "Depends on the event"),
    second: optionalArgument("ARGUMENT", "Depends on the event"),
  },

  /** An error is printed as a line of text, so that the git command never fails. */
  async *write({ event, first, second }, context) {
    const report = new Warnings();
    const reportError = (error: unknown): void => {
      const { message, hint } = asUltragitError(error);
      report.advise(`${message}. ${hint}`);
    };
    const handler = Object.hasOwn(EVENTS, event) ? EVENTS[event] : undefined;
    try {
      const workspace = { ...(await context.workspace()), report };
      await handler?.run(workspace, context, first, second).catch(reportError);
      if (handler?.inBackground) return leaveMessages(workspace.repo, report.messages);
    } catch (error) {
      reportError(error);
    }
    for (const message of report.messages) yield `ultragit: ${escapeControls(message)}\n`;
  },
});

async function afterCommit(workspace: Workspace): Promise<void> {
  repairHooks(workspace.repo);
  const withdrawn = (await refreshNotes(workspace)).filter(({ update }) => update?.withdrawn);
  for (const { message, fix } of await describeDiscarded(withdrawn)) workspace.report.advise(`${message}. ${fix}`);
  // For an amend, `post-rewrite` follows with the commit that it replaced.
  const [latest] = await readReflog(workspace.repo, 1);
  if (!latest?.action.startsWith("commit (amend)")) await carryPastResets(workspace);
}

async function afterRewrite(workspace: Workspace): Promise<void> {
  await refreshNotes(workspace);
  await carryPastResets(workspace);
}

async function carryPastResets(workspace: Workspace): Promise<void> {
  await carryNotes(workspace, await planAfterReset(workspace), {
    message: "Carry notes past a reset",
    skipIndex: true,
  });
}

async function afterPull(workspace: Workspace, _: Context, before = "HEAD"): Promise<void> {
  const head = await readHead(workspace.repo);
  // Both are resolved now, since git goes on while the work is done.
  if (head) await delegate(workspace, ["receive", head, (await workspace.repo.objects.idOf(before)) ?? head]);
}

/** Git gives a line for each ref: the local name and commit, then the remote's. */
async function beforePush(workspace: Workspace, context: Context, remote = ""): Promise<void> {
  const input = Buffer.concat(await Array.fromAsync(context.stdin())).toString();
  const updates = input.split("\n").map((line) => line.split(" ").slice(-3));
  const isDryRun = await detectDryRun();
  if (isDryRun || syncSetting(workspace.config, remote) === false) return;
  // Moving the remote's ref first would make git's own push of it fail. That push may be forced, as with `--mirror`.
  if (updates.some(([, ref]) => ref === NOTES_REF)) return delegate(workspace, ["rescue", remote]);
  const pushed = updates.filter(([id = "", , old]) => /[^0]/.test(id) && id !== old);
  if (isDryRun === undefined) {
    const [id, ref] = pushed[0] ?? [];
    return id ? delegate(workspace, ["send-once-pushed", remote, `${id}:${ref}`]) : undefined;
  }
  const branches = pushed.flatMap(([id = "", ref]) => (ref?.startsWith("refs/heads/") ? [id] : []));
  await delegate(workspace, ["send", remote, ...(branches.length > 0 ? [branches.slice(0, MAX_BRANCHES).join()] : [])]);
}

async function delegate(workspace: Workspace, args: readonly string[]): Promise<void> {
  await runInBackground(workspace, args);
  for (const message of collectMessages(workspace.repo)) workspace.report.advise(message);
}
