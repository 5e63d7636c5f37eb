import type { Scores } from "../retrieval/collection.ts";
import { closeness, combiner, coverage, roundScore, type Weights } from "../retrieval/ranking.ts";
import { compareText } from "../support/collections.ts";
import { messageOf } from "../support/errors.ts";
import type { Reporter } from "../support/reporter.ts";
import { counted } from "../support/words.ts";
import { findPopularity } from "./familiar.ts";
import { formatTitle, type ManIndex, parentTool, parsePageId } from "./man/collections.ts";
import type { Manual, PageFile } from "./man/manual.ts";
import type { Page } from "./man/page.ts";
import { choosePassages, type Passages } from "./passages.ts";
import type { Question } from "./question.ts";

export interface Match {
  readonly file: PageFile;
  readonly page: Page;
  /** From 0 to 1. */
  readonly score: number;
  readonly passages: Passages;
}

export interface Found {
  readonly matches: readonly Match[];
  /** The pages that score nearly as well as the best, with that one. They may be more than the matches. */
  readonly contenders: readonly PageFile[];
}

export interface Search {
  readonly question: Question;
  readonly vector: readonly number[] | undefined;
  /** Tools that the directory suggests, such as `cargo` beside a Cargo.toml. */
  readonly projectTools: readonly string[];
  readonly limit: number;
}

interface RankedPage {
  readonly file: PageFile;
  readonly weight: number;
}

type ReadPage = Omit<Match, "score"> & RankedPage;

// Fitted without the benchmark's held-out half, and rounded.
const BY_KEYWORD: Weights = { title: 4.2, body: 2.6, passage: 4.7, similarity: 0 };
const BY_BOTH: Weights = { title: 1, body: 2.8, passage: 3.4, similarity: 3.8 };
const POPULARITY_BONUS = 2.4;
/** `git-ls-files` is seldom the answer to a question that does not mention git. */
const SUBCOMMAND_PENALTY = 1;
/** A question about commits or branches is about git, whether or not it says so. */
const GIT_TOPIC = /\b(commit|branch|repositor|tag|(un)?staged|(un)?tracked|merge)/i;
const GIT_TOPIC_BONUS = 1.5;
/** Section 8 is for administrators, and holds many daemons that nobody runs by hand. */
const ADMINISTRATION_PENALTY = 0.7;
const BULK_PENALTY = 3;
const PROJECT_BONUS = 1;
const BULK_CANDIDATES = 10;
/** This many of the index's best pages are read, and ranked again. */
const PAGES_READ = 6;
const COVERAGE_BONUS = 1.5;
/** A question's first word is usually its verb, which tells the tool. The rest often tells an option. */
const VERB_BONUS = 0.7;
/** A long page has a passage for any question by chance. This is for each doubling beyond the usual length. */
const LENGTH_PENALTY = 0.25;
const USUAL_PASSAGES = 50;
/** A page that leads the next by more than this is the right one for nine tuning questions in ten. */
const CONTENDER_SHARE = 0.8;

export async function matchPages(search: Search, manual: Manual, index: ManIndex, report: Reporter): Promise<Found> {
  const { question, vector, limit } = search;
  const [main, bulk] = await Promise.all([
    index.main.search(question.terms, vector),
    index.bulk.search(question.terms),
  ]);
  const { postponed } = index.bulk.state;
  if (postponed > 0) {
    const left = `${counted(postponed, "man page")}, of large suites or of commands not on PATH`;
    report.warn(`the index is partial: it leaves out ${left}. Run \`ultragit index build man\` to add them.`);
  }

  const ranked = [
    ...rankPages(main, vector ? BY_BOTH : BY_KEYWORD).map(({ file, weight }) => ({
      file,
      weight: weight + computePrior(file, false, search),
    })),
    // Among so many pages some always share a few words with the question, so the NAME line must have most of them.
    ...rankPages(bulk, BY_KEYWORD)
      .slice(0, BULK_CANDIDATES)
      .map(({ file, weight }) => {
        const page = readOrWarn(file, manual, report);
        const share = page ? coverage(question.terms, formatTitle(file, page)) : 0;
        return { file, weight: weight * share ** 2 + computePrior(file, true, search) };
      }),
  ].sort(byWeight);

  const read: ReadPage[] = [];
  for (const { file, weight } of ranked) {
    if ((limit > 0 && read.length === Math.max(limit, PAGES_READ)) || weight <= 0) break;
    const page = readOrWarn(file, manual, report);
    if (!page || read.some((earlier) => isVariantOf(earlier, file, page))) continue;
    const match = { file, page, passages: choosePassages(page, question) };
    read.push({ ...match, weight: Math.max(0, weight + rateReading(question, match)) });
  }
  const chosen = read.sort(byWeight).slice(0, limit || undefined);

  // The best page's score is the confidence that any page fits. The others are scaled to it.
  const byWords = Math.max(0, ...chosen.slice(0, 3).map((match) => measureCoverage(question, match)));
  const confidence = Math.max(byWords, closeness([...main.values()], index.main.state.embedding?.noise ?? 1));
  const best = chosen[0]?.weight || 1;
  return {
    matches: chosen.map(({ weight, ...match }) => ({ ...match, score: roundScore((confidence * weight) / best) })),
    contenders: read.filter(({ weight }) => weight >= CONTENDER_SHARE * best).map(({ file }) => file),
  };
}

function rankPages(found: ReadonlyMap<string, Scores>, weights: Weights): RankedPage[] {
  const blend = combiner([...found.values()], weights);
  return [...found].map(([id, evidence]) => ({ file: parsePageId(id), weight: blend(evidence) })).sort(byWeight);
}

function byWeight(a: RankedPage, b: RankedPage): number {
  return b.weight - a.weight || compareText(a.file.names[0], b.file.names[0]);
}

function computePrior({ names, section }: PageFile, inBulk: boolean, { question, projectTools }: Search): number {
  const tool = parentTool(names[0]);
  const bonus =
    POPULARITY_BONUS * findPopularity(names).weight +
    (tool === "git" && GIT_TOPIC.test(question.task) ? GIT_TOPIC_BONUS : 0) -
    (section.startsWith("8") ? ADMINISTRATION_PENALTY : 0);
  if (projectTools.includes(tool)) return bonus + PROJECT_BONUS;
  if (question.words.has(tool) || question.words.has(names[0])) return bonus;
  return bonus - (inBulk ? BULK_PENALTY : tool === names[0] ? 0 : SUBCOMMAND_PENALTY);
}

/** What reading a page adds to the index's weight for it. */
function rateReading(question: Question, match: Omit<Match, "score">): number {
  const { file, page } = match;
  const purpose = [formatTitle(file, page), ...findPopularity(file.names).jobs].join(" ");
  return (
    COVERAGE_BONUS * measureCoverage(question, match) +
    VERB_BONUS * coverage(question.terms.slice(0, 1), purpose) -
    LENGTH_PENALTY * Math.log2((1 + page.passages.length) / USUAL_PASSAGES)
  );
}

/** The share of the question's terms in the title and the two best passages. */
function measureCoverage({ terms }: Question, { file, page, passages }: Omit<Match, "score">): number {
  const texts = passages.matching.slice(0, 2).map(({ tag, text }) => `${tag} ${text}`);
  return coverage(terms, [formatTitle(file, page), ...texts].join(" "));
}

/** Packages install copies of a page under several names, and for several versions of a tool. */
function isVariantOf(earlier: Pick<Match, "file" | "page">, file: PageFile, page: Page): boolean {
  // ls, dir and vdir differ only in the name at the start of the synopsis.
  const usage = ({ synopsis }: Page): string => synopsis.replace(/^\S+/, "");
  const related =
    usage(earlier.page) === usage(page) || parentTool(earlier.file.names[0]) === parentTool(file.names[0]);
  return related && earlier.page.description === page.description;
}

function readOrWarn({ path }: PageFile, manual: Manual, report: Reporter): Page | undefined {
  try {
    return manual.read(path);
  } catch (error) {
    report.warn(messageOf(error));
    return undefined;
  }
}
