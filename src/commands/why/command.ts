import type { Ports, Question } from "../../pipeline/index.ts";
import type { ScoredNote, ScoredPart } from "../../pipeline/score/index.ts";
import { rankDependents, rankNotes } from "../../pipeline/score/rank.ts";
import type { FileScope, Scope } from "../../source/scope.ts";
import { counted } from "../../support/words.ts";
import { anchorOf, unitAtLine } from "../../syntax/anchors.ts";
import { defineCommand } from "../command.ts";
import { count, withDefault } from "../parameters.ts";
import { ask, openPortsForNotes, openTarget, warnOfMissingHistory } from "../query.ts";
import { describeNotes } from "../read/result.ts";
import { toCommentResult } from "../results/comments.ts";
import { toDependentResult } from "../results/notes.ts";
import { echoTarget, LINES, REV, TARGET } from "../target.ts";
import { DEFAULT_REASONS, fitScreen, fitTokens } from "./budget.ts";
import { toHistoryFields, type WhyResult, WhySchema } from "./result.ts";
import { whyView } from "./view.ts";

/** More notes and comments than this would bury the best ones. `read` lists them all. */
const LISTED = { notes: 10, comments: 8, lines: 4 };

const parameters = {
  ...TARGET,
  ...LINES,
  ...REV,
  limit: withDefault(count("At most this many commits as reasons; 0 for all"), DEFAULT_REASONS),
  max_tokens: count("Trim the answer to about this many tokens, constraints last"),
};

export const command = defineCommand({
  summary: "Say why a line, function, file or directory is as it is",
  details:
    "It quotes the notes, the comments and the commits that explain today's code, best first, and needs no notes, " +
    "index or Ollama. FILE:LINE means the statement at that line. A file or directory gets a one-screen overview.",
  examples: [
    ["why src/pool.ts:88", "An odd line"],
    ["why acquire", "A function, wherever it is"],
    ["why src/net", "Get to know a directory"],
  ],
  parameters,
  tool: {
    use: "Before changing code: its constraints, and the commits that explain it.",
    offers: { path: "" },
    textOnly: true,
  },
  output: WhySchema,
  view: (result, { limit }) => whyView(limit === DEFAULT_REASONS ? fitScreen(result) : result),

  async run(input, context): Promise<WhyResult> {
    const { ports, target } = await openTarget(context, { ...input, exactLine: true }, openPortsForNotes);
    const workspace = await context.workspace();
    using _progress = context.report.progress("Reading the history");
    const isWhole = target.kind === "file" || target.kind === "directory";
    // For lines and units, the lineage warns only if it does reach the missing history.
    if (isWhole) warnOfMissingHistory(workspace);
    const question: Question = { roles: ["describes", "depends"], comments: true, reasons: input.limit };
    const [answer, overview, scope] = await Promise.all([
      ask(context, target, question, ports),
      isWhole
        ? import("../../overview/index.ts").then(({ buildOverview }) =>
            buildOverview(workspace, target, input.limit, ports),
          )
        : undefined,
      widenToStatement(target, ports),
    ]);

    const notes = rankForWhy(answer.notes);
    const whole: WhyResult = {
      ...echoTarget(scope),
      kind: scope.kind === "units" ? "unit" : scope.kind,
      excerpt: scope.kind === "lines" && target.kind === "lines" ? quoteLines(scope, target.lines.start) : undefined,
      about: overview?.about,
      notes: await describeNotes(notes.slice(0, LISTED.notes), 0, ports),
      dependents: rankDependents(answer.assumptions).map(toDependentResult),
      comments: answer.comments.slice(0, LISTED.comments).map(toCommentResult),
      ...toHistoryFields(overview ?? answer.explanation ?? { reasons: [] }, workspace.config),
      hotspots: [...(overview?.hotspots ?? [])],
      entry_points: [...(overview?.entryPoints ?? [])],
      used_by: [...(overview?.clients ?? [])],
      tests: [...(overview?.tests ?? [])],
      busiest: [...(overview?.busiest ?? [])],
      people: [...(overview?.people ?? [])],
      owners: [...(overview?.owners ?? [])],
      companions: [...(overview?.companions ?? [])],
      documents: [...(overview?.documents ?? [])],
    };
    if (notes.length > LISTED.notes) {
      context.report.warn(
        `${counted(notes.length - LISTED.notes, "more note")} not shown; \`ultragit read --max-regions 0\` lists all`,
      );
    }
    if (!input.max_tokens) return whole;
    const result = fitTokens(whole, input.max_tokens, context.format);
    if (result.trimmed) context.report.warn(`trimmed to fit --max-tokens ${input.max_tokens}`);
    return result;
  },
});

async function widenToStatement(scope: Scope, { lineage }: Ports): Promise<Scope> {
  if (scope.kind !== "lines" || scope.lines.start !== scope.lines.end) return scope;
  return { ...scope, lines: await lineage.statementAt(scope.file, scope.lines.start) };
}

/** A note on deleted code explains nothing that is here, and one with a constraint matters more than one without. */
function rankForWhy(notes: ScoredPart["notes"]): ScoredPart["notes"] {
  const constrains = ({ reading, status }: ScoredNote): number =>
    Number(reading.constraints.length > 0 && status !== "reverted");
  return rankNotes(notes.filter(({ place }) => place.match !== "gone")).sort((a, b) => constrains(b) - constrains(a));
}

/** The first lines, or in a long statement those that lead up to the `asked` one. */
function quoteLines({ file, lines }: FileScope & { kind: "lines" }, asked: number): WhyResult["excerpt"] {
  const line = Math.max(lines.start, asked - LISTED.lines + 1);
  const quoted = file.text.split(/\r?\n/, Math.min(lines.end, line + LISTED.lines - 1)).slice(line - 1);
  const indent = Math.min(...quoted.map((text) => text.search(/\S/)).filter((column) => column >= 0));
  const unit = unitAtLine(file.units, lines.start);
  return {
    text: quoted.map((text) => text.slice(indent)).join("\n"),
    line,
    unit: unit ? anchorOf(unit, file.units) : null,
  };
}
