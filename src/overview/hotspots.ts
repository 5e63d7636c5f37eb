import type { Commit } from "../git/commits.ts";
import type { Graph } from "../graph/graph.ts";
import { isTest } from "../languages/patterns.ts";
import { classifyMessage } from "../lineage/commits/kind.ts";
import type { Lineage } from "../lineage/index.ts";
import type { UnitName } from "../lineage/units/identity.ts";
import type { CodeReader } from "../source/index.ts";
import type { SourceFile } from "../source/source-file.ts";
import { uniqueBy } from "../support/collections.ts";
import { memoize } from "../support/lazy.ts";
import type { Unit } from "../syntax/unit.ts";
import { type Activity, countChanges } from "./activity.ts";
import { findUsers } from "./entry-points.ts";

/** `fixes` counts the fixes that wrote its present lines, and is known only for the files that were blamed. */
export interface Hotspot extends UnitName {
  readonly fixes: number;
  readonly callers: number;
}

/** A fix or revert, and the present lines that it wrote in one unit, or outside all units. */
export interface SurvivingFix {
  readonly commit: Commit;
  readonly file: SourceFile;
  readonly unit: Unit | undefined;
  readonly lines: readonly number[];
}

/** Each costs a blame. */
const FILES_BLAMED = 10;
const MOST_FIXED = 4;
const MOST_CALLED = 2;
const MIN_FIXES = 2;
const MIN_CALLERS = 6;
/** A shorter function is an accessor or the like, however many call it. */
const MIN_LINES = 8;

/** Blames the files that fixes changed most often. */
export async function findSurvivingFixes(
  files: readonly string[],
  activity: readonly Activity[],
  { code, lineage }: { readonly code: CodeReader; readonly lineage: Lineage },
): Promise<SurvivingFix[]> {
  const fixCount = countChanges(activity.filter(({ kind }) => kind !== "change"));
  const paths = files.filter(fixCount).sort((a, b) => fixCount(b) - fixCount(a));
  const isFix = memoize((commit: Commit) => classifyMessage(commit) !== "change");

  const perFile = paths.slice(0, FILES_BLAMED).map(async (path) => {
    const file = await code.readSource(path);
    if (!file) return [];
    const blame = await lineage.blame(file, [{ start: 1, end: file.lineCount }]);
    const functions = file.units.filter(isFunction);
    const written = file.text.split("\n").flatMap((text, index) => {
      const [commit, line] = [blame[index], index + 1];
      // Blame often gives a lone bracket to the wrong commit.
      if (!commit || !isFix(commit) || !/\w/.test(text)) return [];
      return [{ commit, line, unit: functions.findLast(({ lines }) => lines.start <= line && line <= lines.end) }];
    });
    const groups = Map.groupBy(written, ({ commit, unit }) => `${commit.id} ${unit?.nameLine}`);
    return [...groups.values()].flatMap((group) =>
      group.slice(0, 1).map(({ commit, unit }) => ({ commit, file, unit, lines: group.map(({ line }) => line) })),
    );
  });
  return (await Promise.all(perFile)).flat();
}

/** The functions with the most fixes, where more callers count for a little more, and then those with the most callers. */
export function rankHotspots(fixes: readonly SurvivingFix[], files: readonly string[], graph: Graph): Hotspot[] {
  const byUnit = Map.groupBy(fixes, ({ file, unit }) => `${file.path} ${unit?.nameLine}`);
  const hotspots = files
    .flatMap((file) => graph.fileUnits(file))
    .filter((unit) => isFunction(unit) && !isTest(unit))
    .map((unit) => ({
      file: unit.file,
      anchor: unit.anchor,
      fixes: byUnit.get(`${unit.file} ${unit.nameLine}`)?.length ?? 0,
      callers: findUsers(graph, unit).length,
      lines: unit.lines.end - unit.lines.start + 1,
    }));
  const weigh = ({ fixes: count, callers }: Hotspot): number => count * Math.log2(4 + callers);
  const mostFixed = hotspots.filter((each) => each.fixes >= MIN_FIXES).sort((a, b) => weigh(b) - weigh(a));
  const mostCalled = hotspots
    .filter(({ callers, lines }) => callers >= MIN_CALLERS && lines >= MIN_LINES)
    .sort((a, b) => b.callers - a.callers);
  // A getter and its setter, or two overloads, are one function to the reader.
  const nameOf = ({ file, anchor }: Hotspot): string => `${file} ${anchor.replace(/@\d+$/, "")}`;
  return uniqueBy([...mostFixed.slice(0, MOST_FIXED), ...mostCalled.slice(0, MOST_CALLED)], nameOf).map(
    ({ lines: _, ...hotspot }) => hotspot,
  );
}

function isFunction({ type }: Pick<Unit, "type">): boolean {
  return type === "function" || type === "method";
}
