import type { Evidence } from "../retrieval/collection.ts";
import { blender, closeness, coverage, roundScore, type Weights } from "../retrieval/ranking.ts";
import { compareText } from "../support/collections.ts";
import { messageOf } from "../support/errors.ts";
import type { Reporter } from "../support/reporter.ts";
import { counted } from "../support/words.ts";
import { familiarityOf } from "./familiar.ts";
import type { Manual, PageFile } from "./man/manual.ts";
import type { Page } from "./man/page.ts";
import { familyOf, pageFileOf, type Shelves, titleOf } from "./man/shelves.ts";
import { choosePassages, type Passages } from "./passages.ts";
import type { Question } from "./question.ts";

export interface Match {
  readonly file: PageFile;
  readonly page: Page;
  /** From 0 to 1. */
  readonly score: number;
  readonly passages: Passages;
}

export interface Search {
  readonly question: Question;
  readonly vector: readonly number[] | undefined;
  /** Tools that the question or the directory points to, such as `cargo` beside a Cargo.toml. */
  readonly projectTools: readonly string[];
  readonly limit: number;
}

interface Weighed {
  readonly file: PageFile;
  readonly weight: number;
}

// Fitted on half of the benchmark's questions, and rounded.
const BY_KEYWORD: Weights = { title: 4.2, body: 2.6, passage: 4.7, similarity: 0 };
const BY_BOTH: Weights = { title: 1.8, body: 2.2, passage: 4.1, similarity: 3.3 };
const FAMILIAR_BONUS = 3;
/** `git-ls-files` is seldom the answer to a question that does not speak of git. */
const SUBCOMMAND_PENALTY = 1.2;
const BULK_PENALTY = 3;
const PROJECT_BONUS = 1;
const BULK_CANDIDATES = 10;

/** The pages that best answer a question. */
export async function matchPages(search: Search, manual: Manual, shelves: Shelves, report: Reporter): Promise<Match[]> {
  const { question, vector, limit } = search;
  const [main, bulk] = await Promise.all([
    shelves.main.search(question.terms, vector),
    shelves.bulk.search(question.terms),
  ]);
  const { postponed } = shelves.bulk.state;
  if (postponed > 0) {
    const left = `${counted(postponed, "man page")}, of large suites or of commands not on PATH`;
    report.warn(`the index is partial: it leaves out ${left}. Run \`ultragit index build man\` to add them.`);
  }

  const ranked = [
    ...weigh(main, vector ? BY_BOTH : BY_KEYWORD).map(({ file, weight }) => ({
      file,
      weight: weight + priorOf(file, false, search),
    })),
    // Among so many pages some always share a few words with the question, so the NAME line must have most of them.
    ...weigh(bulk, BY_KEYWORD)
      .slice(0, BULK_CANDIDATES)
      .map(({ file, weight }) => {
        const page = readOrWarn(file, manual, report);
        const share = page ? coverage(question.terms, titleOf(file, page)) : 0;
        return { file, weight: weight * share ** 2 + priorOf(file, true, search) };
      }),
  ].sort(heaviestFirst);

  const chosen: (Omit<Match, "score"> & Weighed)[] = [];
  for (const { file, weight } of ranked) {
    if ((limit > 0 && chosen.length === limit) || weight <= 0) break;
    const page = readOrWarn(file, manual, report);
    if (!page || chosen.some((earlier) => isVariantOf(earlier, file, page))) continue;
    const passages = choosePassages(page, question);
    chosen.push({ file, page, weight, passages });
  }

  // The best page scores by how well the question was understood at all, and the others in proportion.
  const byWords = Math.max(0, ...chosen.slice(0, 3).map((match) => coverageOf(question, match)));
  const confidence = Math.max(byWords, closeness([...main.values()], shelves.main.state.embedding?.noise ?? 1));
  const best = chosen[0]?.weight ?? 1;
  return chosen.map(({ weight, ...match }) => ({ ...match, score: roundScore((confidence * weight) / best) }));
}

function weigh(found: ReadonlyMap<string, Evidence>, weights: Weights): Weighed[] {
  const blend = blender([...found.values()], weights);
  return [...found].map(([id, evidence]) => ({ file: pageFileOf(id), weight: blend(evidence) })).sort(heaviestFirst);
}

function heaviestFirst(a: Weighed, b: Weighed): number {
  return b.weight - a.weight || compareText(a.file.names[0], b.file.names[0]);
}

function priorOf({ names }: PageFile, inBulk: boolean, { question, projectTools }: Search): number {
  const family = familyOf(names[0]);
  const familiar = FAMILIAR_BONUS * familiarityOf(names).weight;
  if (projectTools.includes(family)) return familiar + PROJECT_BONUS;
  if (question.words.has(family) || question.words.has(names[0])) return familiar;
  return familiar - (inBulk ? BULK_PENALTY : family === names[0] ? 0 : SUBCOMMAND_PENALTY);
}

/** How much of the question the title and the two best passages account for. */
function coverageOf({ terms }: Question, { file, page, passages }: Omit<Match, "score">): number {
  const texts = passages.matching.slice(0, 2).map(({ tag, text }) => `${tag} ${text}`);
  return coverage(terms, [titleOf(file, page), ...texts].join(" "));
}

/** Packages install copies of a page under several names, and for several versions of a tool. */
function isVariantOf(earlier: Pick<Match, "file" | "page">, file: PageFile, page: Page): boolean {
  const related =
    earlier.page.synopsis === page.synopsis || familyOf(earlier.file.names[0]) === familyOf(file.names[0]);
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
