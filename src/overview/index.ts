/**
 * What a newcomer should know about a file or directory, for `why`. Each list is ranked and short.
 *
 * - The **activity** is the target's recent commits. People, reverts and the files to blame all come from it.
 * - An **entry point** is a unit through which other code uses the target.
 * - A **hotspot** is a function whose present lines were written by several fixes, or that has many callers.
 *
 * Tests, and generated and vendored code, are left out, unless the target has nothing else.
 */

import { unlessUnreadable } from "../git/unreadable.ts";
import type { Graph } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { languageOf, mayBeSource } from "../languages/index.ts";
import { TEST_FILE } from "../languages/patterns.ts";
import { type Companion, findCompanions } from "../lineage/files/companions.ts";
import { PathHistory } from "../lineage/files/paths.ts";
import type { Lineage } from "../lineage/index.ts";
import { findExcluded } from "../source/excluded.ts";
import type { CodeReader } from "../source/index.ts";
import type { Scope } from "../source/scope.ts";
import { unique } from "../support/collections.ts";
import { isWithin } from "../support/paths.ts";
import { Warnings } from "../support/reporter.ts";
import { bareName } from "../syntax/anchors.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import {
  type Activity,
  type BusyPath,
  countChanges,
  type Person,
  rankChildren,
  rankPeople,
  readActivity,
} from "./activity.ts";
import { type DocumentMention, findDocuments } from "./documents.ts";
import { type EntryPoint, rankEntryPoints } from "./entry-points.ts";
import { findSurvivingFixes, type Hotspot, rankHotspots, type SurvivingFix } from "./hotspots.ts";
import { findOwners } from "./owners.ts";
import { explainFiles, type FileExplanation } from "./reasons.ts";

export interface Overview extends FileExplanation {
  readonly hotspots: readonly Hotspot[];
  readonly entryPoints: readonly EntryPoint[];
  readonly busiest: readonly BusyPath[];
  readonly people: readonly Person[];
  readonly owners: readonly string[];
  readonly companions: readonly Companion[];
  readonly documents: readonly DocumentMention[];
}

interface OverviewPorts {
  readonly code: CodeReader;
  readonly lineage: Lineage;
}

const LISTED = { busiest: 6, entryPoints: 5, people: 4, companions: 3, documents: 3 };
/** Companions are looked for from this many of a directory's files, those that change most. */
const FILES_WITH_COMPANIONS = 10;

/** `limit` is the number of reasons, or 0 for all. */
export async function buildOverview(
  workspace: Workspace,
  scope: Scope,
  limit: number,
  ports: OverviewPorts,
): Promise<Overview> {
  const { snapshot } = ports.code;
  const tip = snapshot.commit;
  const isFile = scope.kind !== "directory";
  const committed = isFile ? await new PathHistory(workspace, snapshot).committedPath(scope.path) : scope.path;
  const [all, logged] = await Promise.all([
    isFile ? [scope.path] : snapshot.filesUnder(scope.path),
    tip && committed ? readActivity(workspace, tip, committed, isFile) : [],
  ]);
  const activity = isFile ? logged.map((each) => ({ ...each, files: all })) : logged;
  const files = await selectOwnCode(workspace, snapshot, all);

  const finding = findSurvivingFixes(files, activity, ports);
  const [fixes, { entryPoints, hotspots }, owners, companions] = await Promise.all([
    finding,
    rankUnits(workspace, snapshot, scope, files, finding),
    findOwners(snapshot, all),
    tip ? unlessUnreadable(findCompanions(workspace, tip, mostChanged(files, activity)), []) : [],
  ]);
  const names = [...entryPoints, ...hotspots].map(({ anchor }) => bareName(anchor));
  const [explanation, documents] = await Promise.all([
    explainFiles({ files, activity, fixes, limit }, workspace, ports.lineage),
    findDocuments(workspace, snapshot, scope, unique(names), LISTED.documents),
  ]);
  return {
    ...explanation,
    hotspots,
    entryPoints,
    busiest: isFile ? [] : rankChildren(scope.path, files, activity).slice(0, LISTED.busiest),
    people: rankPeople(activity).slice(0, LISTED.people),
    owners,
    companions: companions.filter(({ file }) => !isWithin(file, scope.path)).slice(0, LISTED.companions),
    documents,
  };
}

async function selectOwnCode(
  workspace: Workspace,
  snapshot: Snapshot,
  all: readonly string[],
): Promise<readonly string[]> {
  const narrow = (files: readonly string[], isKept: (path: string) => boolean): readonly string[] =>
    files.some(isKept) ? files.filter(isKept) : files;
  const sources = narrow(all, (path) => languageOf(path) !== undefined);
  const excluded = await findExcluded(workspace, snapshot, sources);
  const own = narrow(sources, (path) => !excluded.has(path));
  return narrow(own, (path) => !TEST_FILE.test(path));
}

async function rankUnits(
  workspace: Workspace,
  snapshot: Snapshot,
  { path }: Scope,
  files: readonly string[],
  fixes: Promise<SurvivingFix[]>,
): Promise<Pick<Overview, "entryPoints" | "hotspots">> {
  if (!files.some(mayBeSource)) return { entryPoints: [], hotspots: [] };
  const rank = async (graph: Graph): Promise<Pick<Overview, "entryPoints" | "hotspots">> => ({
    entryPoints: rankEntryPoints(path, files, graph).slice(0, LISTED.entryPoints),
    hotspots: rankHotspots(await fixes, files, graph),
  });
  // These are rankings, and promise no complete list of callers. So a file that the graph skipped is worth no warning.
  const report = new Warnings((label, total) => workspace.report.progress(label, total));
  return withGraph({ ...workspace, report }, rank, snapshot);
}

function mostChanged(files: readonly string[], activity: readonly Activity[]): string[] {
  const count = countChanges(activity);
  return files.toSorted((a, b) => count(b) - count(a)).slice(0, FILES_WITH_COMPANIONS);
}
