import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Diff, openDiff } from "../../check/diff.ts";
import { acknowledgedIn } from "../../check/gate.ts";
import { type Judgement, judgeDiff } from "../../check/index.ts";
import { openRange } from "../../check/range.ts";
import { findLikelyTests } from "../../check/tests/likely.ts";
import { openPortsWithoutUpkeep } from "../../commands/query.ts";
import { toShellLine } from "../../commands/results/tests.ts";
import type { Git } from "../../git/git.ts";
import { lazy } from "../../support/lazy.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Fact, label, quote } from "./message.ts";
import { listTakenBack, type Touch } from "./touches.ts";

/** What an agent did in one repository. */
interface Activity {
  readonly root: string;
  /** In milliseconds. */
  readonly startedAt: number;
  readonly touches: readonly Touch[];
}

type Judge = (findingsOnly: boolean) => Promise<Judgement>;

const LIMITS = { max_results: 5, max_traced: 20 };
const TEST_FILES = 3;
const MAX_COMMAND_LENGTH = 300;

/**
 * Searches for the findings of `check` that the agent's changes cause, for a change that it took back, and for the
 * message's last line, which names the likely tests.
 */
export function startReview(workspace: Workspace, activity: Activity): Promise<(Fact | string)[]>[] {
  const diff = openChanges(workspace, activity);
  const ports = lazy(async () => openPortsWithoutUpkeep(workspace, (await diff).range.after));
  const judge: Judge = async (findingsOnly) =>
    judgeDiff(workspace, await diff, await ports(), { ...LIMITS, findingsOnly });
  const findings = diff.then((opened) => listFindings(opened, judge, activity));
  const reminders = listTakenBack(activity.touches).map((file) => ({
    key: "taken back",
    text: `A change to ${label(file)} was taken back. If that approach failed, \`ultragit annotate PATH --rejected "what and why"\` records it.`,
  }));
  // Tests take the call graph, which most changes do not need for their findings.
  const tests = findings.then(async ({ length }) =>
    length > 0 ? [await describeTests(workspace, await diff, await judge(false))] : [],
  );
  // This line is used only if no tests are chosen in time.
  const otherwise = findings.then(({ length }) => (length > 0 ? ["`ultragit tests` lists the likely tests."] : []));
  return [findings, Promise.resolve(reminders), tests, otherwise];
}

async function openChanges(workspace: Workspace, { startedAt }: Activity): Promise<Diff> {
  const range = await findBase(workspace.repo.git, startedAt);
  return openDiff(workspace, await openRange(workspace, { range, staged: false }));
}

async function listFindings(diff: Diff, judge: Judge, { root, startedAt, touches }: Activity): Promise<Fact[]> {
  // A script can edit any file, so the time of the change counts too. Removing a file changes its folder.
  const isAgents = (file: string): boolean =>
    touches.some((touch) => touch.kind === "edit" && touch.file === file) || changedAt(join(root, file)) >= startedAt;
  if (!diff.files.some(({ path }) => isAgents(path))) return [];
  const acknowledged = new Set(acknowledgedIn(diff.range.commits));
  return (await judge(true)).findings
    .filter(({ id, changed }) => isAgents(changed.file) && !acknowledged.has(id))
    .map(({ id, kind, file, line, text }) => ({
      key: id,
      text: `Finding of \`ultragit check\` (${kind}) at ${label(file)}:${line}: ${quote(text)}`,
    }));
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

/** Empty if no test is likely. */
async function describeTests(workspace: Workspace, diff: Diff, judged: Judgement): Promise<string> {
  const { commands } = await findLikelyTests(workspace, diff, judged, TEST_FILES);
  const line = commands.map((command) => toShellLine(command)).join("; ");
  if (line === "") return "";
  const isPlain = line.length <= MAX_COMMAND_LENGTH && !/[<\p{C}]/u.test(line);
  return `Likely tests, from the repository's root: ${isPlain ? line : "see `ultragit tests`"}`;
}
