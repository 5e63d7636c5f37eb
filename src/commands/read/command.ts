import { readCommit } from "../../git/commits.ts";
import { CONTEXT_LEVELS } from "../../notes/format.ts";
import { type Criteria, meetsCriteria } from "../../pipeline/filter/criteria.ts";
import { type Question, query } from "../../pipeline/index.ts";
import type { ScoredPart } from "../../pipeline/score/index.ts";
import { rankNotes } from "../../pipeline/score/rank.ts";
import type { Scope } from "../../source/scope.ts";
import { takeFirst } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { reportAll } from "../../support/warning.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineCommand, type ResultCommand, type TaggedLine, toLines } from "../command.ts";
import { choice, count, fraction, type InputOf, list, text, withDefault } from "../parameters.ts";
import { ask, openPortsForNotes, openTarget, warnIfCutShort } from "../query.ts";
import { COMMENT_LINE_TYPES, capComments } from "../results/comments.ts";
import { LINES, REV, TARGET } from "../target.ts";
import { withinBudget } from "./budget.ts";
import { describeNotes, type ReadResult, ReadSchema, type RegionResult, toReadResult } from "./result.ts";
import { readText } from "./text.ts";
import { readView } from "./view.ts";

const DIRECTORY_COMMITS = 10;
const LINE_TYPES = {
  regions: "region",
  ...COMMENT_LINE_TYPES,
  dependencies_on_this: "dependent",
  cross_cutting: "cross_cutting",
  commits: "commit",
};

const parameters = {
  ...TARGET,
  ...LINES,
  ...REV,
  since: text("WHEN", "Only notes written since this date (2025-01-31) or commit"),
  tags: list("TAG,…", "Only notes with one of these tags"),
  context_level: choice(CONTEXT_LEVELS, "Only notes of this kind"),
  min_confidence: fraction("Only notes at least this confident"),
  depth: withDefault(count("How many links to related notes to follow"), 1),
  max_regions: withDefault(count("At most this many notes, and as many comments and links; 0 for all"), 20),
  max_tokens: count("Trim the answer to about this many tokens, constraints last"),
};

type Input = InputOf<typeof parameters>;

export const command: ResultCommand<typeof parameters, ReadResult> = defineCommand({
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
  view: readView,
  text: readText,

  async run(input, context) {
    const { ports, target } = await openTarget(context, input, openPortsForNotes);
    const workspace = await context.workspace();
    const criteria = await parseCriteria(input, workspace);
    const answer = await ask(context, target, questionAbout(target), ports);
    warnIfCutShort(workspace, answer);

    const best = rankNotes(answer.notes.filter((note) => meetsCriteria(note, criteria)));
    const kept = takeFirst(best, input.max_regions);
    if (kept.length < best.length) {
      context.report.warn(`${counted(best.length - kept.length, "more note")} not shown; --max-regions 0 shows all`);
    }
    const regions = await describeNotes(kept, input.depth, ports);
    const uncapped = toReadResult([answer], regions, workspace.config);
    const whole = { ...uncapped, ...capComments(uncapped, input.max_regions, "--max-regions", context.report) };
    const result = input.max_tokens ? withinBudget(whole, input.max_tokens) : whole;
    if (result.trimmed) context.report.warn(`trimmed to fit --max-tokens ${input.max_tokens}`);
    return result;
  },

  async *stream(input, context): AsyncGenerator<TaggedLine> {
    // To keep only the best notes, all must be known first.
    if (input.max_regions > 0 || input.max_tokens) return yield* toLines(await command.run(input, context), LINE_TYPES);
    const { ports, target } = await openTarget(context, input, openPortsForNotes);
    const workspace = await context.workspace();
    const criteria = await parseCriteria(input, workspace);
    const byFile = target.kind === "directory" ? "paths" : undefined;
    const parts: ScoredPart[] = [];
    const regions: RegionResult[] = [];
    for await (const part of query(target, { ...questionAbout(target), byFile, stream: true }, ports)) {
      reportAll(context.report, part.warnings);
      warnIfCutShort(workspace, part);
      parts.push(part);
      const best = rankNotes(part.notes.filter((note) => meetsCriteria(note, criteria)));
      for (const region of await describeNotes(best, input.depth, ports)) {
        regions.push(region);
        yield { type: "region", ...region };
      }
    }
    yield* toLines({ ...toReadResult(parts, regions, workspace.config), regions: [] }, LINE_TYPES);
  },
});

function questionAbout({ kind }: Scope): Question {
  const commits = kind === "directory" ? { changes: DIRECTORY_COMMITS } : ({ lineBlame: "scope" } as const);
  return { roles: ["describes", "depends"], concerns: true, comments: true, ...commits };
}

async function parseCriteria(input: Input, { repo }: Workspace): Promise<Criteria> {
  const tags = input.tags.flatMap((group) => group.split(",")).map((tag) => tag.trim());
  const criteria = { tags, minConfidence: input.min_confidence, contextLevel: input.context_level };
  const when = input.since;
  if (when === undefined) return criteria;
  // Date.parse would find a date in almost anything, a commit's id included.
  const date = /^\d{4}-\d\d/.test(when) ? when : (await readCommit(repo, `${when}^{commit}`))?.timestamp;
  const since = Date.parse(date ?? "");
  if (!Number.isNaN(since)) return { ...criteria, since };
  throw inputError("usage", `--since "${when}" is neither a date nor a commit`, "Write a date as 2025-01-31.");
}
