import { renderPretty } from "../../pipeline/render/pretty.ts";
import { renderText } from "../../pipeline/render/text.ts";
import { estimateTokens } from "../../support/words.ts";
import { type Cut, trimUntil } from "../results/trim.ts";
import type { WhyResult } from "./result.ts";
import { whyView } from "./view.ts";

export const DEFAULT_REASONS = 3;

/** The most lines that an answer takes on a terminal of the usual width. */
const SCREEN = { width: 80, color: false };
const MAX_LINES = { lines: 25, unit: 25, file: 50, directory: 50 };
/** Room for `$schema` and the warning, which are added afterwards. */
const RESERVED_TOKENS = 30;

type List =
  | "notes"
  | "dependents"
  | "comments"
  | "reasons"
  | "hotspots"
  | "entry_points"
  | "documents"
  | "companions"
  | "busiest"
  | "used_by"
  | "tests"
  | "people";

/** Drops the last item of a list that has more than `keep`. */
function shorten(list: List, noun: string, keep: number, plural?: string): Cut<WhyResult> {
  return [noun, (result) => result[list].length > keep && result[list].pop(), plural];
}

/** In order of importance, least first. The best note, comment and reason always stay. */
const CUTS: readonly Cut<WhyResult>[] = [
  ["note's reasoning", ({ notes }) => dropReasoning(notes), "notes' reasonings"],
  shorten("comments", "comment", 3),
  shorten("tests", "test", 2),
  shorten("companions", "companion", 1),
  shorten("documents", "document", 2),
  shorten("hotspots", "hotspot", 3),
  shorten("entry_points", "entry point", 3),
  shorten("dependents", "dependent", 2),
  shorten("comments", "comment", 2),
  shorten("notes", "note", 4),
  shorten("reasons", "reason", 2),
  shorten("comments", "comment", 1),
  shorten("people", "person", 1, "people"),
  shorten("tests", "test", 0),
  shorten("used_by", "user", 0),
  ["description", (result) => result.about && delete result.about],
  shorten("busiest", "busy path", 0),
  shorten("companions", "companion", 0),
  shorten("documents", "document", 0),
  shorten("hotspots", "hotspot", 0),
  shorten("entry_points", "entry point", 0),
  shorten("reasons", "reason", 1),
  shorten("dependents", "dependent", 0),
  shorten("notes", "note", 1),
];

export function fitScreen(result: WhyResult): WhyResult {
  const countLines = (each: WhyResult): number => renderPretty(whyView(each), SCREEN).split("\n").length - 1;
  return trimUntil(result, CUTS, (each) => countLines(each) <= MAX_LINES[each.kind]);
}

/** Counts the tokens of the format that will be printed. */
export function fitTokens(result: WhyResult, maxTokens: number, format: string): WhyResult {
  const print = (each: WhyResult): string => (format === "json" ? JSON.stringify(each) : renderText(whyView(each)));
  return trimUntil(result, CUTS, (each) => estimateTokens(print(each)) + RESERVED_TOKENS <= maxTokens);
}

function dropReasoning(notes: WhyResult["notes"]): unknown {
  const note = notes.findLast(({ reasoning }) => reasoning);
  return note && Object.assign(note, { reasoning: null });
}
