/** A diff or a target, as the changes whose tests are looked for. */

import { type FileScope, rangesOf, type Scope, unitsIn } from "../../source/scope.ts";
import type { SourceFile } from "../../source/source-file.ts";
import type { LineRange, Unit } from "../../syntax/unit.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { changesOutsideUnits, type Diff } from "../diff.ts";

export interface Change {
  readonly path: string;
  /** The changed units. One that the file no longer has was removed or renamed. */
  readonly units: readonly Pick<Unit, "name" | "nameLine">[];
  /** Whether anything changed outside its units, which all that load the file may notice. */
  readonly isWhole: boolean;
  /** The lines as they were, whose history is looked at. */
  readonly earlier?: { readonly file: SourceFile; readonly lines: readonly LineRange[] } | undefined;
}

export function listDiffChanges(diff: Diff): Change[] {
  const changed = diff.units.filter(({ change }) => change);
  const sides = Map.groupBy(
    changed.flatMap(({ before, after, change }) => [after, change === "renamed" || !after ? before : undefined]),
    (side) => side?.diff,
  );
  return diff.files.flatMap((file): Change[] => {
    const { path, before } = file;
    const isMoved = before !== undefined && before.path !== path;
    if (!isMoved && !diff.changesCodeOf(file)) return [];
    const units = (sides.get(file) ?? []).flatMap((side) => side?.unit ?? []);
    // Lines that are only added have no history, but those around them do.
    const lines = diff
      .hunksOf(file)
      .map(({ before: { start, end } }) => ({ start: Math.max(1, start - 1), end: end + 1 }));
    const earlier = before && { file: before, lines };
    const change = { path, units, isWhole: isMoved || changesOutsideUnits(file), earlier };
    return isMoved ? [change, { path: before.path, units: [], isWhole: true }] : [change];
  });
}

export async function listTargetChanges(scope: Scope, snapshot: Snapshot): Promise<Change[]> {
  if (scope.kind !== "directory") {
    const { path, file } = scope;
    return [{ path, ...findChangedUnits(scope), earlier: { file, lines: rangesOf(scope) } }];
  }
  return (await snapshot.filesUnder(scope.path)).map((path) => ({ path, units: [], isWhole: true }));
}

/** Lines stand for the innermost units that hold them. */
function findChangedUnits(scope: FileScope): Pick<Change, "units" | "isWhole"> {
  const units = unitsIn(scope);
  if (scope.kind !== "lines") return { units, isWhole: scope.kind === "file" };
  const { start, end } = scope.lines;
  const holders = scope.file.text
    .split("\n")
    .slice(start - 1, end)
    .flatMap((text, offset) => (text.trim() ? start + offset : []))
    .map((line) => units.findLast(({ lines }) => lines.start <= line && line <= lines.end));
  const isWhole = holders.length === 0 || holders.includes(undefined);
  return { units: units.filter((unit) => holders.includes(unit)), isWhole };
}
