import type { SearchDepth } from "../../lineage/place.ts";
import type { Mention, Role } from "../../notes/catalog.ts";
import type { Note } from "../../notes/format.ts";
import type { NoteSource } from "../../notes/source/index.ts";
import { type FileScope, isMember, isSingleUnit, type Target } from "../../source/scope.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { anchorMatches, bareName, findUnits } from "../../syntax/anchors.ts";
import type { Names } from "../blame/names.ts";

/** The notes that mention a part's names. They are found in the index, so a query on one function reads only its own. */
export interface Mentioned {
  readonly notes: readonly Note[];
  has(file: string, anchor: string): boolean;
  /** A name is followed from any age only if a unit of the part is known to have had it. */
  depthFor(file: string, anchor: string): SearchDepth;
}

/** A name that a unit had only briefly, as on a branch, is not among its former names. So the newest others are tried. */
const NEWEST_MENTIONS_TRIED = 16;

export async function findMentioned(role: Role, target: Target, names: Names, notes: NoteSource): Promise<Mentioned> {
  const mentionsAt = async (paths: Iterable<string>): Promise<Mention[]> =>
    (await Promise.all([...paths].map((path) => notes.mentions(role, path)))).flat();
  const unitsByFile = Map.groupBy(names.units, ({ file }) => file);
  const wasNamedIn = memoize((file: string) =>
    memoize((anchor: string) => unitsByFile.get(file)?.some((name) => namesOrOwns(anchor, name.anchor)) ?? false),
  );
  const wasNamed = ({ file, anchor }: Mention): boolean => wasNamedIn(file)(anchor);

  const [own, elsewhere] = await Promise.all([
    mentionsAt(names.paths),
    mentionsAt(new Set(unitsByFile.keys()).difference(new Set(names.paths))),
  ]);
  const kept = isSingleUnit(target) ? await keepNearUnit(own, target, wasNamed, notes) : own;
  const mentions = [...kept, ...elsewhere.filter(wasNamed)];
  const keys = new Set(mentions.map(({ file, anchor }) => `${file}\0${anchor}`));
  return {
    notes: await readMentioned(mentions, notes),
    has: (file, anchor) => keys.has(`${file}\0${anchor}`),
    depthFor: (file, anchor) => (wasNamedIn(file)(anchor) ? "all" : "recent"),
  };
}

/** Reads the notes in one batch. */
export async function readMentioned(mentions: readonly Mention[], notes: NoteSource): Promise<Note[]> {
  const commits = unique(mentions.map(({ commit }) => commit)).sort();
  return (await Promise.all(commits.map(notes.read))).filter(isDefined);
}

function namesOrOwns(anchor: string, name: string): boolean {
  if (name.startsWith(`${anchor}::`)) return true;
  return anchor.includes(bareName(name)) && anchorMatches(name, anchor);
}

/** Leaves out the mentions of the file's other units, and all but the newest of names that it no longer has. */
async function keepNearUnit(
  mentions: readonly Mention[],
  { file, units }: FileScope & { kind: "units" },
  wasNamed: (mention: Mention) => boolean,
  notes: NoteSource,
): Promise<Mention[]> {
  const near = file.units.filter((each) => units.some((unit) => unit === each || isMember(unit, each, file.units)));
  const isNear = memoize((anchor: string) => anchor === "" || near.some(({ name }) => namesOrOwns(anchor, name)));
  const { kept = [], rest = [] } = Object.groupBy(mentions, (mention) =>
    isNear(mention.anchor) || wasNamed(mention) ? "kept" : "rest",
  );
  const generations = await Promise.all(rest.map(({ commit }) => notes.generationOf(commit)));
  const newestFirst = [...rest.keys()].sort((a, b) => (generations[b] ?? 0) - (generations[a] ?? 0));
  const newest = newestFirst.slice(0, NEWEST_MENTIONS_TRIED).map((index) => rest[index] as Mention);
  return [...kept, ...newest.filter(({ anchor }) => findUnits(file.units, anchor).length === 0)];
}
