/** Finds links: those that a file's comments state, and those elsewhere that point at a file. */

import { posix } from "node:path";
import { type FileScope, overlap, unitsIn } from "../source/scope.ts";
import type { SourceFile } from "../source/source-file.ts";
import { compareText, uniqueBy } from "../support/collections.ts";
import { anchorOf, bareName, unitAtLine } from "../syntax/anchors.ts";
import type { LineRange } from "../syntax/unit.ts";
import type { Block } from "./blocks.ts";
import type { CommentedFile, Files } from "./files.ts";
import { findIfChange, findMentions, findThenChange, LINK_WORDS, type Mentions } from "./mentions.ts";
import { type LinkEnd, resolveFile, resolveMentions } from "./resolve.ts";
import { quote, splitSentences } from "./sentences.ts";

export interface Link {
  /** The code that the comment is about. For `LINT.ThenChange` it is the lines between the two marks. */
  readonly from: LinkEnd;
  /** The place that the comment names. */
  readonly to: LinkEnd;
  /** `lint` is a `LINT.ThenChange`, which asks for a change in one direction only. */
  readonly relation: Mentions["relation"] | "lint";
  readonly comment: { readonly file: string; readonly line: number; readonly text: string };
}

/** A file, and some of its units. */
export type FileUnits = Pick<SourceFile, "path" | "units">;

const LINK_LINE = new RegExp(LINK_WORDS, "i");

/** The links that the wanted blocks of a file state. */
export async function findLinksFrom(
  files: Files,
  file: CommentedFile,
  isWanted: (block: Block) => boolean = () => true,
): Promise<Link[]> {
  const blocks = file.blocks.filter((block) => LINK_LINE.test(block.text.replaceAll("\n", " ")) && isWanted(block));
  const links = await Promise.all(
    blocks.flatMap((block) => [readMarks(files, file, block), readProse(files, file, block)]),
  );
  return uniqueBy(links.flat(), ({ comment, to }) => JSON.stringify([comment.line, to]));
}

/** The keys under which a link to the file, or to one of its units, is found among the link candidates. */
export function listKeys({ path, units }: FileUnits): string[] {
  return [posix.basename(path), ...units.map(({ name }) => bareName(name))];
}

/** The links that may point at the scope. */
export async function findLinksTo(files: Files, scope: FileScope): Promise<Link[]> {
  const isWhole = scope.kind === "file" || !scope.file.language;
  const keys = listKeys(isWhole ? scope.file : { path: scope.path, units: unitsIn(scope) });
  const candidates = await files.linkCandidates({ words: keys, paths: [] });
  if (isWhole) return findLinksMentioning(files, candidates, new Set(keys));
  const plain = (text: string): string => text.toLowerCase().replaceAll("_", "");
  const words = [...keys.slice(1), "LINT.ThenChange"].map(plain);
  // A comment that names only the file reaches a unit through a twin, whose name is then in the comment's file.
  return findLinksMentioning(files, candidates, new Set(keys), (text) => {
    const searched = plain(text);
    return words.some((word) => searched.includes(word));
  });
}

/** The links whose comments mention one of the keys. Only the files that do, and whose text is promising, are parsed. */
export async function findLinksMentioning(
  files: Files,
  candidates: ReadonlyMap<string, readonly string[]>,
  keys: ReadonlySet<string>,
  isPromising?: (text: string) => boolean,
): Promise<Link[]> {
  const wantedIn = (path: string): string[] => candidates.get(path)?.filter((key) => keys.has(key)) ?? [];
  const paths = await files.handWritten([...candidates.keys()].filter((path) => wantedIn(path).length > 0));
  const links = paths.sort(compareText).map(async (path) => {
    if (isPromising && !isPromising(await files.text(path))) return [];
    const [file, wanted] = [await files.commented(path), wantedIn(path)];
    return file ? findLinksFrom(files, file, ({ text }) => wanted.some((key) => text.includes(key))) : [];
  });
  return (await Promise.all(links)).flat();
}

async function readProse(files: Files, file: CommentedFile, block: Block): Promise<Link[]> {
  const sentences = splitSentences(block);
  const isHeader = block.position === "header";
  const unit = isHeader ? undefined : unitAtLine(file.units, (block.subject ?? block.lines).start);
  const lines = isHeader ? undefined : (block.subject ?? unit?.lines ?? block.lines);
  const from = { file: file.path, anchor: unit ? anchorOf(unit, file.units) : "", lines };
  const links = sentences.map(async ({ text }, index): Promise<Link[]> => {
    const mentions = findMentions(text);
    if (!mentions) return [];
    const comment = { file: file.path, ...quote(sentences, index) };
    const ends = await resolveMentions(files, { file, unit }, mentions);
    return ends
      .filter((to) => !isSamePlace(from, to))
      .map((to) => ({ from, to, relation: mentions.relation, comment }));
  });
  return (await Promise.all(links)).flat();
}

function isSamePlace(a: LinkEnd, b: LinkEnd): boolean {
  return a.file === b.file && (!a.lines || !b.lines || overlap(a.lines, b.lines));
}

async function readMarks(files: Files, file: CommentedFile, block: Block): Promise<Link[]> {
  const targets = findThenChange(block.text);
  const range = targets.length > 0 ? listMarkedRanges(file).find(({ closer }) => closer === block) : undefined;
  if (!range) return [];
  const from = toRangeEnd(file, range.lines);
  const comment = { file: file.path, line: block.lines.start, text: block.text.replace(/\s+/g, " ").trim() };
  const links = targets.map(async ({ path, label }): Promise<Link[]> => {
    const named = path === "" ? file : await resolveFile(files, { file, unit: undefined }, path);
    if (!named) return [];
    const other = label ? await files.commented(named.path) : undefined;
    const lines = other && listMarkedRanges(other).find((marked) => marked.label === label)?.lines;
    const to = lines ? toRangeEnd(named, lines) : { file: named.path, anchor: "", lines };
    return isSamePlace(from, to) ? [] : [{ from, to, relation: "lint", comment }];
  });
  return (await Promise.all(links)).flat();
}

/** The lines between each `LINT.IfChange` and its `LINT.ThenChange`. Such ranges may nest. */
function listMarkedRanges({ blocks }: CommentedFile): { label: string; lines: LineRange; closer: Block }[] {
  const open: { label: string; start: number }[] = [];
  return blocks.flatMap((block) => {
    const label = findIfChange(block.text);
    if (label !== undefined) open.push({ label, start: block.lines.end + 1 });
    const opener = /^LINT\.ThenChange/m.test(block.text) ? open.pop() : undefined;
    if (!opener) return [];
    const lines = { start: opener.start, end: Math.max(opener.start, block.lines.start - 1) };
    return [{ label: opener.label, lines, closer: block }];
  });
}

function toRangeEnd({ path, units }: SourceFile, lines: LineRange): LinkEnd {
  const holders = units.filter((unit) => unit.lines.start <= lines.start && lines.end <= unit.lines.end);
  const unit = holders.at(-1);
  return { file: path, anchor: unit ? anchorOf(unit, units) : "", lines };
}
