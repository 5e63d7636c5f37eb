import { NOT_CODE } from "../../languages/patterns.ts";
import { commitsBehind } from "../../pipeline/blame/shares.ts";
import { type Ports, type Question, query } from "../../pipeline/index.ts";
import * as ui from "../../pipeline/render/document.ts";
import type { ScoredPart } from "../../pipeline/score/index.ts";
import { groupByPlace } from "../../pipeline/score/rank.ts";
import { type Scope, unitsIn } from "../../source/scope.ts";
import { listSome, reportAll } from "../../support/warning.ts";
import { counted, dayOf, shortCommit } from "../../support/words.ts";
import type { Unit } from "../../syntax/unit.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../parameters.ts";
import { openPortsForNotes, openTarget, warnIfCutShort } from "../query.ts";
import { constraintFields, idLabel, proseFields, trustLabel } from "../results/notes.ts";
import { echoTarget, LINES, REV, TARGET, targetHeading } from "../target.ts";
import { annotatedUnit, plainUnit, type SummaryResult, SummarySchema, type SummaryUnit } from "./result.ts";
import { summaryText } from "./text.ts";

export const command = defineCommand({
  summary: "List each unit of a file or directory with its intent and constraints",
  examples: [
    ["summary src/client.ts", "Get to know a file"],
    ["summary src --format jsonl", "A whole tree, a line for each unit"],
    ["summary . --stale", "The notes that may be out of date"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    ...REV,
    all: toggle("Also list the units that have no note"),
    stale: toggle("List only the notes that are not current"),
  },
  tool: {
    use: "To get to know a file or directory: each unit's intent and constraints.",
    offers: { path: "", anchor: "", all: "also units without a note" },
  },
  output: SummarySchema,

  async run(input, context) {
    const { ports, target } = await openTarget(context, input, openPortsForNotes);
    const options = { all: input.all || context.format === "pretty", stale: input.stale, stream: false };
    const parts = await Array.fromAsync(summarize(target, options, ports, await context.workspace()));
    return { ...echoTarget(target), units: parts.flatMap(({ listed }) => listed), stats: sumStats(parts) };
  },

  async *stream(input, context) {
    const { ports, target } = await openTarget(context, input, openPortsForNotes);
    const workspace = await context.workspace();
    const counts: UnitCounts[] = [];
    for await (const { listed, ...count } of summarize(target, { ...input, stream: true }, ports, workspace)) {
      counts.push(count);
      for (const unit of listed) yield { type: "unit", ...unit };
    }
    yield { type: "stats", ...echoTarget(target), stats: sumStats(counts) };
  },

  view: summaryView,
  text: summaryText,
});

function sumStats(parts: readonly UnitCounts[]): SummaryResult["stats"] {
  const units = parts.reduce((sum, part) => sum + part.units, 0);
  const annotated = parts.reduce((sum, part) => sum + part.annotated, 0);
  return { ast_units_in_file: units, annotated_units: annotated, unannotated_units: units - annotated };
}

interface Options {
  /** List the units with no note too. They are listed anyway when nothing in the target has a note. */
  readonly all: boolean;
  /** List only the notes that are not current. */
  readonly stale: boolean;
  readonly stream: boolean;
}

interface UnitCounts {
  readonly units: number;
  readonly annotated: number;
}

/** The summary of one file, or of the notes on one directory. */
interface PathSummary extends UnitCounts {
  readonly listed: readonly SummaryUnit[];
}

const FILES_NAMED = 5;

/** Yields each file's summary as soon as it is known, in the order of their paths. */
async function* summarize(
  target: Scope,
  { all, stale, stream }: Options,
  ports: Ports,
  workspace: Workspace,
): AsyncGenerator<PathSummary> {
  const { report } = workspace;
  const question: Question = { roles: ["describes"], stream };
  const listsPlain = !stale && (all || !(await hasOwnNote(query(target, { ...question, byFile: "paths" }, ports))));
  const withoutGrammar: string[] = [];
  using progress = report.progress("Summarising");
  for await (const part of query(
    target,
    { ...question, byFile: "outlines", lineBlame: listsPlain ? "units" : undefined },
    ports,
  )) {
    reportAll(report, part.warnings);
    warnIfCutShort(workspace, part);
    const file = part.scope?.kind === "directory" ? undefined : part.scope;
    // Notes need no grammar, so only a list of the units without one can lack something.
    const mayHaveUnits = part.isListed ? !NOT_CODE.test(part.path) : file !== undefined;
    if (listsPlain && mayHaveUnits && !file?.file.language && part.notes.length === 0) withoutGrammar.push(part.path);
    progress.advance();
    yield summarizePart(part, file ? unitsIn(file) : [], { listsPlain, stale });
  }
  const excluded = await ports.code.findExcluded(withoutGrammar.filter((path) => path !== target.path));
  const skipped = withoutGrammar.filter((path) => !excluded.has(path));
  if (skipped.length > 0) {
    report.warn(`skipped ${counted(skipped.length, "file")} with no grammar: ${listSome(skipped, FILES_NAMED)}`);
  }
}

/** Reads no further than the first such note. */
async function hasOwnNote(parts: AsyncIterable<ScoredPart>): Promise<boolean> {
  for await (const { notes } of parts) {
    if (notes.some(({ place, relation }) => place.match !== "gone" && relation === "direct")) return true;
  }
  return false;
}

function summarizePart(
  { path, notes, lineBlame }: ScoredPart,
  units: readonly Unit[],
  { listsPlain, stale }: { listsPlain: boolean; stale: boolean },
): PathSummary {
  const keyOf = (unit: Unit): string => `${unit.lines.start} ${unit.name}`;
  const noted = new Set(notes.flatMap(({ place }) => (place.unit ? keyOf(place.unit) : [])));
  const plain = units.filter((unit) => !noted.has(keyOf(unit)));
  const listed = [
    ...groupByPlace(notes)
      .filter(({ leading, place }) => (stale ? leading.status !== "current" : place.match !== "gone"))
      .map(annotatedUnit),
    ...(listsPlain ? plain : []).map((unit) =>
      plainUnit(path, unit, commitsBehind(lineBlame, [unit.lines])[0]?.commit),
    ),
  ];
  listed.sort((a, b) => (a.lines?.start ?? 0) - (b.lines?.start ?? 0) || (b.lines?.end ?? 0) - (a.lines?.end ?? 0));
  return { listed, units: units.length, annotated: units.length - plain.length };
}

function summaryView(result: SummaryResult, { stale }: { stale: boolean }): ui.Block[] {
  const { units, stats } = result;
  const files = [...Map.groupBy(units, ({ file }) => file)].map(([file, members]) => [
    ui.heading(members[0]?.anchor.type === "directory" ? `${file}/` : file),
    members.map((unit) => unitView(unit, stale)),
  ]);
  return ui.blocks(
    units.length === 0 && [targetHeading(result), stale && ui.paragraph("Every note is current.")],
    files,
    ui.paragraph(ui.dim(`${counted(stats.ast_units_in_file, "unit")}, ${stats.annotated_units} with a note.`)),
  );
}

function unitView(unit: SummaryUnit, withId: boolean): ui.Block {
  const { status, confidence, intent, doc, last_commit } = unit;
  if (status === null || intent === null) {
    const lastChange = last_commit
      ? `${dayOf(last_commit.timestamp)} ${shortCommit(last_commit.commit)}`
      : "uncommitted";
    return ui.item(unitTitle(unit), lastChange, doc && ui.paragraph(doc));
  }
  return ui.item(
    unitTitle(unit),
    trustLabel({ status, confidence }),
    ui.paragraph(ui.strong(intent), withId && idLabel(unit.id)),
    constraintFields([...unit.constraints, ...unit.earlier_constraints], unit.constraint_ids),
    proseFields(unit),
  );
}

function unitTitle({ anchor: { type, name }, lines }: SummaryUnit): ui.Inline {
  if (type === "file" || type === "directory") return ui.dim(`The whole ${type}`);
  return [ui.code(name), type !== "lines" && ui.dim(` ${type}${lines ? `, line ${lines.start}` : ""}`)];
}
