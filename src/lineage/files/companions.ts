import { type CommitFiles, logChangedFiles } from "../../git/path-log.ts";
import { languageOf } from "../../languages/index.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { compareText, uniqueBy } from "../../support/collections.ts";
import { defineFact } from "../../workspace/cache.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** A file that changed in `together` of the last `of` commits that changed the file `because`. */
export interface Companion {
  readonly file: string;
  readonly because: string;
  readonly together: number;
  readonly of: number;
}

const RECENT_CHANGES = 15;
const MIN_TOGETHER = 3;
const MIN_SHARE = 0.5;
/** Each commit weighs this share of the one after it. */
const DECAY = 0.9;
const MIN_ODDS = 2.5;
/** Tests and documents seldom change without any source code, so less evidence is enough to ask for some. */
const MIN_ODDS_OF_ONLY_SOURCE = 0.5;
/** A file that was in every recent commit, and in at least this many, is a companion whatever else changes. */
const ALWAYS = 10;
/** A commit that changes more files is a sweep, which says nothing about any two of them. */
export const MAX_RELATED_FILES = 30;
/** Bounds the search when one of the files changes often and another seldom. */
const MAX_COMMITS = 1000;

/** For each path, the files of each of its recent commits, newest first. */
const RECENT = defineFact<[tip: string, paths: readonly string[]], string[][][]>("recent changes");

/**
 * The files of `tip` that nearly always change with one of `paths`, and are not among them. The surest come first. Only
 * the paths that pass `isCause` ask for companions.
 */
export async function findCompanions(
  workspace: Workspace,
  tip: string,
  paths: readonly string[],
  isCause: (path: string) => boolean = () => true,
): Promise<Companion[]> {
  const given = new Set(paths);
  const companions = [...(await readRecentChanges(workspace, tip, paths.filter(isCause)))]
    .flatMap(([because, commits]) => pickCompanions(because, commits, given))
    .sort((a, b) => b.together / b.of - a.together / a.of || b.together - a.together || compareText(a.file, b.file));
  const surest = uniqueBy(companions, ({ file }) => file);
  const existing = await keepExisting(
    workspace,
    tip,
    surest.map(({ file }) => file),
  );
  return surest.filter(({ file }) => existing.includes(file));
}

/** For each of the paths that `tip` has, the files of each of its recent commits, newest first. */
export async function readRecentChanges(
  workspace: Workspace,
  tip: string,
  paths: readonly string[],
): Promise<Map<string, string[][]>> {
  const files = await keepExisting(workspace, tip, paths.toSorted(compareText));
  if (files.length === 0) return new Map();
  const recent = await workspace.cache.remember(RECENT(tip, files), () =>
    takeRecent(logChangedFiles(workspace.repo, tip, files, ["--full-diff", `--max-count=${MAX_COMMITS}`]), files),
  );
  return new Map(files.map((path, index) => [path, recent[index] ?? []]));
}

async function keepExisting({ repo }: Workspace, tip: string, paths: readonly string[]): Promise<string[]> {
  const kinds = await Promise.all(paths.map((path) => commitSnapshot(repo, tip).kindOf(path)));
  return paths.filter((_, index) => kinds[index] === "file");
}

/** Stops reading once each file has enough commits, or has reached the one that added it. */
async function takeRecent(log: AsyncIterable<CommitFiles>, paths: readonly string[]): Promise<string[][][]> {
  const recent = new Map(paths.map((path): [string, string[][]] => [path, []]));
  const wanted = new Set(paths);
  for await (const { files, added } of log) {
    for (const path of files.filter((file) => wanted.has(file))) {
      const commits = recent.get(path) ?? [];
      if (files.length <= MAX_RELATED_FILES) commits.push(files);
      if (commits.length === RECENT_CHANGES || added.includes(path)) wanted.delete(path);
    }
    if (wanted.size === 0) break;
  }
  return [...recent.values()];
}

function pickCompanions(because: string, commits: readonly string[][], given: ReadonlySet<string>): Companion[] {
  return [...Map.groupBy(commits.flat(), (file) => file)]
    .map(([file, { length }]) => ({ file, because, together: length, of: commits.length }))
    .filter(({ file, together, of }) => {
      if (given.has(file) || together < MIN_TOGETHER || together / of < MIN_SHARE) return false;
      if (together === of && of >= ALWAYS) return true;
      return estimateOdds(file, commits, given) >= chooseMinOdds(file, because, given);
    });
}

/**
 * The weight of the commits that changed the file, over that of the others. A commit weighs more the newer it is, and the
 * more its other files resemble the given ones (their Jaccard index). Half a commit without the file is assumed, so that
 * a few commits prove little.
 */
function estimateOdds(file: string, commits: readonly string[][], given: ReadonlySet<string>): number {
  let [withFile, without] = [0, 0.5];
  for (const [age, files] of commits.entries()) {
    const others = files.filter((other) => other !== file);
    const shared = others.filter((other) => given.has(other)).length;
    const weight = (DECAY ** age * shared) / (others.length + given.size - shared);
    if (others.length < files.length) withFile += weight;
    else without += weight;
  }
  return withFile / without;
}

function chooseMinOdds(file: string, because: string, given: ReadonlySet<string>): number {
  if (!isSource(file) || isSource(because)) return MIN_ODDS;
  // A test or a document that changes beside some source code changes for that code, and asks for no other.
  return given.values().some(isSource) ? Infinity : MIN_ODDS_OF_ONLY_SOURCE;
}

function isSource(path: string): boolean {
  return !TEST_FILE.test(path) && languageOf(path) !== undefined;
}
