import { languageOf } from "../../languages/index.ts";
import type { OffsetRange } from "../../syntax/lines.ts";
import { lineIndex } from "../../syntax/lines.ts";
import { type ParsedCode, parseStatements, type Statement } from "../../syntax/statements.ts";
import type { LineRange } from "../../syntax/unit.ts";
import type { FileVersion } from "../units/versions.ts";
import { align, findGaps, type Gap } from "./align.ts";

export interface FileText extends FileVersion {
  readonly text: string;
}

export type ParsedFile = FileText & ParsedCode;

interface LineChange {
  /** For each line of the newer version, from 0, its index in the older one, or -1. Indentation is ignored. */
  readonly origins: readonly number[];
  readonly differences: readonly Gap[];
}

/** Two versions of a file, parsed where they differ. A version that does not exist has an empty text. */
export interface FileChange extends LineChange {
  readonly newer: ParsedFile;
  readonly older: ParsedFile;
  /** Whether every difference was parsed. */
  readonly isWhole: boolean;
}

/**
 * Parses the `followed` ranges of the newer version and what stood in their place, and with `"all"` every other place
 * where the versions differ.
 */
export async function compareFiles(
  newer: FileText,
  older: FileText,
  followed: readonly OffsetRange[],
  extent: "followed" | "all",
  { origins, differences }: LineChange = alignLines(newer.text, older.text),
): Promise<FileChange> {
  const gaps = extent === "all" ? differences : [];
  const lineOf = lineIndex(newer.text);
  const ranges = followed.map(({ start, end }) => ({ start: lineOf(start), end: lineOf(end - 1) }));
  // An empty side of a gap still touches the line before it.
  const toLines = ({ start, end }: OffsetRange): LineRange => ({ start: Math.min(start + 1, end), end });
  const wanted = [...ranges, ...gaps.map((gap) => toLines(gap.newer))];
  const oldWanted = [...ranges.map((range) => findPlace(origins, range)), ...gaps.map((gap) => toLines(gap.older))];
  const isWhole = differences.every((gap) =>
    wanted.some(({ start, end }) => start <= gap.newer.start + 1 && gap.newer.end <= end),
  );
  return { newer: await parse(newer, wanted), older: await parse(older, oldWanted), origins, differences, isWhole };
}

function alignLines(newer: string, older: string): LineChange {
  const [lines = [], oldLines = []] = [newer, older].map((text) => text.split("\n").map((line) => line.trim()));
  const origins = align(lines, oldLines);
  return { origins, differences: findGaps(origins, oldLines.length) };
}

/** The older lines that stood where these lines stand: those between the nearest unchanged lines around them. */
export function findPlace(origins: readonly number[], { start, end }: LineRange): LineRange {
  let [above, below] = [start - 2, end];
  while (above >= 0 && origins[above] === -1) above--;
  while (origins[below] === -1) below++;
  return { start: (origins[above] ?? -1) + 2, end: origins[below] ?? Number.MAX_SAFE_INTEGER };
}

/** The statement that starts with a range. The same text may parse differently in another version, and is then taken as it is. */
export function findStatement(file: ParsedCode, { start, end }: OffsetRange): Statement {
  const found = file.statements.findLast((statement) => statement.start === start && statement.end >= end);
  if (found) return found;
  const lineOf = lineIndex(file.text);
  const lines = { start: lineOf(start), end: lineOf(end - 1) };
  const parent = file.statements.findLast((statement) => statement.start <= start && end <= statement.end);
  const children = parent?.children.filter((child) => start <= child.start && child.end <= end) ?? [];
  return { kind: "entry", start, end, lines, parent, children, owner: parent?.owner };
}

async function parse(version: FileText, wanted: readonly LineRange[]): Promise<ParsedFile> {
  const { file, text } = version;
  return { ...version, ...(await parseStatements(text === "" ? undefined : languageOf(file, text), text, wanted)) };
}
