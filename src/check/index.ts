/**
 * What a diff puts at risk.
 *
 * - A **range** is the two snapshots that are compared, and the commits between them.
 * - A **diff** is what changed in a range, unit by unit. Layout and comments are no change.
 * - An **assessment** is all that is known about one change: its notes, callers and tests.
 * - Its **impact** is the callers and tests. A use is **stranded** if it no longer fits, as `uses/` judges it.
 * - A **hunk** is a run of changed lines. A **prior** is an earlier fix or revert of such lines.
 * - A **rule**, one in each file of `rules/`, raises **findings**: what a careful reviewer would stop for.
 * - A **gate** is a kind of finding that `--fail-on` can fail on.
 */

import { openComments } from "../comments/index.ts";
import { commitTime } from "../lineage/commits/ancestry.ts";
import { type Companion, findCompanions } from "../lineage/files/companions.ts";
import { openLineage } from "../lineage/index.ts";
import { UNIT_CHANGES } from "../lineage/units/diff.ts";
import type { Ports } from "../pipeline/index.ts";
import { openCode } from "../source/index.ts";
import { compareText, isDefined, unique, uniqueBy } from "../support/collections.ts";
import { timed } from "../support/log.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Assessment, assess, type Limits } from "./assess.ts";
import type { Diff } from "./diff.ts";
import { DiffNotes } from "./notes.ts";
import { type ChangedLine, findChangedLine } from "./places.ts";
import { findPriors, type Prior } from "./prior/index.ts";
import { findStrandedCallers } from "./rules/callers.ts";
import { findConstraints } from "./rules/constraints.ts";
import { findUntouchedDependents } from "./rules/dependents.ts";
import { FINDING_KINDS, type RaisedFinding } from "./rules/finding.ts";
import { findOneSidedLinks } from "./rules/links.ts";
import { findNewlyUsedConstraints } from "./rules/newly-used.ts";
import { findUndoneCommits } from "./rules/prior.ts";

/** Each list has the most dangerous first. */
export interface Judgement {
  readonly changes: readonly Assessment[];
  readonly findings: readonly (RaisedFinding & { readonly changed: ChangedLine })[];
  readonly priors: readonly Prior[];
  readonly companions: readonly Companion[];
}

/** Assesses each change of a diff and applies the rules. `after` reads the new side. */
export async function judgeDiff(workspace: Workspace, diff: Diff, after: Ports, limits: Limits): Promise<Judgement> {
  const old = diff.range.before;
  const before = {
    ...after,
    code: openCode(workspace, old),
    comments: openComments(workspace, old),
    lineage: openLineage(workspace, old),
    now: await commitTime(workspace.repo, old.commit),
  };
  const notes = new DiffNotes(diff, { before, after }, workspace.report);
  const [assessments, priors, links, companions] = await Promise.all([
    assess(workspace, diff, notes, limits),
    timed("prior", () => findPriors(workspace, diff, limits.max_traced)),
    timed("links", () => findOneSidedLinks(diff, { before, after })),
    limits.findingsOnly ? [] : timed("companions", () => findMissingCompanions(workspace, diff)),
  ]);
  const newlyUsed = (await after.notes.isEmpty()) ? [] : await findNewlyUsedConstraints(workspace, diff, notes);

  const judged = assessments.map((assessment): JudgedChange => {
    if (diff.excluded.has(assessment.subject.file)) return { ...assessment, findings: [] };
    const findings = [
      ...findStrandedCallers(assessment),
      ...findUntouchedDependents(assessment, diff),
      ...findConstraints(assessment, notes),
    ];
    return { ...assessment, findings };
  });
  const changes = judged.sort(mostDangerousFirst);
  const findings = [
    ...changes.flatMap(({ subject, findings }) =>
      findings.map((finding) => ({ ...finding, changed: findChangedLine(diff, { ...subject, line: finding.line }) })),
    ),
    ...[...newlyUsed, ...links, ...findUndoneCommits(priors)].map((finding) => ({
      ...finding,
      changed: findChangedLine(diff, { ...finding, anchor: "" }),
    })),
  ];
  return {
    changes,
    findings: uniqueBy(findings, ({ id }) => id).sort((a, b) => rankOf(a) - rankOf(b)),
    priors,
    companions,
  };
}

async function findMissingCompanions(workspace: Workspace, diff: Diff): Promise<Companion[]> {
  const base = diff.range.before.commit;
  const paths = unique(diff.files.flatMap(({ path, before }) => [path, before?.path].filter(isDefined)));
  const isCause = (path: string): boolean => {
    const file = diff.fileAt("before", path);
    return file !== undefined && diff.changesCodeOf(file);
  };
  return (base ? await findCompanions(workspace, base, paths, isCause) : []).map((companion) => ({
    ...companion,
    because: diff.fileAt("before", companion.because)?.path ?? companion.because,
  }));
}

interface JudgedChange extends Assessment {
  readonly findings: readonly RaisedFinding[];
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
