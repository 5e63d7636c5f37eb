import * as v from "valibot";
import { callersOfTarget } from "../graph/scoped.ts";
import { type Dependent, dependentsOn, dependentsOnGone } from "../pipeline/dependents.ts";
import { openQuery, type Query } from "../pipeline/query.ts";
import { blocks, dim, heading, paragraph } from "../pipeline/render/document.ts";
import { resolveScope, type Scope } from "../pipeline/scope/resolve.ts";
import { readingsOf } from "../pipeline/scope/target.ts";
import { takeFirst } from "../support/collections.ts";
import { UltragitError } from "../support/errors.ts";
import { counted } from "../support/words.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import { defineCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { count, type InputOf, offSwitch, withDefault } from "./parameters.ts";
import { DependentSchema, dependentResultOf, dependentView } from "./results/dependents.ts";
import { CallerSchema, callersView, cappedCallers } from "./results/graph.ts";
import { linesOf } from "./results/lines.ts";
import { LINES, QUERY_FIELDS, type QueryFields, queryFieldsOf, TARGET, targetHeading } from "./target.ts";

const parameters = {
  ...TARGET,
  ...LINES,
  max_results: withDefault(count("At most this many of each list; 0 for all"), 50),
  callers: offSwitch("Leave out the callers, and so the call graph"),
  index: offSwitch("Read the notes one by one, newest commit first"),
  scan_limit: count("Stop such a scan after this many annotated commits; 0 for never (default: 500)"),
};

const output = v.object({
  ...QUERY_FIELDS,
  dependents: v.array(DependentSchema),
  callers: v.optional(v.array(CallerSchema)),
  possible: v.optional(v.array(CallerSchema)),
  stats: v.object({
    commits_scanned: v.number(),
    dependencies_found: v.number(),
    scan_method: v.picklist(["linear", "reverse_index"]),
  }),
});

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Show what breaks if you change code: who assumes what about it, and who calls it",
  examples: [
    ["deps src/session.rs max_sessions", "Before changing a constant"],
    ["deps src/session.rs", "For everything in a file"],
  ],
  parameters,
  tool: {
    use: "Before changing behaviour or a value: who assumes what about it, and who calls it.",
    offers: { path: "", anchor: "", max_results: "" },
  },
  output,
  run,
  stream: (input, context) =>
    linesOf(run(input, context), { dependents: "dependent", callers: "caller", possible: "possible" }),
  view: (result) =>
    blocks(
      targetHeading(result),
      result.dependents.length === 0 && paragraph(dim("No note declares a dependency on this.")),
      result.dependents.length > 0 && heading("Depended on by"),
      result.dependents.map((dependent) => dependentView(dependent, result.query)),
      result.callers && callersView(result.callers, result.possible ?? []),
    ),
});

async function run(input: Input, context: Context): Promise<v.InferOutput<typeof output>> {
  const workspace = await context.workspace();
  const { settings, report } = workspace;
  const linear = {
    limit: input.scan_limit ?? settings.depsScanLimit,
    always: !(input.index ?? settings.depsUseReverseIndex),
  };
  const query = await openQuery(workspace, await openSnapshot(workspace.repo), linear);
  const { fields, dependents, scope } = await findDependents(query, input);
  const found = input.callers === false ? undefined : await callersOfTarget(workspace, scope, fields.query);

  const kept = takeFirst(dependents, input.max_results);
  if (kept.length < dependents.length) {
    report.warn(`${counted(dependents.length - kept.length, "more dependent")} not shown; --max-results 0 shows all`);
  }
  const { method, commits } = query.notebook.scan();
  const scanned = method === "linear" ? commits : new Set(dependents.map(({ newest }) => newest.by.commit)).size;
  return {
    ...fields,
    dependents: kept.map(dependentResultOf),
    ...(found && cappedCallers(found, input.max_results, report)),
    stats: { commits_scanned: scanned, dependencies_found: dependents.length, scan_method: method },
  };
}

interface Found {
  readonly fields: QueryFields;
  readonly dependents: readonly Dependent[];
  /** Undefined if the target is gone. */
  readonly scope?: Scope;
}

/** Code that has just been deleted is when its dependents matter most, so they are found even then. */
async function findDependents(query: Query, input: Input): Promise<Found> {
  const { workspace, snapshot } = query;
  let scope: Scope;
  try {
    scope = await resolveScope(workspace, snapshot, input);
  } catch (error) {
    if (!(error instanceof UltragitError && error.code.endsWith("_not_found"))) throw error;
    for (const { path, anchor } of readingsOf(workspace.repo, input).filter(({ line }) => line === undefined)) {
      const dependents = await dependentsOnGone(query, { path, anchor });
      if (dependents.length === 0) continue;
      workspace.report.advise(`${anchor ? `${anchor} in ${path}` : path} is gone, but notes still depend on it`);
      return { fields: { query: { file: path, anchor } }, dependents };
    }
    throw error;
  }
  return { fields: queryFieldsOf(scope), dependents: await dependentsOn(query, scope), scope };
}
