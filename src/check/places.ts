/** Goes between the hunks of a diff and the places that findings name. */

import type { FileDiff } from "../lineage/files/diff.ts";
import { anchorOf, unitAtLine } from "../syntax/anchors.ts";
import type { LineRange } from "../syntax/unit.ts";
import { tokenize } from "./delta.ts";
import type { Diff } from "./diff.ts";
import { type Hunk, isEmpty } from "./hunks.ts";
import type { Position } from "./rules/finding.ts";

export interface ChangedLine {
  readonly file: string;
  readonly line: number;
}

/** Where a hunk is on the new side, and the unit that it changes. For removed lines that is the unit that had them. */
export function locateHunk({ path, before, after }: FileDiff, hunk: Hunk): Position {
  const [source, lines] = isEmpty(hunk.after) ? [before, hunk.before] : [after, hunk.after];
  const units = source?.units ?? [];
  const unit = unitAtLine(units, lines.start) ?? unitAtLine(units, lines.end);
  const line = Math.max(1, Math.min(hunk.after.start, after?.lineCount ?? 1));
  return { file: path, anchor: unit ? anchorOf(unit, units) : "", line };
}

/** The added or edited line that is nearest to a place on the new side. In a file that has none, the place itself. */
export function findChangedLine(diff: Diff, place: Position): ChangedLine {
  const file = diff.fileAt("after", place.file);
  const wanted: LineRange = diff.unitAt("after", place)?.after?.unit.lines ?? { start: place.line, end: place.line };
  const lines = file ? diff.linesOf(file).after : [];
  const candidates = (file ? diff.hunksOf(file) : [])
    .filter(({ after }) => !isEmpty(after))
    .map(({ after }) => {
      const line = Math.max(after.start, Math.min(wanted.start, after.end));
      const hasCode = lines.slice(line - 1, after.end).some((text) => tokenize(text).length > 0);
      return { line, distance: Math.max(0, wanted.start - line, line - wanted.end) + (hasCode ? 0 : 0.5) };
    });
  return { file: place.file, line: candidates.sort((a, b) => a.distance - b.distance)[0]?.line ?? place.line };
}
