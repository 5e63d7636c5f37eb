import { commitsBehind } from "../../pipeline/blame/shares.ts";
import { type Ports, type Question, query } from "../../pipeline/index.ts";
import type { ScoredPart } from "../../pipeline/score/index.ts";
import { groupByPlace } from "../../pipeline/score/rank.ts";
import { type Scope, unitsIn } from "../../source/scope.ts";
import type { Reporter } from "../../support/reporter.ts";
import { listSome, reportAll } from "../../support/warning.ts";
import { counted } from "../../support/words.ts";
import type { Unit } from "../../syntax/unit.ts";
import { annotatedUnit, plainUnit, type SummaryUnit } from "./result.ts";

interface Options {
  /** List the units with no note too. They are listed anyway when nothing in the target has a note. */
  readonly all: boolean;
  /** List only the notes that are not current. */
  readonly stale: boolean;
  readonly stream: boolean;
}

export interface UnitCounts {
  readonly units: number;
  readonly annotated: number;
}

/** The summary of one file, or of the notes on one directory. */
interface PathSummary extends UnitCounts {
  readonly listed: readonly SummaryUnit[];
}

const FILES_NAMED = 5;

/** Yields each file's summary as soon as it is known, in the order of their paths. */
export async function* summarize(
  target: Scope,
  { all, stale, stream }: Options,
  ports: Ports,
  report: Reporter,
): AsyncGenerator<PathSummary> {
  const question: Question = { roles: ["describes"], stream };
  const listsPlain = !stale && (all || !(await hasOwnNote(query(target, { ...question, byFile: "paths" }, ports))));
  const withoutGrammar: string[] = [];
  using progress = report.progress("Summarising");
  for await (const part of query(target, { ...question, byFile: "outlines", lineBlame: listsPlain }, ports)) {
    reportAll(report, part.warnings);
    const file = part.scope?.kind === "directory" ? undefined : part.scope;
    if ((part.isListed || file) && !file?.file.language && part.notes.length === 0) withoutGrammar.push(part.path);
    progress.advance();
    yield summarizePart(part, file ? unitsIn(file) : [], { listsPlain, stale });
  }
  if (withoutGrammar.length > 0) {
    const named = listSome(withoutGrammar, FILES_NAMED);
    report.warn(`skipped ${counted(withoutGrammar.length, "file")} with no grammar: ${named}`);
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
