/**
 * Finds a statement in an older version. Its **head** is its own tokens, such as the condition of an `if`, without those
 * of the statements within it. The further a candidate is from where the statement stands, the more alike it must be.
 */

import { overlap } from "../../source/scope.ts";
import type { OffsetRange } from "../../syntax/lines.ts";
import { type ParsedCode, type Statement, tokensIn } from "../../syntax/statements.ts";
import { isCode, isName, type Token } from "../../syntax/tokens.ts";
import { type FileChange, findPlace, type ParsedFile } from "./file-change.ts";
import { compareGrams, countShared, type Grams, toGrams } from "./grams.ts";

export interface Match {
  readonly file: ParsedFile;
  readonly statement: Statement;
  readonly score: number;
  /** Whether it is in another function. */
  readonly isMoved: boolean;
  readonly isInPlace: boolean;
}

type Distance = keyof typeof NEEDED;

/** The likeness that a candidate needs, and the number of tokens below which likeness proves nothing. */
const NEEDED = {
  "same place": { likeness: 0.33, tokens: 0 },
  "same function": { likeness: 0.5, tokens: 3 },
  "same file": { likeness: 0.62, tokens: 6 },
  "other file": { likeness: 0.68, tokens: 8 },
  deleted: { likeness: 0.8, tokens: 10 },
};
/** The score of a statement that kept its place and its head, or a function that kept its name. */
export const CERTAIN = 1.3;
const SAME_FUNCTION = 0.5;
const LONG_NAME = 10;
const OTHER_FAMILY_PENALTY = 0.25;

const FAMILIES = new Map(
  ["if elif elsif unless", "for foreach while do loop until", "try", "catch except rescue", "finally ensure"]
    .concat("switch match", "case when default", "else", "synchronized with using lock")
    .flatMap((words) => words.split(" ").map((word) => [word, words] as const)),
);

interface Shape {
  readonly tokens: readonly Token[];
  readonly family: string;
  readonly whole: Grams;
  readonly head: Grams;
  /** Whether the head is more than a keyword such as `try`. */
  readonly hasHead: boolean;
}

interface Located {
  readonly file: ParsedFile;
  readonly statement: Statement;
}

const shapes = new WeakMap<OffsetRange, Shape>();
const ownerProfiles = new WeakMap<OffsetRange, Grams>();
const ownerLikenesses = new WeakMap<OffsetRange, Map<OffsetRange, number>>();
const ownerNames = new WeakMap<OffsetRange, Set<string>>();
const candidateLists = new WeakMap<FileChange, Statement[]>();

/**
 * The statement of `change.older` that became `ours`. If `ours` is in another file than `change.newer`, it may have
 * moved out of this one. A statement that is still there, or that something else resembles more, was at most copied.
 */
export function findMatch(ours: Located, change: FileChange, reach?: "deleted"): Match | undefined {
  const { older, newer } = change;
  const isOwnFile = ours.file === newer;
  const place = findPlace(change.origins, ours.statement.lines);
  const inPlace = isOwnFile ? older.statements.filter(({ lines }) => overlap(lines, place)) : [];
  const matches = [...new Set([...inPlace, ...listCandidates(change)])]
    .flatMap((statement) => rate(ours, { file: older, statement }, change, reach) ?? [])
    .sort((a, b) => b.score - a.score);
  return matches.find(
    (match) =>
      (match.score >= CERTAIN && !ours.statement.declares) ||
      newer.statements.every((statement) => {
        const rival = statement === ours.statement ? undefined : rate({ file: newer, statement }, match, change);
        return !rival || rival.score < match.score + (isOwnFile ? Number.EPSILON : 0);
      }),
  );
}

/** The older statements that did not survive line for line. */
function listCandidates(change: FileChange): Statement[] {
  return candidateLists.getOrInsertComputed(change, ({ older, origins }) => {
    const survivors = new Map(origins.map((origin, index) => [origin + 1, index]));
    return older.statements.filter(({ lines: { start, end } }) => {
      const first = survivors.get(start) ?? Number.NaN;
      for (let line = start; line <= end; line++) if (survivors.get(line) !== first + line - start) return true;
      return false;
    });
  });
}

function rate(ours: Located, theirs: Located, change: FileChange, reach?: "deleted"): Match | undefined {
  const [a, b] = [describe(ours), describe(theirs)];
  if ((a.family === "comment") !== (b.family === "comment")) return undefined;
  const [statement, candidate] = [ours.statement, theirs.statement];
  const isOwnFile = ours.file === change.newer;
  const keptLine = isOwnFile && change.origins[statement.lines.start - 1] === candidate.lines.start - 1;
  const isInPlace = isOwnFile && overlap(candidate.lines, findPlace(change.origins, statement.lines));
  const keptName = isOwnFile && statement.declares !== undefined && statement.declares === candidate.declares;

  const head = compareGrams(a.head, b.head);
  let likeness = compare(a, b, head) - (a.family === b.family ? 0 : OTHER_FAMILY_PENALTY);
  if (likeness < 0.2 && !keptName && !isInPlace) return undefined;
  const kinship = compareOwners(ours, theirs);
  const isSameFunction = isOwnFile && kinship >= SAME_FUNCTION;
  if (a.family === b.family && (isSameFunction || isInPlace || kinship >= SAME_FUNCTION)) {
    likeness = Math.max(likeness, 0.8 * compareRenamed(ours, theirs));
  }

  let distance: Distance = isOwnFile ? "same file" : "other file";
  if (isSameFunction || (isOwnFile && likeness === 1 && !statement.owner)) distance = "same function";
  if (isInPlace && (isSameFunction || !statement.owner) && !statement.declares) distance = "same place";
  const needed = NEEDED[reach ?? distance];
  // A short statement is known by the function that it moved with, and a short declaration by its long name.
  const isSameDeclaration = likeness === 1 && !statement.owner && a.tokens.some(({ text }) => text.length >= LONG_NAME);
  const size = kinship > 0.7 || isSameDeclaration ? Infinity : Math.min(a.tokens.length, b.tokens.length);
  const isCertain =
    !reach && (keptName || (keptLine && head === 1 && a.hasHead && (isSameFunction || !statement.owner)));
  if (!isCertain && (likeness < needed.likeness || size < needed.tokens)) return undefined;
  const score =
    (isCertain ? CERTAIN + (likeness + head) / 10 : likeness) +
    kinship * 0.15 +
    (isInPlace ? 0.05 : 0) +
    (keptLine ? 0.05 : 0);
  const isMoved = !isOwnFile || (!isSameFunction && statement.owner?.name !== candidate.owner?.name);
  return { file: theirs.file, statement: candidate, score, isMoved, isInPlace };
}

/** A block is known by its head or by its body, which may also have grown or shrunk. */
function compare(a: Shape, b: Shape, head: number): number {
  const shared = countShared(a.whole, b.whole);
  const whole = (2 * shared) / (a.whole.length + b.whole.length || 1);
  if (a.head.length === a.whole.length || b.head.length === b.whole.length) return whole;
  const body = Math.max(whole, (0.75 * shared) / Math.min(a.whole.length, b.whole.length));
  return a.hasHead || b.hasHead ? Math.max(0.8 * whole + 0.2 * head, (head + body) / 2) : body;
}

/** The likeness if all names that the other side's function lacks count as one. */
function compareRenamed(ours: Located, theirs: Located): number {
  const [a, b] = [describe(ours).tokens, describe(theirs).tokens];
  if (Math.abs(a.length - b.length) > a.length / 4) return 0;
  const mask = (tokens: readonly Token[], other: Located): string[] => {
    const names = listOwnerNames(other);
    return tokens.map((token) => (isName(token) && !names.has(token.text) ? "" : token.text));
  };
  const [masked, oldMasked] = [mask(a, theirs), mask(b, ours)];
  const isMostlyNew = masked.filter((text) => text === "").length > a.filter(isName).length / 2;
  return isMostlyNew ? 0 : compareGrams(toGrams(masked), toGrams(oldMasked));
}

/** From 0 to 1, whether two statements are in the same function. */
function compareOwners(ours: Located, theirs: Located): number {
  const [a, b] = [ours.statement.owner, theirs.statement.owner];
  if (!a || !b) return 0;
  const likeness = ownerLikenesses
    .getOrInsertComputed(a, () => new Map())
    .getOrInsertComputed(b, () => compareGrams(profileOwner(ours), profileOwner(theirs)));
  return a.name !== "" && a.name === b.name ? 0.5 + likeness / 2 : likeness * 0.9;
}

function profileOwner({ file, statement }: Located): Grams {
  return ownerProfiles.getOrInsertComputed(statement.owner ?? statement, (range) =>
    profile(tokensIn(file, range).filter(isCode)),
  );
}

function listOwnerNames({ file, statement }: Located): Set<string> {
  return ownerNames.getOrInsertComputed(
    statement.owner ?? statement,
    (range) =>
      new Set(
        tokensIn(file, range)
          .filter(isName)
          .map(({ text }) => text),
      ),
  );
}

function describe({ file, statement }: Located): Shape {
  return shapes.getOrInsertComputed(statement, () => {
    const isComment = statement.kind === "comment";
    const tokens = isComment ? tokensIn(file, statement) : tokensIn(file, statement).filter(isCode);
    const head = isComment ? tokens : headOf(file, statement).filter(isCode);
    const family = isComment ? "comment" : (FAMILIES.get(tokens[0]?.text ?? "") ?? "");
    return { tokens, family, whole: profile(tokens), head: profile(head), hasHead: head.length > 1 };
  });
}

export function headOf(file: ParsedCode, statement: Statement): Token[] {
  const inner = statement.children.filter(({ kind }) => kind !== "entry");
  const ends = [statement.start, ...inner.map(({ end }) => end)];
  return ends.flatMap((start, index) => tokensIn(file, { start, end: inner[index]?.start ?? statement.end }));
}

function profile(tokens: readonly Token[]): Grams {
  return toGrams(tokens.map(({ text }) => text));
}
