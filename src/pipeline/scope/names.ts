/**
 * Finds units by name without the call graph: `git grep` lists the files that hold the word, and the likely ones are
 * parsed. A **qualifier** is the start of a name that spells a package, module or file, as `ghrepo` in `ghrepo.FullName`.
 */

import { posix } from "node:path";
import { EXAMPLE_FILE, TEST_FILE, TEST_MODULE } from "../../languages/patterns.ts";
import type { CodeReader } from "../../source/index.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { closeMatches } from "../../support/closest.ts";
import { compareText } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { findUnits, plainAnchor } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { isDeclaration, mayDefine, WORD } from "./definitions.ts";

export interface NamedUnit {
  readonly file: SourceFile;
  readonly unit: Unit;
}

export interface NameMatches {
  /** The best matches, in the order of their paths. */
  readonly found: readonly NamedUnit[];
  /** Whether the search stopped early, since the name was already too ambiguous. */
  readonly hasMore: boolean;
}

interface Match extends NamedUnit {
  /** Compared in order. Lower is better. */
  readonly rank: readonly number[];
}

/** With no more files than this, all are parsed, likely or not. */
const FEW_FILES = 4;
/** The most files that are parsed on a guess: unlikely ones, or those for a completion. */
const GUESSED_FILES = 30;
const ENOUGH_FILES = 20;
const READ_AHEAD = 4;
const SHORTEST_PART = 3;
const WORDS_TRIED = 4;
/** The highest bit of a path's rank. */
const IN_TESTS = 4;
const SEGMENT_END = /::|\./g;

/**
 * The units of that name below a directory. Code outside tests wins, then code outside examples, then code that is not
 * excluded, and then definitions.
 */
export async function findNamedUnits(code: CodeReader, name: string, directory: string): Promise<NameMatches> {
  const words = splitWords(name);
  const word = words.at(-1);
  if (word === undefined) return { found: [], hasMore: false };
  const [mentions, owners] = await Promise.all(
    words
      .slice(-2)
      .reverse()
      .map((text) => code.findMentions({ texts: [text], match: "word", directory })),
  );
  // An owner or qualifier is written in the file, or else in its path.
  const isQualified = (path: string): boolean =>
    !owners || owners.has(path) || splitPath(path).includes(words.at(-2) ?? "") || words.at(-2) === "crate";
  const paths = [...(mentions?.keys() ?? [])].filter(isQualified).sort(compareText);
  const isLikely = (path: string): boolean =>
    paths.length <= FEW_FILES || !!mentions?.get(path)?.some((line) => mayDefine(line, (each) => each === word, path));
  const { true: likely = [], false: unlikely = [] } = Object.groupBy(paths, (path) => `${isLikely(path)}` as const);
  const excluded = await code.findExcluded(likely);
  const rankPath = (path: string): number =>
    (TEST_FILE.test(path) ? IN_TESTS : 0) + (EXAMPLE_FILE.test(path) ? 2 : 0) + Number(excluded.has(path));

  const matches: Match[] = [];
  const ranked = Map.groupBy(
    likely.toSorted((a, b) => rankPath(a) - rankPath(b)),
    rankPath,
  );
  let hasMore = false;
  for (const [pathRank, group] of [...ranked, [Number.POSITIVE_INFINITY, unlikely.slice(0, GUESSED_FILES)] as const]) {
    if (matches.some(({ rank }) => (rank[0] ?? 0) < pathRank)) break;
    for await (const file of mapConcurrently(group, READ_AHEAD, (path) => code.readSource(path))) {
      hasMore = new Set(keepBest(matches).map((match) => match.file)).size >= ENOUGH_FILES;
      if (hasMore) break;
      if (file) matches.push(...matchInFile(file, name, rankPath(file.path)));
    }
  }
  return { found: keepBest(matches), hasMore };
}

/** Units whose name is close to one that matched nothing: under another owner, or spelled a little differently. */
export async function findSimilarUnits(code: CodeReader, name: string, directory: string): Promise<NamedUnit[]> {
  const word = splitWords(name).at(-1) ?? "";
  if (word.length < SHORTEST_PART) return [];
  // One typing error leaves the start or the end of the word as it is.
  const length = Math.max(SHORTEST_PART, (word.length - 1) >> 1);
  const texts = [word.slice(0, length), word.slice(-length)];
  const mentions = await code.findMentions({ texts, match: "anyCase", directory });
  const written = new Set([...mentions.values()].flat().flatMap((line) => line.match(WORD) ?? []));
  const isDefined = (each: string): boolean =>
    mentions
      .entries()
      .some(([path, lines]) => lines.some((line) => line.includes(each) && mayDefine(line, (w) => w === each, path)));
  const guesses = closeMatches(word, written).values().filter(isDefined).take(WORDS_TRIED);
  for (const guess of guesses) {
    const cut = name.lastIndexOf(word);
    for (const spelling of new Set([name.slice(0, cut) + guess, guess]).difference(new Set([name]))) {
      const { found } = await findNamedUnits(code, spelling, directory);
      if (found.length > 0) return [...found];
    }
  }
  return [];
}

/** The files that may define a name whose last word starts as this one's does. None if there are too many to parse. */
export async function readFilesDefining(code: CodeReader, start: string, directory: string): Promise<SourceFile[]> {
  const words = splitWords(start);
  const word = words.findLast((each) => each.length >= SHORTEST_PART);
  if (word === undefined) return [];
  const mentions = await code.findMentions({ texts: [word], match: "part", directory });
  const isWanted = (each: string): boolean => (start.endsWith(word) ? each.startsWith(word) : each === word);
  const likely = [...mentions].filter(([path, lines]) => lines.some((line) => mayDefine(line, isWanted, path)));
  if (likely.length > GUESSED_FILES) return [];
  return (await Promise.all(likely.map(([path]) => code.readSource(path)))).flatMap((file) => file ?? []);
}

function splitWords(name: string): string[] {
  return plainAnchor(name.replace(/@\d+$/, "")).match(WORD) ?? [];
}

/** Tries the whole name as an anchor, and then each start of it as a qualifier. */
function matchInFile(file: SourceFile, name: string, pathRank: number): Match[] {
  const cuts = [...name.matchAll(SEGMENT_END)].map(({ index, 0: separator }) => index + separator.length);
  for (const cut of [0, ...cuts]) {
    const distance = measureQualifier(file, splitWords(name.slice(0, cut)));
    const units = distance === undefined ? [] : findUnits(file.units, name.slice(cut));
    if (distance === undefined || units.length === 0) continue;
    return units.map((unit) => {
      const [last, owner] = unit.name.split("::").reverse();
      // After a qualifier, `list.Run` is the package's own Run before it is a method of that name.
      const isMember = cut > 0 && unit.name.split("::").length > splitWords(name.slice(cut)).length;
      const losses = [cut > 0, isMember, last === owner, isDeclaration(file, unit)].map(Number);
      return { file, unit, rank: [TEST_MODULE.test(unit.name) ? pathRank | IN_TESTS : pathRank, ...losses, distance] };
    });
  }
  return [];
}

/** 0 if the words name the file, its folder or its package; 1 if they name a folder further up; otherwise undefined. */
function measureQualifier({ path, text }: SourceFile, qualifier: readonly string[]): number | undefined {
  const words = qualifier[0] === "crate" ? qualifier.slice(1) : qualifier;
  const last = words.at(-1);
  if (last === undefined) return 0;
  const declared = /^\s*(?:package|namespace)\s+([\w.\\:]+)/m.exec(text)?.[1] ?? "";
  if (`.${declared.match(WORD)?.join(".")}`.endsWith(`.${words.join(".")}`)) return 0;
  const parts = splitPath(path);
  let next = 0;
  for (const part of parts) if (part === words[next]) next++;
  if (next < words.length) return undefined;
  return parts.slice(-2).includes(last) ? 0 : 1;
}

/** The folders and the file's name, as code would spell them. */
function splitPath(path: string): string[] {
  const { dir, name } = posix.parse(path);
  return posix.join(dir, name).replaceAll("-", "_").split("/");
}

function keepBest(matches: readonly Match[]): Match[] {
  const compare = (a: Match, b: Match): number =>
    a.rank.map((value, index) => value - (b.rank[index] ?? 0)).find(Boolean) ?? 0;
  const [best] = matches.toSorted(compare);
  return matches.filter((match) => best && compare(match, best) === 0);
}
