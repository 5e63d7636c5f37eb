import type { Diff } from "../../pipeline/diff/diff.ts";
import type { FileDiff } from "../../pipeline/diff/files.ts";
import { type Bearings, type DiffNotes, NO_BEARINGS } from "../../pipeline/diff/notes.ts";
import { type Prior, priorOf } from "../../pipeline/diff/prior.ts";
import { isTest, type Reach, reachOf } from "../../pipeline/diff/reach.ts";
import { isDisplaced, placeOfSide, type UnitDiff } from "../../pipeline/diff/units.ts";
import { keyOfPlace, type Place } from "../../pipeline/locate.ts";
import { takeFirst } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { UnitResult } from "./result.ts";

/** All that is known about one change. */
export interface Assessment extends Bearings, Reach {
  readonly subject: Pick<
    UnitResult,
    "file" | "anchor" | "type" | "line" | "change" | "previous" | "signature" | "exported"
  >;
  readonly prior: readonly Prior[];
}

const NO_REACH: Reach = { callers: [], stranded: [], possible: [], tests: [] };
const TRACES_AT_ONCE = 4;

/** Runs the stages over every changed unit, and over the changes that lie outside units. */
export async function assess(
  workspace: Workspace,
  diff: Diff,
  notes: DiffNotes,
  caps: { readonly max_traced: number; readonly max_results: number },
): Promise<Assessment[]> {
  const units = diff.units.filter((unit) => unit.change ?? isDisplaced(unit));
  const [reaches, bearings, priors] = await Promise.all([
    timed("callers", () => reachOf(workspace, diff, units, caps.max_results)),
    timed("notes", () => Promise.all(units.map((unit) => (unit.change ? notes.onUnit(unit) : NO_BEARINGS)))),
    timed("prior", () => priorsOf(workspace, diff, units, caps.max_traced)),
  ]);
  const ofUnits = units.flatMap((unit, index): Assessment[] => {
    const reach = reaches[index] ?? NO_REACH;
    // A unit that only went along with its file or owner matters when a caller did not follow.
    if (!unit.change && reach.stranded.length === 0) return [];
    const prior = priors.get(unit) ?? [];
    return [{ subject: subjectOf(diff, unit), ...reach, ...(bearings[index] ?? NO_BEARINGS), prior }];
  });
  const told = Map.groupBy(ofUnits, ({ subject }) => subject.file);
  const ofFiles = diff.files.map((file) => assessFile(diff, notes, file, told.get(file.path) ?? []));
  return [...ofUnits, ...(await Promise.all(ofFiles)).flat()];
}

function subjectOf(diff: Diff, unitDiff: UnitDiff): Assessment["subject"] {
  const { before, after, latest, change = "renamed", resigned, hidden } = unitDiff;
  const { unit } = latest;
  return {
    ...placeOfSide(latest),
    ...(!after && { file: latest.diff.path }),
    type: unit.type,
    line: after ? unit.nameLine : diff.lineAfter(latest.file.path, unit.nameLine),
    change,
    previous: before && after && isDisplaced(unitDiff) ? placeOfSide(before) : undefined,
    signature: before && (resigned || hidden) ? { before: before.unit.signature, after: unit.signature } : undefined,
    exported: unit.exported || before?.unit.exported === true,
  };
}

/** Leaves out the notes that one of the file's units has brought up already. */
async function assessFile(
  diff: Diff,
  notes: DiffNotes,
  file: FileDiff,
  told: readonly Bearings[],
): Promise<Assessment[]> {
  const all = await notes.onFile(file);
  const keysOf = (places: readonly Place[]): Set<string> => new Set(places.map(keyOfPlace));
  const described = keysOf(told.flatMap(({ standings }) => standings.map(({ place }) => place)));
  const dependedOn = keysOf(told.flatMap(({ dependents }) => dependents.map(({ newest }) => newest.on)));
  const standings = all.standings.filter(({ place }) => !described.has(keyOfPlace(place)));
  const dependents = all.dependents.filter(({ newest }) => !dependedOn.has(keyOfPlace(newest.on)));
  const warns = standings.some((standing) =>
    standing.notes.some(
      ({ reading, region }) => reading.constraints.length || reading.riskNotes || region.rejected?.length,
    ),
  );
  if (!warns && dependents.length === 0) return [];
  const change = !file.after ? "removed" : file.before ? "modified" : "added";
  const subject = {
    file: file.path,
    anchor: "",
    type: null,
    line: diff.firstChangeIn(file),
    change,
    exported: false,
  } as const;
  return [{ subject, standings, dependents, ...NO_REACH, prior: [] }];
}

async function priorsOf(
  workspace: Workspace,
  { range }: Diff,
  units: readonly UnitDiff[],
  maxTraced: number,
): Promise<Map<UnitDiff, Prior[]>> {
  const base = range.before.commit;
  if (!base) return new Map();
  const isOfTest = ({ latest }: UnitDiff): number => Number(isTest(placeOfSide(latest)));
  const old = units.filter(({ before, change }) => before && change).sort((a, b) => isOfTest(a) - isOfTest(b));
  const traced = takeFirst(old, maxTraced);
  if (traced.length < old.length) {
    const rest = counted(old.length - traced.length, "more unit");
    workspace.report.warn(`earlier reverts and fixes were not looked up for ${rest}; --max-traced 0 looks up all`);
  }
  using progress = workspace.report.progress("Following the history", traced.length);
  const found = mapConcurrently(traced, TRACES_AT_ONCE, async (unit) => {
    const prior = await priorOf(workspace, base, unit);
    progress.advance();
    return [unit, prior] as const;
  });
  return new Map(await Array.fromAsync(found));
}
