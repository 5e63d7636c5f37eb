import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Diff, openDiff } from "../../check/diff.ts";
import { acknowledgedIn } from "../../check/gate.ts";
import { judgeDiff } from "../../check/index.ts";
import { openRange } from "../../check/range.ts";
import { listDiffChanges } from "../../check/tests/changes.ts";
import { chooseTests } from "../../check/tests/index.ts";
import type { Context } from "../../commands/context.ts";
import { openPortsWithoutUpkeep } from "../../commands/query.ts";
import { toShellLine } from "../../commands/results/tests.ts";
import type { Git } from "../../git/git.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Conversation, Fact } from "./conversation.ts";
import { label, quote } from "./facts.ts";

const LIMITS = { max_results: 5, max_traced: 20 };
const FINDING_LENGTH = 400;
const TEST_FILES = 3;
const MAX_COMMAND_LENGTH = 300;

/** The findings of `check` that the agent's changes cause, and a reminder for each file whose change it took back. */
export async function reviewChanges(
  conversation: Conversation,
  root: string,
  context: Context,
): Promise<{ facts: Fact[]; footer?: string | undefined }> {
  const { startedAt, touches } = conversation;
  const workspace = await context.workspace();
  const range = await openRange(workspace, { range: await findBase(workspace.repo.git, startedAt), staged: false });
  const diff = await openDiff(workspace, range);
  // A script can edit any file, so the time of the change counts too. Removing a file changes its folder.
  const isAgents = (file: string): boolean =>
    touches.some((touch) => touch.isEdit && touch.root === root && touch.file === file) ||
    changedAt(join(root, file)) >= startedAt;

  const judged = diff.files.some(({ path }) => isAgents(path))
    ? await judgeDiff(workspace, diff, await openPortsWithoutUpkeep(workspace, range.after), LIMITS)
    : undefined;
  const acknowledged = new Set(acknowledgedIn(range.commits));
  const findings = (judged?.findings ?? [])
    .filter(({ id, changed }) => isAgents(changed.file) && !acknowledged.has(id))
    .map(({ id, kind, file, line, text }) => ({
      key: id,
      text: `Finding of \`ultragit check\` (${kind}) at ${label(file)}:${line}: ${quote(text, FINDING_LENGTH)}`,
    }));
  const reminders = conversation.listRestored(root).map((file) => ({
    key: "restored",
    text: `A change to ${label(file)} was taken back. If that approach failed, \`ultragit annotate PATH --rejected "what and why"\` records it.`,
  }));
  return {
    facts: [...findings, ...reminders],
    footer: findings.length > 0 ? await describeTests(workspace, diff) : undefined,
  };
}

/** Where HEAD was before the commits made in this conversation. A checkout, merge or pull ends the search. */
async function findBase(git: Git, startedAt: number): Promise<string | undefined> {
  const log = await git.line(["log", "--walk-reflogs", "--max-count=100", "--date=unix", "--format=%H %gd %gs"]);
  const entries = (log ?? "").split("\n");
  const base = entries.findIndex(
    (entry) => !(Number(/\{(\d+)\} commit( \(amend\))?:/.exec(entry)?.[1]) >= Math.floor(startedAt / 1000)),
  );
  return base > 0 ? entries[base]?.split(" ")[0] : undefined;
}

function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? changedAt(dirname(path));
}

async function describeTests(workspace: Workspace, diff: Diff): Promise<string | undefined> {
  const { commands } = await chooseTests(workspace, diff.range, listDiffChanges(diff), (all) =>
    all.filter(({ likely }) => likely).slice(0, TEST_FILES),
  );
  const line = commands.map((command) => toShellLine(command)).join("; ");
  if (line === "") return undefined;
  const isPlain = line.length <= MAX_COMMAND_LENGTH && !line.includes("\n");
  return `Likely tests, from the repository's root: ${isPlain ? line : "see `ultragit tests`"}`;
}
