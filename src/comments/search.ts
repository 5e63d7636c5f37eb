/** Searches comments and Markdown without an index: `git grep` finds the words, and only the best files are parsed. */

import { escapePattern, type GrepLine, grep } from "../git/grep.ts";
import { TEST_FILE } from "../languages/patterns.ts";
import { type Keywords, type Rarity, rateMatch, weighTerms } from "../retrieval/question.ts";
import { toTerms } from "../retrieval/terms.ts";
import { compareText, uniqueBy } from "../support/collections.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { mayHaveComments, openFiles } from "./files.ts";
import { joinRoughly } from "./mentions.ts";
import { MARKDOWN, type Passage, splitComments, splitMarkdown } from "./passages.ts";

export interface PassageSearch {
  /** Judged by the repository's prose. */
  readonly rarity: Rarity;
  /**
   * The passages of one source that have any of the words, best first. Those that cannot be among the best `limit`, given
   * the scores of their `rivals` from other sources, may be left out.
   */
  find(source: Passage["source"], limit: number, rivals?: readonly number[]): Promise<RatedPassage[]>;
}

type RatedPassage = Passage & { readonly score: number };

interface Hit {
  readonly line: number;
  readonly terms: readonly string[];
}

/** At least this many files of each source are read. */
const FILES_READ = 8;
const PASSAGES_PER_FILE = 2;
/** Words within this many lines are likely to be in one passage. */
const NEARBY_LINES = 4;
/** Parsing may add this much to a score, by joining paragraphs and by naming the unit that a comment is in. */
const ESTIMATE_MARGIN = 0.12;
/** Keeps the rarities of a small repository close to each other, since so few lines say little. */
const ASSUMED_LINES = 2000;
/** A line with a comment marker, or with only words, as in a docstring. */
const COMMENT_LINE = /^\s*(?:\*|--|"""|''')|(?:^|\s)(?:\/\/|\/\*|# |<!--)|^\s*[\w`(][^\s=;{]*(?: [^\s=;{]+){3,}$/;
/** It repeats the subjects of commits, without their reasons. */
const CHANGELOG = /(?:^|\/)(?:change(?:s|log)|history|news|releases?)[^/]*$/i;

export async function searchPassages(
  workspace: Workspace,
  snapshot: Snapshot,
  keywords: Keywords,
): Promise<PassageSearch> {
  const files = openFiles(workspace, snapshot);
  const pattern = [...keywords.prefixes.values()].map(escapePattern).join("|");
  const found = pattern ? (await grep(workspace.repo.git, snapshot, { pattern, flags: ["-i"] })).files : [];
  const hits = new Map([...found].map(([path, lines]) => [path, listHits(keywords, path, lines)]));
  const rarity = measureRarity(keywords, [...hits.values()].flat());
  const discount = (path: string): number => (TEST_FILE.test(path) || CHANGELOG.test(path) ? 0.8 : 1);

  const readPassages = async (path: string): Promise<Passage[]> => {
    if (MARKDOWN.test(path)) return splitMarkdown(path, await files.text(path));
    const file = await files.commented(path);
    return file ? splitComments(file) : [];
  };
  return {
    rarity,
    async find(source, limit, rivals = []) {
      const promising = [...hits]
        .filter(([path, lines]) => lines.length > 0 && MARKDOWN.test(path) === (source === "document"))
        .map(([path, lines]) => ({ path, promise: ratePromise(keywords, rarity, path, lines) * discount(path) }))
        .sort((a, b) => b.promise - a.promise || compareText(a.path, b.path))
        .map(({ path }) => path);
      const paths = (await files.handWritten(promising.slice(0, 10 * limit + 50))).slice(
        0,
        Math.max(FILES_READ, limit),
      );
      const estimated = paths.map(async (path) => ({
        path,
        atMost:
          source === "comment" ? estimateBest(keywords, rarity, path, await files.text(path)) * discount(path) : 1,
      }));
      const rated: RatedPassage[] = [];
      for (const { path, atMost } of (await Promise.all(estimated)).sort((a, b) => b.atMost - a.atMost)) {
        const scores = [...rivals, ...uniqueBy(rated, ({ text }) => text).map(({ score }) => score)].sort(
          (a, b) => b - a,
        );
        if (atMost < (scores[limit - 1] ?? 0)) break;
        const passages = (await readPassages(path))
          .filter(({ text }) => weighTerms(keywords, rarity, toTerms(text)) > 0)
          .map((each) => ({
            ...each,
            score: rateMatch(keywords, rarity, each.text, `${path} ${each.anchor ?? ""}`) * discount(path),
          }))
          .sort((a, b) => b.score - a.score);
        rated.push(...passages.slice(0, Math.max(PASSAGES_PER_FILE, limit / 3)));
      }
      return rated.sort((a, b) => b.score - a.score);
    },
  };
}

/** A generous guess at the score of a file's best comment, which saves parsing a file that cannot win. */
function estimateBest(keywords: Keywords, rarity: Rarity, path: string, text: string): number {
  const lines = text
    .split("\n")
    .flatMap((each, index) => (COMMENT_LINE.test(each) ? { line: index + 1, text: each } : []));
  const paragraphs = joinRoughly(lines).split(/\n\n+/);
  const best = paragraphs.reduce((most, each) => Math.max(most, rateMatch(keywords, rarity, each, path)), 0);
  return best + ESTIMATE_MARGIN;
}

function listHits({ prefixes }: Keywords, path: string, lines: readonly GrepLine[]): Hit[] {
  const isDocument = MARKDOWN.test(path);
  if (!isDocument && !mayHaveComments(path)) return [];
  return lines
    .filter(({ text }) => isDocument || (text.length < 500 && COMMENT_LINE.test(text)))
    .map(({ line, text }) => ({ line, terms: toTerms(text).filter((term) => prefixes.has(term)) }))
    .filter(({ terms }) => terms.length > 0);
}

function measureRarity({ terms }: Keywords, hits: readonly Hit[]): Rarity {
  const linesWith = (term: string): number => hits.filter((hit) => hit.terms.includes(term)).length;
  return new Map(terms.map((term) => [term, Math.log(1 + (hits.length + ASSUMED_LINES) / (linesWith(term) + 10))]));
}

/** How well the best few lines of a file match. Among equals, a file that says more on the matter comes first. */
function ratePromise(keywords: Keywords, rarity: Rarity, path: string, hits: readonly Hit[]): number {
  const inPath = toTerms(path);
  const rates = hits.map(({ line, terms }, index) => {
    const nearby = hits.slice(index, index + NEARBY_LINES).filter((hit) => hit.line < line + NEARBY_LINES);
    const together = weighTerms(keywords, rarity, [...inPath, ...nearby.flatMap((hit) => hit.terms)]);
    return together + weighTerms(keywords, rarity, terms) / 3;
  });
  return rates.reduce((best, rate) => Math.max(best, rate), 0) + Math.min(hits.length, 20) / 2000;
}
