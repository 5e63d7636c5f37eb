import { readCommit, readCommits } from "../../git/commits.ts";
import { changesTo } from "../../lineage/commits/changes.ts";
import { blame, commitsBehind } from "../../lineage/lines/blame.ts";
import { locateTarget } from "../../lineage/locate.ts";
import { CONTEXT_LEVELS, type Note } from "../../notes/format.ts";
import { dependentsOn } from "../../pipeline/dependents.ts";
import { relatedTo } from "../../pipeline/fetch/related.ts";
import { bearingOf } from "../../pipeline/filter/relation.ts";
import { knowledgeOf } from "../../pipeline/knowledge.ts";
import type { Query } from "../../pipeline/query.ts";
import { rangesOf, type Scope } from "../../pipeline/scope/resolve.ts";
import type { Scored } from "../../pipeline/score/index.ts";
import { takeFirst, uniqueBy } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { answerAbout } from "../answer.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { choice, count, fraction, type InputOf, list, text, withDefault } from "../parameters.ts";
import { commitResultOf } from "../results/commits.ts";
import { dependentResultOf } from "../results/dependents.ts";
import { linesOf } from "../results/lines.ts";
import { LINES, queryFieldsOf, REV, TARGET } from "../target.ts";
import { withinBudget } from "./budget.ts";
import { type ReadResult, ReadSchema, type RegionResult, regionResultOf } from "./result.ts";
import { readView } from "./view.ts";

const DIRECTORY_COMMITS = 10;

const parameters = {
  ...TARGET,
  ...LINES,
  ...REV,
  since: text("WHEN", "Only notes written since this date (2025-01-31) or commit"),
  tags: list("TAG,…", "Only notes with one of these tags"),
  context_level: choice(CONTEXT_LEVELS, "Only notes of this kind"),
  min_confidence: fraction("Only notes at least this confident"),
  depth: withDefault(count("How many links to related notes to follow"), 1),
  max_regions: withDefault(count("At most this many notes; 0 for all"), 20),
  max_tokens: count("Trim the answer to about this many tokens, constraints last"),
};

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Show why code is as it is: its notes, dependents and commits",
  examples: [
    ["read src/client.ts connect", "Before changing a function"],
    ["read src/client.ts:42", "The unit at a line"],
    ["read config.yaml --lines 10:20", "Lines of any file"],
    ["read src/client.ts --max-tokens 2000", "A whole file, within a budget"],
  ],
  parameters,
  tool: {
    use: "Before changing code: why it is so. Its intent, constraints, failed approaches, dependents and commits.",
    offers: { path: "", anchor: "", lines: "A:B", rev: "", max_regions: "" },
  },
  output: ReadSchema,
  run,
  view: readView,
  stream: (input, context) =>
    linesOf(run(input, context), {
      regions: "region",
      dependencies_on_this: "dependent",
      cross_cutting: "cross_cutting",
      commits: "commit",
    }),
});

async function run(input: Input, context: Context): Promise<ReadResult> {
  const since =
    input.since === undefined ? Number.NEGATIVE_INFINITY : await timeOf(await context.workspace(), input.since);
  return answerAbout(context, input, ["read", since], (query, scope) => answer(query, scope, input, since));
}

async function answer(query: Query, scope: Scope, input: Input, since: number): Promise<ReadResult> {
  const { report } = query.workspace;
  const isWanted = filterFor(input, since);
  const [commits, knowledge, dependents] = await Promise.all([
    commitsOf(query, scope),
    knowledgeOf(query, scope),
    dependentsOn(query, scope),
  ]);

  const inForce = knowledge.regions.filter(({ reading }) => !reading.retired);
  const best = inForce.filter(isWanted).sort(bestFirst(scope));
  const kept = takeFirst(best, input.max_regions);
  if (kept.length < best.length)
    report.warn(`${counted(best.length - kept.length, "more note")} not shown; --max-regions 0 shows all`);

  const whole: ReadResult = {
    ...queryFieldsOf(scope),
    regions: await Promise.all(kept.map((region) => describe(query, region, input.depth))),
    dependencies_on_this: dependents.map(dependentResultOf),
    cross_cutting: await concernsOf(query, scope, knowledge.notes),
    commits,
    stats: {
      commits_examined: commits.length,
      annotations_found: new Set(inForce.map(({ commit }) => commit)).size,
      regions_returned: kept.length,
    },
  };
  const result = input.max_tokens ? withinBudget(whole, input.max_tokens) : whole;
  if (result.trimmed) report.warn(`trimmed to fit --max-tokens ${input.max_tokens}`);
  return result;
}

/** Notes on the code itself, then those that it inherits from the nearest outwards, then those on deleted code. */
function bestFirst(scope: Scope): (a: Scored, b: Scored) => number {
  const isInherited = ({ place }: Scored): boolean => bearingOf(place, scope) === "inherited";
  const tier = (note: Scored): number => (note.place.match === "gone" ? 2 : Number(isInherited(note)));
  const depth = ({ place: { file, anchor } }: Scored): number => (file === "." ? 0 : file.length + anchor.length);
  return (a, b) => tier(a) - tier(b) || (tier(a) === 1 ? depth(b) - depth(a) : 0) || b.confidence - a.confidence;
}

function filterFor(input: Input, since: number): (region: Scored) => boolean {
  const tags = input.tags.flatMap((group) => group.split(",")).map((tag) => tag.trim());
  return ({ region, confidence }) =>
    Date.parse(region.timestamp) >= since &&
    confidence >= (input.min_confidence ?? 0) &&
    region.context_level === (input.context_level ?? region.context_level) &&
    (tags.length === 0 || tags.some((tag) => region.tags?.includes(tag)));
}

async function timeOf({ repo }: Workspace, when: string): Promise<number> {
  // Date.parse would find a date in almost anything, a commit's id included.
  const date = /^\d{4}-\d\d/.test(when) ? when : (await readCommit(repo, `${when}^{commit}`))?.timestamp;
  const time = Date.parse(date ?? "");
  if (Number.isNaN(time))
    throw inputError("usage", `--since "${when}" is neither a date nor a commit`, "Write a date as 2025-01-31.");
  return time;
}

async function describe(query: Query, scored: Scored, depth: number): Promise<RegionResult> {
  const dependencies = scored.reading.dependencies.map(async (claim) => {
    const { file, anchor } = await locateTarget(query, scored.commit, claim);
    return { id: claim.id, file, anchor: anchor || claim.anchor, nature: claim.text };
  });
  return regionResultOf(scored, await Promise.all(dependencies), await relatedTo(query, scored, depth));
}

async function commitsOf(query: Query, scope: Scope): Promise<ReadResult["commits"]> {
  const { repo, config } = query.workspace;
  if (scope.kind !== "directory") {
    const ranges = rangesOf(scope);
    const shares = commitsBehind(await blame(query, scope.file, ranges), ranges);
    return shares.map(({ commit, lines }) => ({ ...commitResultOf(commit, config), lines }));
  }
  const latest = (await changesTo(query, scope, DIRECTORY_COMMITS)).reverse();
  const commits = await readCommits(
    repo,
    latest.map(({ commit }) => commit),
  );
  return [...commits.values()].map((commit) => ({ ...commitResultOf(commit, config), lines: null }));
}

async function concernsOf(query: Query, scope: Scope, notes: readonly Note[]): Promise<ReadResult["cross_cutting"]> {
  const concerns = notes.flatMap(({ commit, cross_cutting }) =>
    (cross_cutting ?? []).map(async ({ description, regions }) => {
      const places = await Promise.all(
        regions.map(({ file, anchor }) => locateTarget(query, commit, { file, anchor })),
      );
      const applies = places.some((place) => bearingOf(place, scope));
      return applies ? [{ description, regions: places.map(({ file, anchor }) => ({ file, anchor })), commit }] : [];
    }),
  );
  return uniqueBy((await Promise.all(concerns)).flat(), ({ description, regions }) =>
    JSON.stringify([description, regions]),
  );
}
