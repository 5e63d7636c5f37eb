import { requireSight } from "../../check/blind.ts";
import { type Diff, openDiff } from "../../check/diff.ts";
import { ACK_TRAILER, acknowledgedIn, parseGates, requireNotes } from "../../check/gate.ts";
import { judgeDiff } from "../../check/index.ts";
import { openRange } from "../../check/range.ts";
import { GATES } from "../../check/rules/finding.ts";
import { findLikelyTests } from "../../check/tests/likely.ts";
import { correctRegion } from "../../notes/corrections.ts";
import type { NoteSource } from "../../notes/source/index.ts";
import { VIEW_FORMATS } from "../../pipeline/render/index.ts";
import { isDefined, takeFirst } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { count, type InputOf, list, optionalArgument, toggle, withDefault } from "../parameters.ts";
import { openPorts } from "../query.ts";
import { type CheckResult, CheckSchema, describeUnits } from "./result.ts";
import { toSarif } from "./sarif.ts";
import { checkView } from "./view.ts";

const FOUND_SOMETHING = 3;
/** More tests than this are no quick first check. */
const MAX_LIKELY_TESTS = 5;

const parameters = {
  range: optionalArgument("RANGE", "A...B for a branch, REV^! for one commit, REV for all since (default: HEAD)"),
  staged: toggle("Check what is staged, not the working tree"),
  fail_on: {
    ...list("KIND,…", `Exit with status ${FOUND_SOMETHING} on a finding of these kinds: ${GATES.join(", ")}`),
    completions: async () => GATES,
  },
  ack: list("ID", `Accept a finding, as an ${ACK_TRAILER} trailer in the range does; repeatable`),
  verbose: toggle("Print the changed units too, which JSON always has"),
  max_results: withDefault(count("At most this many callers and tests of each unit; 0 for all"), 20),
  max_traced: withDefault(count("Look for earlier reverts and fixes of at most this many units; 0 for all"), 100),
};

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Show what a diff puts at risk: callers, dependents, constraints, links and earlier fixes",
  details:
    "Changes to layout or comments are ignored. --fail-on never passes on missing data: without the merge base, the " +
    "notes that it asks about, or a source file that it needs, check exits with status 1 and says why.",
  examples: [
    ["check", "The working tree against HEAD"],
    ["check --staged --fail-on callers,dependents", "In a pre-commit hook"],
    ["check main...HEAD --format markdown", "A branch, to post on its pull request"],
  ],
  parameters,
  output: CheckSchema,
  tool: {
    use: "After editing, before committing: the callers, constraints and linked code that the diff puts at risk, fixes that it undoes, files that it forgets, and the tests to run.",
    offers: { range: "e.g. main...HEAD; default: uncommitted changes", staged: "", max_results: "" },
  },
  run,
  view: checkView,
  formats: { sarif: { write: toSarif } },
  exitStatus: ({ failed }) => (failed.length > 0 ? FOUND_SOMETHING : 0),
});

async function run(input: Input, context: Context): Promise<CheckResult> {
  const gates = parseGates(input.fail_on);
  const workspace = await context.workspace();
  const range = await openRange(workspace, input);
  const [ports, diff] = await Promise.all([
    openPorts(workspace, range.after),
    timed("diff", () => openDiff(workspace, range)),
  ]);

  const judged = await judgeDiff(workspace, diff, ports, input);
  const acknowledged = new Set([...acknowledgedIn(range.commits), ...input.ack]);
  const findings = judged.findings.map((each) => ({ ...each, acknowledged: acknowledged.has(each.id) }));
  const blocking = findings.filter(({ acknowledged, advisory }) => !acknowledged && !advisory);
  const failed = gates.filter((gate) => blocking.some(({ kind }) => kind === gate));
  if (gates.includes("dependents") || gates.includes("constraints")) {
    await requireNotes(workspace, ports.notes, failed.length > 0);
  }
  if (gates.length > 0 && failed.length === 0) await requireSight(workspace, diff, gates);

  const tests = await timed("likely tests", () => findLikelyTests(workspace, diff, judged, MAX_LIKELY_TESTS));
  const showsUnits = input.verbose || !VIEW_FORMATS.includes(context.format);
  if (showsUnits && judged.changes.some(({ isCut }) => isCut))
    context.report.advise("widely used callers were not followed to their tests; --max-results 0 follows all");
  const cap = <T>(items: readonly T[]): T[] => {
    const kept = takeFirst(items, input.max_results);
    if (showsUnits && kept.length < items.length) {
      context.report.warn(`only ${kept.length} callers and tests of each unit are listed; --max-results 0 lists all`);
    }
    return kept;
  };
  return {
    diff: {
      from: range.before.commit ?? null,
      to: { worktree: "worktree", index: "staged", commit: range.after.commit ?? "" }[range.after.kind],
    },
    findings: findings.map((finding) => ({ ...finding, related: cap(finding.related) })),
    companions: [...judged.companions],
    tests,
    units: describeUnits(judged, diff, workspace.config, cap),
    files: diff.files.filter((f) => diff.changesCodeOf(f) || f.before?.path !== f.path).map(({ path }) => path),
    notes_added: input.range === undefined ? undefined : await listAddedNotes(diff, ports.notes),
    failed,
  };
}

async function listAddedNotes({ range }: Diff, source: NoteSource): Promise<CheckResult["notes_added"]> {
  const notes = await Promise.all(range.commits.map(({ id }) => source.read(id)));
  return notes.filter(isDefined).flatMap(({ commit, regions }) =>
    regions.flatMap((region) => {
      const { retired, intent, constraints } = correctRegion(region);
      const place = { file: region.file, anchor: region.ast_anchor?.name ?? "" };
      return retired
        ? []
        : [{ id: region.id, commit, ...place, intent, constraints: constraints.map(({ text }) => text) }];
    }),
  );
}
