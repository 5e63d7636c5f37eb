/**
 * What a diff puts at risk.
 *
 * - A **range** is the two snapshots that are compared, and the commits between them.
 * - A **diff** is what changed in a range, unit by unit. Layout and comments are no change.
 * - An **assessment** is all that is known about one change: its notes, callers, tests, and earlier fixes and reverts.
 * - Its **impact** is the callers and tests. A caller is **stranded** if it relies on a name or signature that is gone.
 * - A **rule**, one in each file of `rules/`, turns an assessment into **findings**.
 * - A **gate** is a kind of finding that `--fail-on` can fail on.
 */

import { openComments } from "../comments/index.ts";
import { commitTime } from "../lineage/commits/ancestry.ts";
import { openLineage } from "../lineage/index.ts";
import { UNIT_CHANGES } from "../lineage/units/diff.ts";
import type { Ports } from "../pipeline/index.ts";
import { openCode } from "../source/index.ts";
import { compareText, uniqueBy } from "../support/collections.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Assessment, assess, type Limits } from "./assess.ts";
import type { Diff } from "./diff.ts";
import { DiffNotes } from "./notes.ts";
import { findStrandedCallers } from "./rules/callers.ts";
import { findConstraints } from "./rules/constraints.ts";
import { findUntouchedDependents } from "./rules/dependents.ts";
import { FINDING_KINDS, type RaisedFinding } from "./rules/finding.ts";
import { findRepeatedMistakes } from "./rules/prior.ts";

interface JudgedChange extends Assessment {
  readonly findings: readonly RaisedFinding[];
}

/** Assesses each change of a diff and applies the rules, the most dangerous first. `after` reads the new side. */
export async function judgeDiff(
  workspace: Workspace,
  diff: Diff,
  after: Ports,
  limits: Limits,
): Promise<JudgedChange[]> {
  const old = diff.range.before;
  const before = {
    notes: after.notes,
    code: openCode(workspace, old),
    comments: openComments(workspace, old),
    lineage: openLineage(workspace, old),
    now: await commitTime(workspace.repo, old.commit),
  };
  const notes = new DiffNotes(diff, { before, after }, workspace.report);
  const judged = (await assess(workspace, diff, notes, limits)).map((assessment) => ({
    ...assessment,
    findings: [
      ...findStrandedCallers(assessment),
      ...findUntouchedDependents(assessment, diff),
      ...findConstraints(assessment, notes),
      ...findRepeatedMistakes(assessment),
    ],
  }));
  return judged.sort(mostDangerousFirst);
}

/** The findings of all changes, each once, the most dangerous first. */
export function collectFindings(changes: readonly JudgedChange[]): RaisedFinding[] {
  const findings = changes.flatMap((change) => change.findings);
  return uniqueBy(findings, ({ id }) => id).sort((a, b) => rankOf(a) - rankOf(b));
}

function rankOf(finding: RaisedFinding | undefined): number {
  return finding ? FINDING_KINDS.indexOf(finding.kind) : FINDING_KINDS.length;
}

function mostDangerousFirst(a: JudgedChange, b: JudgedChange): number {
  return (
    rankOf(a.findings[0]) - rankOf(b.findings[0]) ||
    UNIT_CHANGES.indexOf(a.subject.change) - UNIT_CHANGES.indexOf(b.subject.change) ||
    compareText(a.subject.file, b.subject.file) ||
    a.subject.line - b.subject.line
  );
}
