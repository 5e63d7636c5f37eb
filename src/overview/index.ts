/**
 * What a newcomer should know about a file or directory, for `why`. Each list is ranked and short.
 *
 * - The **activity** is the target's recent commits. People, reverts and the files to blame all come from it.
 * - An **entry point** is a unit through which other code uses the target.
 * - A **client** is a file or folder outside that uses it.
 * - A **hotspot** is a function whose present lines were written by several fixes, or that has many callers.
 *
 * Tests, examples, and generated and vendored code, are left out, unless the target has nothing else.
 */

import type { CommentSource } from "../comments/index.ts";
import type { Graph } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { languageOf, mayBeSource } from "../languages/index.ts";
import { EXAMPLE_FILE, TEST_FILE } from "../languages/patterns.ts";
import type { Companion } from "../lineage/files/companions.ts";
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
import { type About, findAbout } from "./about.ts";
import { type BusyPath, type Person, rankChildren, rankPeople, readActivity } from "./activity.ts";
import { findCoChanges } from "./co-changes.ts";
import { type DocumentMention, findDocuments } from "./documents.ts";
import { type Client, type EntryPoint, rankClients, rankEntryPoints } from "./entry-points.ts";
import { findSurvivingFixes, type Hotspot, rankHotspots, type SurvivingFix } from "./hotspots.ts";
import { findOwners } from "./owners.ts";
import { explainFiles, type FileExplanation } from "./reasons.ts";

interface UnitRankings {
  readonly hotspots: readonly Hotspot[];
  readonly entryPoints: readonly EntryPoint[];
  readonly clients: readonly Client[];
}

export interface Overview extends FileExplanation, UnitRankings {
  readonly about: About | undefined;
  readonly tests: readonly string[];
  readonly busiest: readonly BusyPath[];
  readonly people: readonly Person[];
  readonly owners: readonly string[];
  readonly companions: readonly Companion[];
  readonly documents: readonly DocumentMention[];
}

interface OverviewPorts {
  readonly code: CodeReader;
  readonly comments: CommentSource;
  readonly lineage: Lineage;
}

const LISTED = { busiest: 6, entryPoints: 5, clients: 4, tests: 3, people: 4, companions: 3, documents: 3 };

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
  const [fixes, units, about, owners, coChanges] = await Promise.all([
    finding,
    rankUnits(workspace, snapshot, scope, files, finding),
    findAbout(scope, all, ports),
    findOwners(snapshot, all),
    findCoChanges(workspace, snapshot, files, activity),
  ]);
  const tests = coChanges.tests.slice(0, LISTED.tests);
  const companions = coChanges.companions.filter(({ file }) => !isWithin(file, scope.path) && !tests.includes(file));
  const names = [...units.entryPoints, ...units.hotspots].map(({ anchor }) => bareName(anchor));
  const [explanation, documents] = await Promise.all([
    explainFiles({ files, activity, fixes, limit }, workspace, ports.lineage),
    findDocuments(workspace, snapshot, scope, unique(names), LISTED.documents),
  ]);
  return {
    ...explanation,
    ...units,
    about,
    tests,
    busiest: isFile ? [] : rankChildren(scope.path, files, activity).slice(0, LISTED.busiest),
    people: rankPeople(activity).slice(0, LISTED.people),
    owners,
    companions: companions.slice(0, LISTED.companions),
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
  const product = narrow(own, (path) => !TEST_FILE.test(path));
  return narrow(product, (path) => !EXAMPLE_FILE.test(path));
}

async function rankUnits(
  workspace: Workspace,
  snapshot: Snapshot,
  { path }: Scope,
  files: readonly string[],
  fixes: Promise<SurvivingFix[]>,
): Promise<UnitRankings> {
  if (!files.some(mayBeSource)) return { entryPoints: [], hotspots: [], clients: [] };
  const rank = async (graph: Graph): Promise<UnitRankings> => ({
    entryPoints: rankEntryPoints(path, files, graph).slice(0, LISTED.entryPoints),
    clients: rankClients(path, files, graph).slice(0, LISTED.clients),
    hotspots: rankHotspots(await fixes, files, graph),
  });
  // These are rankings, and promise no complete list of callers. So a file that the graph skipped is worth no warning.
  const report = new Warnings((label, total) => workspace.report.progress(label, total));
  return withGraph({ ...workspace, report }, rank, snapshot);
}
