import * as v from "valibot";
import { bad, code, dim, good, rows, strong, warn } from "../../pipeline/render/document.ts";
import { type Health, manHealth, ollamaHealth } from "../../suggest/health.ts";
import { UltragitError } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { NEEDED_INDEXES, readStatus } from "../index/indexes.ts";
import { type Check, CheckSchema, fixedBy, type Outcome, ok } from "./check.ts";
import { checkHooks } from "./hooks.ts";
import { checkClone, checkNotes } from "./notes.ts";
import { checkRefspecs, checkRemotes } from "./sync.ts";

const REPOSITORY_CHECKS: Record<string, (workspace: Workspace) => Promise<Outcome[]>> = {
  hooks: checkHooks,
  refspecs: checkRefspecs,
  sync: checkRemotes,
  notes: checkNotes,
  clone: checkClone,
};

const STATUS_LABELS = { ok: good("ok"), warning: warn("warning"), failure: bad("failure") };

export const command = defineCommand({
  summary: "Check the hooks, sync, notes, indexes, man pages and Ollama, each with its fix",
  details: "It changes nothing. The exit status is 1 if something can lose or hide notes; a warning leaves it 0.",
  examples: [["doctor", "When a note is missing, or after changing your hooks"]],
  parameters: {},
  output: v.object({ healthy: v.boolean(), checks: v.array(CheckSchema) }),

  async run(_, context) {
    const checks = (await Promise.all([checkRepository(context), checkMachine(context)])).flat();
    return { healthy: checks.every(({ status }) => status !== "failure"), checks };
  },

  view: ({ checks }) => [
    rows(
      checks.flatMap(({ name, status, message, fix, runnable }) => [
        [STATUS_LABELS[status], strong(name), message],
        ...(fix ? [["", dim("fix"), runnable ? code(fix) : fix]] : []),
      ]),
    ),
  ],

  exitStatus: ({ healthy }) => (healthy ? 0 : 1),
});

async function checkRepository(context: Context): Promise<Check[]> {
  const opened = await attempt("repository", async () => (await context.workspace()) && []);
  if (opened.length > 0) return opened;
  const workspace = await context.workspace();
  const checks = Object.entries(REPOSITORY_CHECKS).map(([name, check]) => attempt(name, () => check(workspace)));
  return (await Promise.all([...checks, attempt("indexes", () => checkIndexes(context))])).flat();
}

/** Only `suggest` and `search` use these, and both work without them, so problems are warnings. */
async function checkMachine(context: Context): Promise<Check[]> {
  const findings = ({ ok: isHealthy, detail, fix }: Health): Outcome[] => [
    isHealthy ? ok(detail) : { status: "warning", message: detail, fix: fix ?? undefined },
  ];
  const man = attempt("man", async () => findings(await manHealth(context.env)));
  const ollama = attempt("ollama", async () => findings(await ollamaHealth(context.env, await context.settings())));
  return (await Promise.all([man, ollama])).flat();
}

/** A query updates the index that it needs, so one that is only behind is not reported. */
async function checkIndexes(context: Context): Promise<Outcome[]> {
  const statuses = await Promise.all(NEEDED_INDEXES.map((name) => readStatus(name, context)));
  const unusable = statuses.filter(({ state }) => state === "corrupt" || state === "missing");
  if (unusable.length === 0) return [ok(`${NEEDED_INDEXES.join(" and ")} can be used`)];
  return unusable.map(({ name, state }) => fixedBy(`ultragit index build ${name}`, "warning", `${name} is ${state}`));
}

const WARNING_CODES = ["not_a_repository", "remote_failed", "remote_timeout"];

/** Reports a check's error as its result, so that the other checks still run. */
async function attempt(name: string, check: () => Promise<Outcome[]>): Promise<Check[]> {
  try {
    return (await check()).map((finding) => ({ name, ...finding }));
  } catch (error) {
    if (!(error instanceof UltragitError)) throw error;
    const status = WARNING_CODES.includes(error.code) ? "warning" : "failure";
    return [{ name, status, message: error.message, fix: error.hint }];
  }
}
