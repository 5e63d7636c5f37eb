import type { FileDiff } from "../lineage/files/diff.ts";
import { isDisplaced, type UnitChange, type UnitDiff, unitNameAt } from "../lineage/units/diff.ts";
import type { UnitName } from "../lineage/units/identity.ts";
import type { ScoredNote } from "../pipeline/score/index.ts";
import { timed } from "../support/log.ts";
import type { UnitType } from "../syntax/unit.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Diff } from "./diff.ts";
import { findImpacts, type Impact, NO_IMPACT } from "./impact.ts";
import { type ChangeNotes, type DiffNotes, NO_NOTES } from "./notes.ts";

/** A changed unit, or with an empty anchor the code of a file outside its units. */
export interface ChangedCode extends UnitName {
  readonly type: UnitType | null;
  /** On the new side. For a removed unit, the line where it was. */
  readonly line: number;
  readonly change: UnitChange;
  /** Where it was, if that differs. */
  readonly previous?: UnitName | undefined;
  readonly signature?: { readonly before: string; readonly after: string } | undefined;
  readonly exported: boolean;
}

export interface Assessment extends ChangeNotes, Impact {
  readonly subject: ChangedCode;
}

/** 0 means no limit. */
export interface Limits {
  readonly max_traced: number;
  readonly max_results: number;
  /** Leaves out the context that raises no finding: the uses that still fit, the tests and the companions. */
  readonly findingsOnly?: boolean;
}

export async function assess(
  workspace: Workspace,
  diff: Diff,
  notes: DiffNotes,
  limits: Limits,
): Promise<Assessment[]> {
  const units = diff.units.filter((unit) => unit.change ?? isDisplaced(unit));
  const [impacts, changeNotes] = await Promise.all([
    timed("callers", () => findImpacts(workspace, diff, units, limits.max_results, !limits.findingsOnly)),
    timed("notes", () => Promise.all(units.map((unit) => (unit.change ? notes.onUnit(unit) : NO_NOTES)))),
  ]);
  const ofUnits = units.flatMap((unit, index): Assessment[] => {
    const impact = impacts.get(unit) ?? NO_IMPACT;
    // A unit that only went along with its file or owner matters when a caller did not follow.
    if (!unit.change && impact.stranded.length === 0) return [];
    return [{ subject: describeSubject(diff, unit), ...impact, ...(changeNotes[index] ?? NO_NOTES) }];
  });
  const ofFiles = await Promise.all(
    diff.files.map(async (file) => ({ ...assessFile(diff, file, await notes.onFile(file)), ...impacts.get(file) })),
  );
  return [...ofUnits, ...keepThoseWithNewWarnings(ofUnits, ofFiles)];
}

function describeSubject(diff: Diff, unitDiff: UnitDiff): ChangedCode {
  const { before, after, latest, change = "renamed", signatureChanged, unexported } = unitDiff;
  const { unit } = latest;
  return {
    ...unitNameAt(latest),
    ...(!after && { file: latest.diff.path }),
    type: unit.type,
    line: after ? unit.nameLine : diff.lineAfter(latest.file.path, unit.nameLine),
    change,
    previous: before && after && isDisplaced(unitDiff) ? unitNameAt(before) : undefined,
    signature:
      before && (signatureChanged || unexported) ? { before: before.unit.signature, after: unit.signature } : undefined,
    exported: unit.exported || before?.unit.exported === true,
  };
}

function assessFile(diff: Diff, file: FileDiff, changeNotes: ChangeNotes): Assessment {
  const change = !file.after ? "removed" : file.before ? "modified" : "added";
  const line = diff.firstChangeIn(file);
  const subject: ChangedCode = { file: file.path, anchor: "", type: null, line, change, exported: false };
  return { subject, ...changeNotes, ...NO_IMPACT };
}

/** A change outside every unit is worth listing only for a broken use, or a warning that no other has brought up. */
function keepThoseWithNewWarnings(listed: readonly Assessment[], candidates: readonly Assessment[]): Assessment[] {
  const warningsOf = ({ active, dependents }: ChangeNotes): string[] => [
    ...active.flatMap(({ notes }) => notes.filter(warns).map(({ region }) => region.id)),
    ...dependents.flatMap(({ newest, earlier }) =>
      [newest, ...earlier].map(({ by, claim }) => by.region.id + claim.id),
    ),
  ];
  const reported = new Set(listed.flatMap(warningsOf));
  return candidates.filter((candidate) => {
    const unreported = warningsOf(candidate).filter((warning) => !reported.has(warning));
    for (const warning of unreported) reported.add(warning);
    return unreported.length > 0 || candidate.stranded.length > 0;
  });
}

function warns({ reading, region }: ScoredNote): boolean {
  return reading.constraints.length > 0 || Boolean(reading.riskNotes) || Boolean(region.rejected?.length);
}
