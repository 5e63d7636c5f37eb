import { basename } from "node:path/posix";
import type { Repository } from "../../git/repository.ts";
import { type ChangedFile, changedFiles } from "../../git/tree-diff.ts";
import { blobAt } from "../../git/trees.ts";
import { languageOf } from "../../languages/index.ts";
import { lazy } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { unitTextOf } from "./changes.ts";
import { CERTAIN, matchMovedUnits, matchUnits, type Outlined } from "./match.ts";
import { shareIn, tellingLines } from "./similarity.ts";
import { type FileVersion, type UnitVersion, Unreadable, type Versions } from "./versions.ts";

/** The commit that has the unit, and the one to look in: its parent, or to go forward in time, its child. */
export interface Edge {
  readonly commit: string;
  readonly other: string;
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
/** The share of lines that two files must have in common to be one file, as for git's renames. */
const SAME_FILE_SHARE = 0.5;
/** The share of a unit's lines that makes a file worth parsing. */
const PROMISING_SHARE = 0.2;

/**
 * The unit in another commit, under whatever name and in whatever file. Undefined if it is not there. The names here
 * read as if the other commit were the older one, but the search is the same in both directions.
 */
export async function counterpartOf(
  repo: Repository,
  versions: Versions,
  version: UnitVersion,
  { commit, other }: Edge,
): Promise<UnitVersion | undefined> {
  const otherBlob = await blobAt(repo, other, version.file);
  const inPlace = otherBlob && (await versions.inPlace(version, otherBlob));
  if (inPlace) return inPlace;

  const sources = lazy(async () => sourcesFor(version, await changedFiles(repo, other, commit)));
  const text = await versions.textOf(version);
  const origin = otherBlob
    ? { file: version.file, blob: otherBlob }
    : await originOf(versions, version, text, await sources());
  const previous = origin ? await versions.outlinedAgainst(origin, text, version.unit) : { units: [], text: "" };
  const current = await versions.outlinedAgainst(version, previous.text, version.unit);
  const unit = locate(version, current);
  if (!unit) return undefined;
  const { pairs, added } = matchUnits(previous, current);
  const pair = pairs.find(({ after }) => after === unit);
  let best: Match | undefined = origin &&
    pair && { from: origin, text: previous.text, unit: pair.before, score: pair.score };

  if (!best || best.score < CERTAIN) {
    const others = (await sources()).filter(({ file }) => file !== origin?.file);
    const appeared = { text: current.text, units: pair ? [unit] : added };
    for (const source of await promisingSources(versions, version, others)) {
      const match = await matchFrom(versions, source, appeared, unit);
      if (match && match.score > (best?.score ?? 0)) best = match;
    }
  }
  return best && versions.versionOf(best.from, best.text, best.unit);
}

/** The unit of the whole file that a version, perhaps read from an excerpt, stands for. */
function locate({ unit }: UnitVersion, { units, text }: Outlined): Unit | undefined {
  const lines = text.split("\n");
  const namesakes = units.filter((candidate) => bareName(candidate.name) === bareName(unit.name));
  const alike = namesakes.filter((candidate) => unitTextOf(candidate, lines).code === unit.code);
  const pool = alike.length > 0 ? alike : namesakes.filter(({ signature }) => signature === unit.signature);
  return pool.find(({ name }) => name === unit.name) ?? pool[0];
}

/** The source files that the commit changed or deleted, those with the most similar path first. */
function sourcesFor({ file }: FileVersion, changed: readonly ChangedFile[]): Source[] {
  const segments = new Set(file.split("/"));
  const nearness = (path: string): number =>
    (basename(path) === basename(file) ? 100 : 0) + path.split("/").filter((part) => segments.has(part)).length;
  return changed
    .flatMap(({ path, before, after }) =>
      // A script has no extension, and shows its language only once it is read.
      before && path !== file && (languageOf(path) || !basename(path).includes("."))
        ? [{ file: path, blob: before, ours: after, nearness: nearness(path) }]
        : [],
    )
    .sort((a, b) => b.nearness - a.nearness);
}

/** The deleted file that a new file continues, if any. */
async function originOf(
  versions: Versions,
  { file, blob }: FileVersion,
  text: string,
  sources: readonly Source[],
): Promise<FileVersion | undefined> {
  const deleted = sources.filter(({ ours }) => ours === undefined);
  const identical = deleted.find((source) => source.blob === blob);
  if (identical) return identical;

  const lines = tellingLines(text);
  const namesakes = deleted.filter((source) => basename(source.file) === basename(file));
  for (const [candidates, needed] of [
    [namesakes, SAME_FILE_SHARE / 2],
    [deleted, SAME_FILE_SHARE],
  ] as const) {
    const [best] = await rank(versions, candidates, needed, (oldText) => {
      const oldLines = tellingLines(oldText);
      return Math.min(shareIn(lines, oldLines), shareIn(oldLines, lines));
    });
    if (best) return best;
  }
  return undefined;
}

async function promisingSources(versions: Versions, { unit }: UnitVersion, sources: Source[]): Promise<Source[]> {
  const lines = [...tellingLines(unit.code)];
  const name = bareName(unit.name);
  const ranked = await rank(versions, sources, PROMISING_SHARE, (text) => {
    const share = lines.filter((line) => text.includes(line)).length / (lines.length || 1);
    return share + (text.includes(name) ? PROMISING_SHARE : 0);
  });
  return ranked.slice(0, MAX_SOURCES_PARSED);
}

/** The sources whose text weighs enough, the heaviest first. */
async function rank(
  versions: Versions,
  sources: readonly Source[],
  needed: number,
  weigh: (text: string) => number,
): Promise<Source[]> {
  const weighed = mapConcurrently(sources.slice(0, MAX_SOURCES_READ), READ_AHEAD, async (source) => ({
    source,
    weight: weigh(await versions.textOf(source, "skip if large")),
  }));
  const enough = (await Array.fromAsync(weighed)).filter(({ weight }) => weight >= needed);
  if (enough.length === 0 && sources.length > MAX_SOURCES_READ) {
    throw new Unreadable(`one commit changed more than ${MAX_SOURCES_READ} files`);
  }
  return enough.sort((a, b) => b.weight - a.weight).map(({ source }) => source);
}

/** A move takes the unit out of its source. A copy does not, and is a new unit. */
async function matchFrom(versions: Versions, from: Source, appeared: Outlined, unit: Unit): Promise<Match | undefined> {
  const ours = from.ours === undefined ? undefined : { file: from.file, blob: from.ours };
  const before = await versions.outlinedAgainst(from, ours ? await versions.textOf(ours, "skip if large") : "");
  const move = matchMovedUnits(before, appeared).find(({ after }) => after === unit);
  if (!move) return undefined;
  if (ours) {
    const { pairs } = matchUnits(before, await versions.outlinedAgainst(ours, before.text));
    if (pairs.some((stay) => stay.before === move.before && stay.score >= move.score)) return undefined;
  }
  return { from, text: before.text, unit: move.before, score: move.score };
}
