import { availableParallelism } from "node:os";
import { languageOf } from "../../languages/index.ts";
import { blame, commitsBehind } from "../../lineage/lines/blame.ts";
import { bearingOf } from "../../pipeline/filter/relation.ts";
import { knowledgeOf, type Standing, standingsOf } from "../../pipeline/knowledge.ts";
import type { Query } from "../../pipeline/query.ts";
import { type FileScope, type Scope, unitsIn, wholeFile } from "../../pipeline/scope/resolve.ts";
import { loadSourceFile, problemWith } from "../../source/source-file.ts";
import { compareText, unique } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { counted } from "../../support/words.ts";
import type { Unit } from "../../syntax/unit.ts";
import { annotatedUnit, plainUnit, type SummaryUnit } from "./result.ts";

export interface Selection {
  /** List the units with no note too. They are listed anyway when nothing in scope has one. */
  readonly all: boolean;
  /** List only notes that are not current. */
  readonly stale: boolean;
}

/** The summary of one file, or of the notes on one directory. */
export interface Part {
  readonly listed: readonly SummaryUnit[];
  readonly units: number;
  readonly annotated: number;
}

const FILES_NAMED = 5;

/** Yields each file's part as soon as it is known, in the order of their paths. */
export async function* survey(query: Query, scope: Scope, { all, stale }: Selection): AsyncGenerator<Part> {
  const standings = standingsOf((await knowledgeOf(query, scope)).regions);
  const hasNotes = standings.some(({ place }) => place.match !== "gone" && bearingOf(place, scope) === "direct");
  const selection = { stale, all: !stale && (all || !hasNotes) };
  const byFile = Map.groupBy(standings, ({ place }) => place.file);
  const files = scope.kind === "directory" ? await query.snapshot.filesUnder(scope.path) : [scope.path];
  const paths = unique([...byFile.keys(), ...files]).sort(compareText);
  const present = new Set(files);
  const withoutGrammar: string[] = [];

  const scopeOf = async (path: string): Promise<FileScope | undefined> => {
    if (!present.has(path)) return undefined;
    if (scope.kind !== "directory") return scope;
    // Only a file with no extension can owe its language to its first line.
    if (!languageOf(path) && /\.[^/]+$/.test(path)) return undefined;
    const file = await loadSourceFile(query.workspace, query.snapshot, path);
    const problem = file?.language && problemWith(file);
    if (problem) query.workspace.report.warn(problem);
    return file && wholeFile(file);
  };

  using progress = query.workspace.report.progress("Summarising", paths.length);
  // Each file waits on one blame, so a few more than the cores keeps them all busy.
  yield* mapConcurrently(paths, Math.min(availableParallelism() + 2, 16), async (path) => {
    const fileScope = await scopeOf(path);
    if (present.has(path) && !fileScope?.file.language && !byFile.has(path)) withoutGrammar.push(path);
    const part = await partOf(query, fileScope, byFile.get(path) ?? [], selection);
    progress.advance();
    return part;
  });
  if (withoutGrammar.length > 0) {
    const named = withoutGrammar.sort(compareText).slice(0, FILES_NAMED).join(", ");
    const more = withoutGrammar.length > FILES_NAMED ? ", …" : "";
    query.workspace.report.warn(`skipped ${counted(withoutGrammar.length, "file")} with no grammar: ${named}${more}`);
  }
}

async function partOf(
  query: Query,
  scope: FileScope | undefined,
  standings: readonly Standing[],
  { all, stale }: Selection,
): Promise<Part> {
  const keyOf = (unit: Unit): string => `${unit.lines.start} ${unit.name}`;
  const noted = new Set(standings.flatMap(({ place }) => (place.unit ? keyOf(place.unit) : [])));
  const units = scope ? unitsIn(scope) : [];
  const plain = units.filter((unit) => !noted.has(keyOf(unit)));

  const isListed = ({ leading, place }: Standing): boolean =>
    stale ? leading.status !== "current" : place.match !== "gone";
  const listed = standings.filter(isListed).map(annotatedUnit);
  if (all && scope && plain.length > 0) {
    const lines = await blame(
      query,
      scope.file,
      plain.map((unit) => unit.lines),
    );
    for (const unit of plain) listed.push(plainUnit(scope.path, unit, commitsBehind(lines, [unit.lines])[0]?.commit));
  }
  listed.sort((a, b) => (a.lines?.start ?? 0) - (b.lines?.start ?? 0) || (b.lines?.end ?? 0) - (a.lines?.end ?? 0));
  return { listed, units: units.length, annotated: units.length - plain.length };
}
