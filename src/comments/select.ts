/** Chooses and ranks the comments on a scope, from blocks and links that are already read. It does no I/O. */

import { EXAMPLE_FILE, TEST_FILE, TEST_MODULE } from "../languages/patterns.ts";
import { type FileScope, overlap, rangesOf, unitsIn } from "../source/scope.ts";
import { compareText, uniqueBy } from "../support/collections.ts";
import { unitAtLine } from "../syntax/anchors.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import type { Block } from "./blocks.ts";
import { classify, STRONG_WEIGHT } from "./classify.ts";
import type { Link } from "./links.ts";
import { findIfChange } from "./mentions.ts";
import { ADJACENT, rateCloseness } from "./nearby.ts";
import type { LinkEnd } from "./resolve.ts";
import { quote, splitSentences } from "./sentences.ts";

export const COMMENT_KINDS = ["constraint", "link", "reason"] as const;

export interface CodeComment {
  /** Where the comment stands, which for a link may be outside the scope. */
  readonly file: string;
  readonly line: number;
  /** As written, on one line and without markers. Of a long comment it is the part that matters. */
  readonly text: string;
  readonly kind: (typeof COMMENT_KINDS)[number];
  /** The place that a link names. */
  readonly target?: { readonly file: string; readonly anchor: string };
  /** Both ends of a link, and whether the scope holds its comment or only the place that it names. */
  readonly link?: Link & { readonly direction: "outgoing" | "incoming" };
}

export interface Rated extends CodeComment {
  readonly rank: number;
}

/** A whole file has many comments to show, so each gets fewer characters. */
const BRIEF_LENGTH = 160;
const LINK_WEIGHT = { lint: 1, sync: 0.95, copy: 0.75 };

/** Rates how closely each block belongs to the scope, from 0 to 1. */
export function rateBlocks(scope: FileScope, blocks: readonly Block[]): (block: Block) => number {
  if (scope.kind === "file") return (block) => rateReach(scope.file.units, block);
  if (scope.kind === "lines") return rateCloseness(scope.file.text, blocks, scope.lines);
  const ranges = unitsIn(scope).map(({ lines }) => lines);
  return ({ lines, subject, position }) => {
    if (position === "header") return 0;
    if (scope.units.some((unit) => unit.lines.start === subject?.start)) return 1;
    return ranges.some((range) => overlap(range, lines) || range.start === subject?.start) ? 0.9 : 0;
  };
}

/** How much of its file a block speaks for. One within a function is mostly about the next few lines. */
function rateReach(units: readonly Unit[], { lines, position }: Block): number {
  const unit = unitAtLine(units, lines.start);
  if (unit && TEST_MODULE.test(unit.name)) return 0.2;
  if (position === "doc") return 0.8;
  return unit?.type === "function" || unit?.type === "method" ? 0.6 : 1;
}

/** The constraints and reasons among the blocks. A block that states one of `links` is shown as that link instead. */
export function rateComments(scope: FileScope, blocks: readonly Block[], links: readonly Link[]): Rated[] {
  const closenessOf = rateBlocks(scope, blocks);
  const linkLines = links.filter(({ comment }) => comment.file === scope.path).map(({ comment }) => comment.line);
  return blocks.flatMap((block): Rated[] => {
    const closeness = closenessOf(block);
    if (closeness === 0 || findIfChange(block.text) !== undefined) return [];
    const sentences = splitSentences(block);
    const explainsLines =
      scope.kind === "lines" && closeness >= ADJACENT && sentences.some(({ text }) => /\S \S/.test(text));
    const found =
      classify(sentences) ?? (explainsLines ? ({ kind: "reason", weight: 0, index: 0 } as const) : undefined);
    if (!found) return [];
    const { kind, weight, index } = found;
    // The reasons in a function's documentation, or anywhere in a file, are mostly about other lines.
    if (kind === "reason" && (scope.kind === "file" || closeness <= 0.1)) return [];
    // So is a plain "must" there, or in a function of the file.
    const isRemote = closeness <= 0.1 || (scope.kind === "file" && closeness < 1);
    if (isRemote && weight < STRONG_WEIGHT) return [];
    const quoted = quote(sentences, index, scope.kind === "file" ? BRIEF_LENGTH : undefined);
    const last = sentences[index]?.line ?? quoted.line;
    if (linkLines.some((line) => line >= quoted.line && line <= last)) return [];
    const rank =
      scope.kind === "lines" ? closeness + weight / 4 : closeness * (kind === "reason" ? weight * 0.6 : weight);
    return [{ file: scope.path, ...quoted, kind, rank }];
  });
}

/** Whether an end of a link concerns the scope. A link to a whole file says nothing about one function in it. */
export function touches(scope: FileScope, { file, lines }: LinkEnd): boolean {
  if (file !== scope.path) return false;
  if (scope.kind === "file") return true;
  const ranges: LineRange[] = scope.kind === "units" ? unitsIn(scope).map(({ lines }) => lines) : rangesOf(scope);
  return lines !== undefined && ranges.some((range) => overlap(range, lines));
}

export function rateLink(link: Link, direction: "outgoing" | "incoming"): Rated {
  const { comment, to, relation } = link;
  const target = { file: to.file, anchor: to.anchor };
  const rank = LINK_WEIGHT[relation] - (to.lines ? 0 : 0.1);
  return { ...comment, kind: "link", target, link: { ...link, direction }, rank };
}

/** Best first. Tests and examples come last, and a constraint that is repeated word for word is kept once. */
export function rankComments(comments: readonly Rated[]): CodeComment[] {
  const rankOf = ({ rank, file }: Rated): number => (TEST_FILE.test(file) || EXAMPLE_FILE.test(file) ? rank / 3 : rank);
  const ranked = comments.toSorted((a, b) => rankOf(b) - rankOf(a) || compareText(a.file, b.file) || a.line - b.line);
  const keyOf = ({ file, line, text, link }: Rated): string => (link ? JSON.stringify([file, line, link.to]) : text);
  return uniqueBy(ranked, keyOf).map(({ rank: _, ...comment }) => comment);
}
