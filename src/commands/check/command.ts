import { type Assessment, assess } from "../../check/assess.ts";
import { type Diff, openDiff } from "../../check/diff.ts";
import { ACK_TRAILER, acknowledgedIn, parseGates, requireNotes } from "../../check/gate.ts";
import { DiffNotes } from "../../check/notes.ts";
import { namedRange, uncommittedRange } from "../../check/range.ts";
import { findingsOf } from "../../check/rules/index.ts";
import { UNIT_CHANGES } from "../../lineage/units/diff.ts";
import { readRegion } from "../../notes/corrections.ts";
import { openQuery, type Query } from "../../pipeline/query.ts";
import { compareText, isDefined, takeFirst, uniqueBy } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { timed } from "../../support/log.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { count, type InputOf, list, optionalArgument, toggle, withDefault } from "../parameters.ts";
import { type CheckResult, CheckSchema, FINDING_KINDS, type Finding, GATES } from "./result.ts";
import { sarifOf } from "./sarif.ts";
import { unitResultsOf } from "./units.ts";
import { checkView } from "./view.ts";

const FOUND_SOMETHING = 3;

const parameters = {
  range: optionalArgument("RANGE", "A...B for a branch, REV^! for one commit, REV for all since (default: HEAD)"),
  staged: toggle("Check what is staged, not the working tree"),
  fail_on: {
    ...list("KIND,…", `Exit with status ${FOUND_SOMETHING} on a finding of these kinds: ${GATES.join(", ")}`),
    offers: async () => GATES,
  },
  ack: list("ID", `Accept a finding, as an ${ACK_TRAILER} trailer in the range does; repeatable`),
  max_results: withDefault(count("At most this many callers and tests of each unit; 0 for all"), 20),
  max_traced: withDefault(count("Look for earlier reverts and fixes of at most this many units; 0 for all"), 100),
};

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Show what a diff puts at risk: callers, dependents, constraints and earlier reverts",
  details:
    "A change to layout or comments is no change. A gate never passes blind: without the merge base, or without " +
    "the notes that it asks about, check exits with status 1 and says what to fetch.",
  examples: [
    ["check", "The working tree against HEAD"],
    ["check --staged --fail-on callers,dependents", "In a pre-commit hook"],
    ["check main...HEAD --format markdown", "A branch, to post on its pull request"],
  ],
  parameters,
  output: CheckSchema,
  tool: {
    use: "After editing, before committing: the callers, dependents, constraints and earlier reverts that the diff puts at risk, and the tests to run.",
    offers: { range: "e.g. main...HEAD; default: uncommitted changes", staged: "", max_results: "" },
  },
  run,
  view: checkView,
  formats: { sarif: { write: sarifOf } },
  exitStatus: ({ failed }) => (failed.length > 0 ? FOUND_SOMETHING : 0),
});

async function run(input: Input, context: Context): Promise<CheckResult> {
  const gates = parseGates(input.fail_on);
  if (input.staged && input.range !== undefined) {
    throw inputError("usage", "--staged cannot go with a RANGE", "Give one of them.");
  }
  const workspace = await context.workspace();
  const range = await (input.range === undefined
    ? uncommittedRange(workspace, input.staged ? "staged" : "worktree")
    : namedRange(workspace, input.range));
  const [query, diff] = await Promise.all([
    openQuery(workspace, range.after),
    timed("diff", () => openDiff(workspace, range)),
  ]);

  const notes = new DiffNotes(diff, query);
  const judged = (await assess(workspace, diff, notes, input))
    .map((assessment) => ({ ...assessment, findings: findingsOf(assessment, diff, notes) }))
    .sort(mostDangerousFirst);
  const acknowledged = new Set([...acknowledgedIn(range.commits), ...input.ack]);
  const findings = uniqueBy(
    judged.flatMap((each) => each.findings),
    ({ id }) => id,
  )
    .map((finding) => ({ ...finding, acknowledged: acknowledged.has(finding.id) }))
    .sort((a, b) => rankOf(a) - rankOf(b));
  const failed = gates.filter((gate) => findings.some(({ kind, acknowledged }) => kind === gate && !acknowledged));
  if (gates.some((gate) => gate !== "callers")) await requireNotes(query, failed.length > 0);

  const cap = <T>(items: readonly T[]): T[] => {
    const kept = takeFirst(items, input.max_results);
    if (kept.length < items.length) {
      context.report.warn(`only ${kept.length} callers and tests of each unit are listed; --max-results 0 lists all`);
    }
    return kept;
  };
  return {
    diff: { from: range.before.commit ?? null, to: typeof range.end === "string" ? range.end : range.end.commit },
    findings: findings.map((finding) => ({ ...finding, related: cap(finding.related) })),
    units: unitResultsOf(judged, diff, workspace.config, cap),
    files: diff.files.filter((f) => diff.changesCodeOf(f) || f.before?.path !== f.path).map(({ path }) => path),
    notes_added: input.range === undefined ? undefined : await notesAddedIn(diff, query),
    failed,
  };
}

function rankOf(finding: Pick<Finding, "kind"> | undefined): number {
  return finding ? FINDING_KINDS.indexOf(finding.kind) : FINDING_KINDS.length;
}

type Judged = Assessment & { readonly findings: readonly Pick<Finding, "kind">[] };

function mostDangerousFirst(a: Judged, b: Judged): number {
  return (
    rankOf(a.findings[0]) - rankOf(b.findings[0]) ||
    UNIT_CHANGES.indexOf(a.subject.change) - UNIT_CHANGES.indexOf(b.subject.change) ||
    compareText(a.subject.file, b.subject.file) ||
    a.subject.line - b.subject.line
  );
}

async function notesAddedIn({ range }: Diff, { notebook }: Query): Promise<CheckResult["notes_added"]> {
  const notes = await Promise.all(range.commits.map(({ id }) => notebook.read(id)));
  return notes.filter(isDefined).flatMap(({ commit, regions }) =>
    regions.flatMap((region) => {
      const { retired, intent, constraints } = readRegion(region);
      const place = { file: region.file, anchor: region.ast_anchor?.name ?? "" };
      return retired
        ? []
        : [{ id: region.id, commit, ...place, intent, constraints: constraints.map(({ text }) => text) }];
    }),
  );
}
