import { unique } from "../support/collections.ts";
import { truncate } from "../support/words.ts";
import type { Page } from "./man/page.ts";
import type { Paragraph } from "./man/roff.ts";
import { isOption, type Passages, summarizeOption } from "./passages.ts";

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
const LONGEST_OPTION = 50;
const MOST_TOOLS = 5;
const MOST_OPTIONS = 40;
/** The synopsis costs as much as several options, so it waits until this many are shown. */
const OPTIONS_BEFORE_SYNOPSIS = 4;

/** One line: the tools' names, and the first one's options that best fit the question. */
export function listTools(sources: readonly Source[], count: number): string {
  const tools = sources.slice(0, MOST_TOOLS).map(({ name, page, passages }, rank) => {
    // A correction should offer options even where none shares a word with the question.
    const candidates = count > 1 ? [...passages.matching, ...passages.common] : passages.matching;
    const options = rank === 0 ? unique(candidates).filter(isOption).slice(0, count).map(writeOption) : [];
    return spellCommand(name, page) + (options.length > 0 ? ` (${options.join("; ")})` : "");
  });
  return tools.join(", ");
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
function listLines({ name, page, passages: { matching, common } }: Source, rank: number): Line[] {
  const options = unique([...matching, ...common]).filter(isOption);
  const step = rank + 1;
  return [
    { text: `${spellCommand(name, page)}: ${truncate(page.description, LONGEST_DESCRIPTION)}`, priority: 0 },
    { text: `  Usage: ${truncate(page.synopsis, LONGEST_SYNOPSIS)}`, priority: step * (OPTIONS_BEFORE_SYNOPSIS + 0.5) },
    ...options
      .slice(0, MOST_OPTIONS)
      .map((option, index) => ({ text: `  ${writeOption(option)}`, priority: step * (index + 1) })),
  ];
}

/** `git log` for the page git-log, and `awk` for that of its implementation. */
function spellCommand(name: string, { synopsis }: Page): string {
  const spaced = name.replace("-", " ");
  return synopsis.includes(spaced) ? spaced : name.replace(/^[gm]awk$/, "awk");
}

function writeOption(option: Paragraph): string {
  const spelling = option.tag.split(", ").at(-1) ?? "";
  return `${truncate(spelling, LONGEST_TAG)}: ${summarizeOption(option, LONGEST_OPTION)}`;
}
