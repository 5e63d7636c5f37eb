/** Ranks the commits behind some code by how much of today's code they wrote, and by how well they can explain it. */

import type { Commit } from "../../git/commits.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { languageOf } from "../../languages/index.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { isDefined, takeFirst, unique } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { isCode, type Token } from "../../syntax/tokens.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import { excerptMessage, rateMention } from "../commits/excerpt.ts";
import { classifyMessage, type MessageKind } from "../commits/kind.ts";
import type { LineageContext } from "../context.ts";
import { comparePaths } from "../files/renames.ts";
import { rateNearness } from "../units/counterpart.ts";
import type { Edit } from "./edits.ts";
import { isChosenNumber } from "./numbers.ts";

export interface Reason {
  readonly commit: Commit;
  readonly kind: "origin" | MessageKind;
  /** Empty if the body of the message adds nothing to its subject. */
  readonly excerpt: string;
  /** From the first to the last of today's lines that the commit wrote. */
  readonly lines?: LineRange | undefined;
  /** The test files that the commit changed, by today's paths. */
  readonly tests: readonly string[];
}

export interface Evidence {
  readonly path: string;
  readonly tokens: readonly Token[];
  readonly edits: readonly Edit[];
  readonly commits: ReadonlyMap<string, Commit>;
  readonly origin: string | undefined;
  /** The lines that count for more than the rest of their statement. */
  readonly focus: LineRange | undefined;
  /** The names of the functions around the code. */
  readonly names: readonly string[];
}

interface Candidate extends Omit<Reason, "tests"> {
  readonly score: number;
}

/** The origin needs no help: it mostly wrote the most, and it is named apart from the reasons anyway. */
const KIND_WEIGHTS = { fix: 1.7, revert: 1.5, origin: 1, change: 1 };
/** A commit that gave a number on the asked line its value counts as a fix does. */
const NUMBER_WEIGHT = KIND_WEIGHTS.fix;
/** The share of the whole weight that the focus has at least. */
const FOCUS_SHARE = 0.65;
/** With less than this share of the weight, and no token left, a commit explains nothing of today's code. */
const MIN_SHARE = 0.02;
/** A commit that brought code back wrote none of it, and counts as if it had written this much. */
const RESTORED_SHARE = 0.05;
/** Reading which files a commit changed costs a process, so it is done only for those that may be shown. */
const SPARE_CANDIDATES = 5;
const MAX_TESTS = 5;
const AT_ONCE = 4;

export async function rankReasons(context: LineageContext, evidence: Evidence, limit: number): Promise<Reason[]> {
  const weights = weighTokens(evidence);
  const candidates = [...Map.groupBy(evidence.edits, ({ commit }) => commit)]
    .map(([id, edits]) => rateCommit(evidence, weights, id, edits))
    .filter(isDefined)
    .sort((a, b) => b.score - a.score);
  const withFiles = mapConcurrently(takeFirst(candidates, limit && limit + SPARE_CANDIDATES), AT_ONCE, async (each) => {
    const paths = await listChangedPaths(context, each.commit);
    const tests = paths.filter((path) => TEST_FILE.test(path));
    // The message of a commit that changes many files is seldom about this one.
    const focus = 1 / (1 + Math.log10(Math.max(1, (paths.length - tests.length) / 4)));
    return { ...each, tests, score: each.score * focus * (tests.length > 0 ? 1.15 : 1) };
  });
  const best = takeFirst(
    (await Array.fromAsync(withFiles)).sort((a, b) => b.score - a.score),
    limit,
  );
  return Promise.all(
    best.map(async ({ score: _score, ...reason }) => ({
      ...reason,
      tests: await findTestsToday(context, reason.commit, reason.tests, evidence.path),
    })),
  );
}

/** The weights add up to 1. Comments count only if there is nothing else. */
function weighTokens({ tokens, focus }: Evidence): number[] {
  const hasCode = tokens.some(isCode);
  const plain = tokens.map((token) => {
    if (hasCode && !isCode(token)) return 0;
    // A number is what a reader most often wonders about, and the words of a long string least.
    if (isChosenNumber(token)) return 3;
    return (/\w/.test(token.text) ? 1 : 0.5) * (token.role === "string" ? 0.6 : 1);
  });
  const isFocused = (index: number): boolean => isInFocus(tokens[index] as Token, focus);
  const total = sum(plain);
  const focused = sum(plain.filter((_, index) => isFocused(index)));
  const share = focused > 0 ? Math.max(FOCUS_SHARE, focused / total) : 0;
  return plain.map(
    (weight, index) => weight && weight * (isFocused(index) ? share / focused : (1 - share) / (total - focused)),
  );
}

function isInFocus({ line }: Token, focus: LineRange | undefined): boolean {
  return focus !== undefined && focus.start <= line && line <= focus.end;
}

function rateCommit(
  { commits, tokens, origin, focus, names }: Evidence,
  weights: readonly number[],
  id: string,
  edits: readonly Edit[],
): Candidate | undefined {
  const commit = commits.get(id);
  const claims = edits.flatMap((edit) => edit.claims).filter(([token]) => weights[token]);
  const restores = edits.some((edit) => edit.restores);
  const share = sum(claims.map(([token, weight]) => (weights[token] ?? 0) * weight));
  const written = claims.flatMap(([token, weight]) => (weight === 1 && tokens[token]) || []);
  if (!commit || (written.length === 0 && share < MIN_SHARE && !restores)) return undefined;

  const said = classifyMessage(commit);
  const kind = id === origin ? "origin" : restores && said === "change" ? "revert" : said;
  const concerned = written.length > 0 ? written : claims.flatMap(([token]) => tokens[token] ?? []);
  const words = unique((concerned.length > 0 ? concerned : tokens).map(({ text }) => text));
  const excerpt = excerptMessage(commit, [...words, ...names]);
  const message = (1 + 0.5 * rateMention(commit, words)) * (excerpt === "" ? 1 : 1.15);
  const setsNumber = id !== origin && written.some((token) => isChosenNumber(token) && isInFocus(token, focus));
  const weight = Math.max(KIND_WEIGHTS[kind], KIND_WEIGHTS[said], setsNumber ? NUMBER_WEIGHT : 0);
  const lines = written.map(({ line }) => line).sort((a, b) => a - b);
  return {
    commit,
    kind,
    excerpt,
    lines: lines[0] ? { start: lines[0], end: lines.at(-1) ?? lines[0] } : undefined,
    score: Math.sqrt(Math.min(1, Math.max(share, restores ? RESTORED_SHARE : 0))) * weight * message,
  };
}

async function listChangedPaths({ workspace }: LineageContext, { id, parents }: Commit): Promise<string[]> {
  const changes = await unlessUnreadable(comparePaths(workspace, parents[0], commitSnapshot(workspace.repo, id)), []);
  return changes.flatMap(({ before, after }) => (after && after.blob !== before?.blob ? after.path : []));
}

/** Those nearest to the code first. Fixtures and snapshots are left out. */
async function findTestsToday(
  { paths }: LineageContext,
  commit: Commit,
  tests: readonly string[],
  path: string,
): Promise<string[]> {
  const code = tests.filter(
    (test) => languageOf(test) && !/(?:^|\/)_*(?:fixtures?|testdata|snapshots?)_*\//.test(test),
  );
  const nearest = code.sort((a, b) => rateNearness(path, b) - rateNearness(path, a)).slice(0, MAX_TESTS);
  const kinds = await Promise.all(nearest.map((test) => paths.kindOf(test)));
  const inPlace = nearest.filter((_, index) => kinds[index] === "file");
  // Following a rename walks the history, so it is done only if there is no test to name otherwise.
  const renamed = inPlace.length === 0 && nearest[0] ? await paths.currentPath(nearest[0], commit.id) : undefined;
  return renamed ? [renamed] : inPlace;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
