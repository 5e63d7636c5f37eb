import { toTerms } from "../retrieval/terms.ts";
import { unique } from "../support/collections.ts";
import { truncate } from "../support/words.ts";
import { commandName } from "./man/manual.ts";
import type { Page } from "./man/page.ts";
import type { Paragraph } from "./man/roff.ts";
import { isOption, type Passages, summarizeOption } from "./passages.ts";
import type { Question } from "./question.ts";

/** A page to quote from, with the passages that fit the question. */
export interface Source {
  readonly name: string;
  readonly page: Page;
  readonly passages: Passages;
}

interface Line {
  readonly text: string;
  /** Lower numbers get into the prompt first. */
  readonly priority: number;
}

const LONGEST_DESCRIPTION = 60;
const LONGEST_SYNOPSIS = 200;
const LONGEST_TAG = 40;
const LONGEST_OPTION = 60;
const MOST_OPTIONS = 40;
/** The synopsis costs as much as several options, so it waits until this many are shown. */
const OPTIONS_BEFORE_SYNOPSIS = 4;
/** A small model uses any option that it is shown, so one word in common with the question is not enough. */
const FEWEST_SHARED_TERMS = 2;
const OPTIONS_IN_CORRECTION = 3;

/** The NAME line, and the best option if it plainly answers the question. */
export function writeHint(source: Source, { terms }: Question): string {
  const title = writeTitle(source);
  const option = source.passages.matching.find(isOption);
  const line = option ? writeOption(option) : "";
  const shared = new Set(toTerms(line)).intersection(new Set(terms)).difference(new Set(toTerms(title)));
  return shared.size >= FEWEST_SHARED_TERMS ? `${title}\n${line}` : title;
}

/** The NAME line, and options to use in place of a wrong one. */
export function writeCorrection(source: Source): string {
  return [writeTitle(source), ...listOptions(source).slice(0, OPTIONS_IN_CORRECTION).map(writeOption)].join("\n");
}

/** The most useful lines of the pages, best page first, in at most `budget` characters. */
export function writeExcerpts(sources: readonly Source[], budget: number): string {
  const lines = sources.flatMap(listLines);
  const chosen = new Set<Line>();
  let left = budget;
  for (const line of lines.toSorted((a, b) => a.priority - b.priority)) {
    left -= line.text.length + 1;
    if (left < 0) break;
    chosen.add(line);
  }
  return lines.flatMap((line) => (chosen.has(line) ? line.text : [])).join("\n");
}

/** Every page's NAME line comes before any option, and a better page gets more options. */
function listLines(source: Source, rank: number): Line[] {
  const step = rank + 1;
  const usage = `  Usage: ${truncate(source.page.synopsis, LONGEST_SYNOPSIS)}`;
  return [
    { text: writeTitle(source), priority: 0 },
    { text: usage, priority: step * (OPTIONS_BEFORE_SYNOPSIS + 0.5) },
    ...listOptions(source).map((option, index) => ({ text: writeOption(option), priority: step * (index + 1) })),
  ];
}

function listOptions({ passages: { matching, common } }: Source): Paragraph[] {
  return unique([...matching, ...common])
    .filter(isOption)
    .slice(0, MOST_OPTIONS);
}

/** It has `git log` for the page git-log, and `awk` for that of its implementation. */
function writeTitle({ name, page: { synopsis, description } }: Source): string {
  const spaced = name.replace("-", " ");
  return `${synopsis.includes(spaced) ? spaced : commandName(name)}: ${truncate(description, LONGEST_DESCRIPTION)}`;
}

function writeOption(option: Paragraph): string {
  const spelling = option.tag.split(", ").at(-1) ?? "";
  return `  ${truncate(spelling, LONGEST_TAG)}: ${summarizeOption(option, LONGEST_OPTION)}`;
}
