import * as v from "valibot";
import type { CodeComment } from "../comments/index.ts";
import type { Callers } from "../graph/callers.ts";
import { callersOfDeleted } from "../graph/deleted.ts";
import { callersIn } from "../graph/scoped.ts";
import type { Ports } from "../pipeline/index.ts";
import { blocks, dim, heading, joined, paragraph } from "../pipeline/render/document.ts";
import type { TargetInput } from "../pipeline/scope/target.ts";
import { type Dependent, rankDependents } from "../pipeline/score/rank.ts";
import type { Target } from "../source/scope.ts";
import { takeFirst } from "../support/collections.ts";
import { counted } from "../support/words.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { defineCommand, toLines } from "./command.ts";
import { count, negatedSwitch, withDefault } from "./parameters.ts";
import { ask, openPorts, openPortsForNotes } from "./query.ts";
import { COMMENT_FIELDS, COMMENT_LINE_TYPES, capComments, commentsView, toCommentsResult } from "./results/comments.ts";
import { CallerSchema, callersView, cappedCallers } from "./results/graph.ts";
import { DependentSchema, dependentView, toDependentResult } from "./results/notes.ts";
import { echoTarget, findDeleted, findScope, LINES, QUERY_FIELDS, TARGET, targetHeading } from "./target.ts";
import { callerEntries, countCallers } from "./text/graph.ts";
import { dependentEntries } from "./text/notes.ts";
import { listByFile } from "./text/places.ts";

export const command = defineCommand({
  summary: "Show what breaks if you change code: who assumes what about it, and who calls it",
  examples: [
    ["deps src/session.rs max_sessions", "Before changing a constant"],
    ["deps src/session.rs", "For everything in a file"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    max_results: withDefault(count("At most this many of each list; 0 for all"), 50),
    callers: negatedSwitch("Leave out the callers, and so the call graph"),
    index: negatedSwitch("Read the notes one by one, newest commit first"),
    scan_limit: count("Stop such a scan after this many annotated commits; 0 for never (default: 500)"),
  },
  tool: {
    use: "Before changing behaviour or a value: who assumes what about it, and who calls it.",
    offers: { path: "", anchor: "", max_results: "" },
  },
  output: v.object({
    ...QUERY_FIELDS,
    dependents: v.array(DependentSchema),
    ...COMMENT_FIELDS,
    callers: v.optional(v.array(CallerSchema)),
    possible: v.optional(v.array(CallerSchema)),
    stats: v.object({
      commits_scanned: v.number(),
      dependencies_found: v.number(),
      scan_method: v.picklist(["linear", "reverse_index"]),
    }),
  }),

  async run(input, context) {
    const workspace = await context.workspace();
    const { settings, report } = workspace;
    const linear = {
      limit: input.scan_limit ?? settings.depsScanLimit,
      always: !(input.index ?? settings.depsUseReverseIndex),
    };
    // Any commit that a shallow clone lacks may declare a dependency in its trailers.
    const ports = await (workspace.repo.shallow ? openPorts : openPortsForNotes)(workspace, undefined, linear);
    const { target, dependents, comments } = await findDependents(workspace, input, ports);
    const findCallers = (): Promise<Callers> =>
      target.kind === "gone" ? callersOfDeleted(workspace, ports.code.snapshot, target) : callersIn(workspace, target);

    const kept = takeFirst(dependents, input.max_results);
    if (kept.length < dependents.length) {
      report.warn(`${counted(dependents.length - kept.length, "more dependent")} not shown; --max-results 0 shows all`);
    }
    const scanned = ports.notes.scanned() ?? ports.rebuild?.notes;
    return {
      ...echoTarget(target),
      dependents: kept.map(toDependentResult),
      ...capComments(toCommentsResult(comments), input.max_results, "--max-results", report),
      ...(input.callers !== false && cappedCallers(await findCallers(), input.max_results, report)),
      stats: {
        commits_scanned: scanned ?? new Set(dependents.map(({ newest }) => newest.by.commit)).size,
        dependencies_found: dependents.length,
        scan_method: scanned === undefined ? "reverse_index" : "linear",
      },
    };
  },

  lines: (output) =>
    toLines(output, { dependents: "dependent", ...COMMENT_LINE_TYPES, callers: "caller", possible: "possible" }),
  view: (result) =>
    blocks(
      targetHeading(result),
      result.dependents.length === 0 && paragraph(dim("No note declares a dependency on this.")),
      result.dependents.length > 0 && heading("Depended on by"),
      result.dependents.map((dependent) => dependentView(dependent, result.query)),
      commentsView(result, result.query.file),
      result.callers && callersView(result.callers, result.possible ?? []),
    ),
  text: ({ dependents, callers, possible = [], ...result }) =>
    blocks(
      targetHeading(result),
      paragraph(
        joined(" ", dependents.length === 0 && "No note depends on this.", callers && countCallers(callers, possible)),
      ),
      listByFile(
        [...dependentEntries(dependents, result.query), ...callerEntries(callers ?? [], possible)],
        result.query.file,
      ),
      commentsView(result, result.query.file),
    ),
});

type Found = { target: Target; dependents: Dependent[]; comments: readonly CodeComment[] };

/** Dependents matter most when code has just been deleted, so they are found even then. */
async function findDependents(workspace: Workspace, input: TargetInput, ports: Ports): Promise<Found> {
  const search = async (target: Target): Promise<Found> => {
    const { assumptions, comments } = await ask(workspace, target, { roles: ["depends"], comments: true }, ports);
    return { target, dependents: rankDependents(assumptions), comments };
  };
  return findScope(workspace, input, ports.code.snapshot).then(search, async (error: unknown) => {
    for (const gone of await findDeleted(workspace, input, ports.code.snapshot, error)) {
      const found = await search(gone);
      if (found.dependents.length === 0) continue;
      workspace.report.advise(
        `${gone.anchor ? `${gone.anchor} in ` : ""}${gone.path} is gone, but notes still depend on it`,
      );
      return found;
    }
    throw error;
  });
}
