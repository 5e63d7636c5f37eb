import { compareTimes } from "../../notes/format.ts";
import { takeLast } from "../../support/collections.ts";
import { defineCommand, toLines } from "../command.ts";
import type { Context } from "../context.ts";
import { count, type InputOf, negatedSwitch } from "../parameters.ts";
import { ask, openTarget } from "../query.ts";
import { toCommitResult } from "../results/commits.ts";
import { echoTarget, LINES, REV, TARGET } from "../target.ts";
import { buildTimeline, type HistoryResult, HistorySchema } from "./result.ts";
import { historyView } from "./view.ts";

const parameters = {
  ...TARGET,
  ...LINES,
  ...REV,
  limit: count("Keep the newest N commits and notes; 0 for all (default: 10)"),
  follow_related: negatedSwitch("Leave out the notes that these notes point to"),
};

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Show how code came to be: its commits and notes, through renames and moves",
  examples: [
    ["history src/client.ts connect", "The latest changes to a function"],
    ["history src/client.ts:42 --limit 0", "All the way back to where it was introduced"],
  ],
  parameters,
  tool: {
    use: "When code looks odd: the commits and notes that shaped it, through renames.",
    offers: { path: "", anchor: "", limit: "" },
    newestLast: ["timeline", "commits"],
  },
  output: HistorySchema,
  run,
  view: historyView,
  stream: (input, context) => toLines(run(input, context), { timeline: "note", commits: "commit" }),
});

async function run(input: Input, context: Context): Promise<HistoryResult> {
  const { ports, target: scope } = await openTarget(context, input);
  const { config, settings, report } = await context.workspace();
  const limit = input.limit ?? settings.historyDefaultLimit;
  using _progress = report.progress("Following the history");
  // One more commit than is kept is asked for, to know whether there are older ones.
  const answer = await ask(context, scope, { roles: ["describes"], changes: limit && limit + 1 }, ports);

  const direct = answer.notes.filter(({ relation }) => relation === "direct");
  const timeline = await buildTimeline(direct, input.follow_related ?? true, ports);
  const commits = answer.changes.map(({ commit, file, anchor, changes }) => ({
    ...toCommitResult(commit, config),
    file,
    anchor,
    changes: [...changes],
  }));
  if (scope.kind === "units" && scope.units.length > 1) commits.sort((a, b) => compareTimes(a.timestamp, b.timestamp));
  if (limit > 0 && Math.max(commits.length, timeline.length) > limit) {
    report.warn(`only the newest ${limit} are shown; --limit 0 shows the whole history`);
  }
  return {
    ...echoTarget(scope),
    timeline: takeLast(timeline, limit),
    commits: takeLast(commits, limit),
    stats: {
      commits_in_blame: commits.length,
      annotations_found: timeline.filter(({ relation }) => relation === "direct").length,
      related_followed: timeline
        .flatMap(({ related_context }) => related_context)
        .filter(({ intent }) => intent !== null).length,
    },
  };
}
