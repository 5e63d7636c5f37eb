import { basename } from "node:path/posix";
import type { PathChange } from "../../git/tree-diff.ts";
import { findBlob } from "../../git/trees.ts";
import { Unreadable } from "../../git/unreadable.ts";
import { mayBeSource } from "../../languages/index.ts";
import { lazy } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { bareName } from "../../syntax/anchors.ts";
import { significantLines } from "../../syntax/lines.ts";
import type { Unit } from "../../syntax/unit.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { comparePaths } from "../files/renames.ts";
import { extractUnitText } from "./changes.ts";
import { CERTAIN, matchMovedUnits, matchUnits, type Outlined } from "./match.ts";
import type { FileVersion, UnitVersion, Versions } from "./versions.ts";

/** The commit that has the unit, and the one to look in: its parent, or to go forward in time, its child. */
export interface Edge {
  readonly commit: string;
  readonly other: string;
  readonly isForward?: true;
}

interface Match {
  readonly from: FileVersion;
  readonly text: string;
  readonly unit: Unit;
  readonly score: number;
}

/** A file of the other commit that the unit's own commit changes, or lacks. */
interface Source extends FileVersion {
  /** Its blob in the unit's own commit. */
  readonly ours: string | undefined;
}

const READ_AHEAD = 16;
const MAX_SOURCES_READ = 5000;
const MAX_SOURCES_PARSED = 4;
/** The share of a unit's lines that makes a file worth parsing. */
const PROMISING_SHARE = 0.2;

/**
 * The unit in another commit, under whatever name and in whatever file. Undefined if it is not there. The names here
 * read as if the other commit were the older one, but the search is the same in both directions.
 */
export async function findCounterpart(
  workspace: Workspace,
  versions: Versions,
  version: UnitVersion,
  edge: Edge,
): Promise<UnitVersion | undefined> {
  const otherBlob = await findBlob(workspace.repo, edge.other, version.file);
  const inPlace = otherBlob && (await versions.inPlace(version, otherBlob));
  if (inPlace) return inPlace;

  const changes = lazy(() => compareEdge(workspace, edge));
  const text = await versions.readText(version);
  const renamed = otherBlob ? undefined : (await changes()).find(({ after }) => after?.path === version.file)?.before;
  const origin = otherBlob
    ? { file: version.file, blob: otherBlob }
    : renamed && { file: renamed.path, blob: renamed.blob };
  const previous = origin ? await versions.outlinedAgainst(origin, text, version.unit) : { units: [], text: "" };
  const current = await versions.outlinedAgainst(version, previous.text, version.unit);
  const unit = findInOutline(version, current);
  if (!unit) return undefined;
  const { pairs, added } = matchUnits(previous, current);
  const pair = pairs.find(({ after }) => after === unit);
  let best: Match | undefined = origin &&
    pair && { from: origin, text: previous.text, unit: pair.before, score: pair.score };

  if (!best || best.score < CERTAIN) {
    const others = sourcesFor(version, await changes());
    const appeared = { text: current.text, units: pair ? [unit] : added };
    for (const source of await promisingSources(versions, version, others)) {
      const match = await matchFrom(versions, source, appeared, unit);
      if (match && match.score > (best?.score ?? 0)) best = match;
    }
  }
  return best && versions.buildVersion(best.from, best.text, best.unit);
}

/** Finds a version, which may have been read from an excerpt, in the outline of its whole file. */
function findInOutline({ unit }: UnitVersion, { units, text }: Outlined): Unit | undefined {
  const lines = text.split("\n");
  const sameNamed = units.filter((candidate) => bareName(candidate.name) === bareName(unit.name));
  const alike = sameNamed.filter((candidate) => extractUnitText(candidate, lines).code === unit.code);
  const pool = alike.length > 0 ? alike : sameNamed.filter(({ signature }) => signature === unit.signature);
  return pool.find(({ name }) => name === unit.name) ?? pool[0];
}

/** What differs between the two commits, with the other commit's side as `before`. */
async function compareEdge(workspace: Workspace, { commit, other, isForward }: Edge): Promise<PathChange[]> {
  const [older, newer] = isForward ? [commit, other] : [other, commit];
  const changes = await comparePaths(workspace, older, commitSnapshot(workspace.repo, newer));
  return isForward ? changes.map(({ before, after }) => ({ before: after, after: before })) : changes;
}

/** The source files that the commit changed or deleted, those with the most similar path first. */
function sourcesFor({ file }: FileVersion, changes: readonly PathChange[]): Source[] {
  return changes
    .flatMap(({ before, after }) =>
      before?.isFile && after?.path !== file && before.blob !== after?.blob && mayBeSource(before.path)
        ? [{ file: before.path, blob: before.blob, ours: after?.blob, nearness: rateNearness(file, before.path) }]
        : [],
    )
    .sort((a, b) => b.nearness - a.nearness);
}

/** Higher for a path with the same file name, or with more of the same folders. */
export function rateNearness(file: string, path: string): number {
  const segments = new Set(file.split("/"));
  return (basename(path) === basename(file) ? 100 : 0) + path.split("/").filter((part) => segments.has(part)).length;
}

async function promisingSources(versions: Versions, { unit }: UnitVersion, sources: Source[]): Promise<Source[]> {
  const lines = [...significantLines(unit.code)];
  const name = bareName(unit.name);
  const weighed = mapConcurrently(sources.slice(0, MAX_SOURCES_READ), READ_AHEAD, async (source) => {
    const text = await versions.readText(source, "skip if large");
    const share = lines.filter((line) => text.includes(line)).length / (lines.length || 1);
    return { source, weight: share + (text.includes(name) ? PROMISING_SHARE : 0) };
  });
  const promising = (await Array.fromAsync(weighed)).filter(({ weight }) => weight >= PROMISING_SHARE);
  if (promising.length === 0 && sources.length > MAX_SOURCES_READ) {
    throw new Unreadable(`one commit changed more than ${MAX_SOURCES_READ} files`);
  }
  return promising
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_SOURCES_PARSED)
    .map(({ source }) => source);
}

/** A move takes the unit out of its source. A copy does not, and is a new unit. */
async function matchFrom(versions: Versions, from: Source, appeared: Outlined, unit: Unit): Promise<Match | undefined> {
  const ours = from.ours === undefined ? undefined : { file: from.file, blob: from.ours };
  const before = await versions.outlinedAgainst(from, ours ? await versions.readText(ours, "skip if large") : "");
  const move = matchMovedUnits(before, appeared).find(({ after }) => after === unit);
  if (!move) return undefined;
  if (ours) {
    const { pairs } = matchUnits(before, await versions.outlinedAgainst(ours, before.text));
    if (pairs.some((stay) => stay.before === move.before && stay.score >= move.score)) return undefined;
  }
  return { from, text: before.text, unit: move.before, score: move.score };
}
