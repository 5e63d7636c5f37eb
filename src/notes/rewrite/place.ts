/** Divides a rewritten commit's note among the commits that bring its code. */

import { type LoggedCommit, logCommits } from "../../git/commit-log.ts";
import { readCommit } from "../../git/commits.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { readChangedSources } from "../../lineage/files/diff.ts";
import { comparePaths, renamesAmong } from "../../lineage/files/renames.ts";
import { pairUnits } from "../../lineage/units/diff.ts";
import { unique } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import type { Note, Region } from "../format.ts";
import { AnnotatedChange, isAtLeast } from "../match/index.ts";
import type { Versions } from "../match/versions.ts";
import type { Rewrite } from "./carry.ts";
import { type Moves, movePath } from "./copies.ts";
import { findMoves } from "./moves.ts";
import { readOwnPatches } from "./patches.ts";

/** How far back from a successor the other parts of a split are sought. */
const PARTS_SEARCHED = 30;
const MAX_FILES_SEARCHED = 200;
const MAX_FILES_PARSED = 5;

/**
 * `rewrite` names the successor of the note's commit, as git, an id or the user gives it. Each region goes there, unless
 * an earlier new commit matches it more closely. A region whose code no commit changes stays behind, unless `isForced`.
 */
export async function placeNote(
  versions: Versions,
  note: Note,
  rewrite: Rewrite,
  isForced = false,
): Promise<Rewrite[]> {
  const { workspace } = versions;
  const { from, to } = rewrite;
  const [old, fresh] = await readOwnPatches(workspace, [from, to]);
  if (note.regions.length === 0 || (old && old.whole === fresh?.whole)) return [rewrite];
  const [oldFiles, freshFiles] = [new Map(old?.files), new Map(fresh?.files)];
  const moves = await findMoves(versions, note, to, [...freshFiles.keys()]);
  const earlier = lazy(async (): Promise<LoggedCommit[]> => {
    const paths = unique(note.regions.map(({ file }) => movePath(file, moves)));
    return logCommits(workspace.repo, [`--max-count=${PARTS_SEARCHED}`, to, `^${from}`, "--", ...paths]);
  });
  const parents = (await readCommit(workspace.repo, to))?.parents.slice(0, 1) ?? [];

  const choose = async (region: Region): Promise<string | undefined> => {
    // Without the successor's patch there is nothing to judge by, as in a clone that lacks its files.
    if (!fresh || (oldFiles.has(region.file) && oldFiles.get(region.file) === freshFiles.get(region.file))) return to;
    const change = await readChange(versions, from, region, moves);
    const match = await change.match(versions.at(to), parents);
    if (match === "exact") return to;
    const [now, isEmpty] = [await change.readAt(to), await change.isEmpty()];
    if (isEmpty && now) return to;
    const part = old && (await change.findCommit(await earlier(), "edited"));
    if (part && !isAtLeast(match, part.match)) return part.commit;
    if (match || isForced || (await change.isMadeIn(now))) return to;
    // An anchor that is no unit of ours, as another writer's may be, leaves only the file to go by.
    if (old && !(await change.readAt(from))) return to;
    if (!old && !region.fingerprint) return now || freshFiles.has(movePath(region.file, moves)) ? to : undefined;
    return !now && old && (await wasDisplaced(versions, from, to, region)) ? to : undefined;
  };
  const chosen = new Map<string | undefined, string[]>();
  for (const region of note.regions) chosen.getOrInsert(await choose(region), []).push(region.id);

  if (note.cross_cutting?.length) chosen.getOrInsert(to, []);
  // Only a successor that took the whole commit may receive what is written on the old one later.
  const isWhole =
    chosen.size === 1 &&
    chosen.has(to) &&
    (moves || !fresh || (await takesAll(versions, rewrite, oldFiles, freshFiles)));
  return [...chosen].flatMap(([commit, regions]) =>
    commit ? [{ ...rewrite, to: commit, moves, regions: isWhole ? undefined : regions }] : [],
  );
}

/** Whether the successor changes every file and unit that the old commit did. The maps hold each file's patch id. */
async function takesAll(
  versions: Versions,
  { from, to }: Rewrite,
  oldFiles: ReadonlyMap<string, string>,
  freshFiles: ReadonlyMap<string, string>,
): Promise<boolean> {
  const differing = [...oldFiles].flatMap(([path, id]) => (freshFiles.get(path) === id ? [] : path));
  if (!differing.every((path) => freshFiles.has(path))) return false;
  const listChangedUnits = async (commit: string, path: string): Promise<Set<string>> => {
    const [base] = (await readCommit(versions.workspace.repo, commit))?.parents ?? [];
    const [before, after] = await Promise.all([base, commit].map((each) => versions.file(versions.at(each), path)));
    const known = new Set(before?.units.map(({ name, fingerprint }) => name + fingerprint));
    return new Set(after?.units.flatMap(({ name, fingerprint }) => (known.has(name + fingerprint) ? [] : name)));
  };
  for (const path of differing.slice(0, MAX_FILES_PARSED)) {
    if (!(await listChangedUnits(from, path)).isSubsetOf(await listChangedUnits(to, path))) return false;
  }
  return true;
}

export function readChange(
  versions: Versions,
  commit: string,
  region: Region,
  moves?: Moves,
): Promise<AnnotatedChange> {
  const file = movePath(region.file, moves);
  return AnnotatedChange.ofCommit(versions, commit, file === region.file ? [region] : [region, { ...region, file }]);
}

/** Whether the successor has the region's file or unit under another name. */
async function wasDisplaced(versions: Versions, from: string, to: string, region: Region): Promise<boolean> {
  const { workspace } = versions;
  if (!region.ast_anchor) {
    const changes = await unlessUnreadable(comparePaths(workspace, from, versions.at(to)), []);
    return renamesAmong(changes).some((rename) => rename.from === region.file);
  }
  const pairs = pairUnits(await readChangedSources(workspace, from, versions.at(to), MAX_FILES_SEARCHED));
  return pairs.some(({ before }) => before.file.path === region.file && before.unit.name === region.ast_anchor?.name);
}
