import type { Link, LinkEnd } from "../../comments/index.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { unitNameAt } from "../../lineage/units/diff.ts";
import type { Ports } from "../../pipeline/index.ts";
import type { Diff, Side } from "../diff.ts";
import { type Hunk, isInside, sliceLines } from "../hunks.ts";
import { locateHunk } from "../places.ts";
import { identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

/** A comment that names a longer file as a whole means some part of it. */
const SMALL_FILE_LINES = 100;
/** A word that is on at most this many lines of such a file tells which part. */
const RARE_WORD_LINES = 5;

/** A link of which the diff changes the code at `end`, and not that at `other`. */
interface OneSided {
  readonly link: Link;
  readonly end: LinkEnd;
  readonly other: LinkEnd;
  readonly file: FileDiff;
  readonly hunks: readonly Hunk[];
}

/** The links are those of the old side, so a link that comes with the diff asks nothing of it. */
export async function findOneSidedLinks(diff: Diff, ports: Readonly<Record<Side, Ports>>): Promise<RaisedFinding[]> {
  const changed = diff.files.filter((file) => diff.changesCodeOf(file) && !diff.excluded.has(file.path));
  const touched = Map.groupBy(
    diff.units.flatMap(({ before }) => (before && diff.touches("before", unitNameAt(before)) ? before : [])),
    (side) => side.diff,
  );
  const places = changed.flatMap((file) =>
    file.before ? { path: file.before.path, units: touched.get(file)?.map(({ unit }) => unit) ?? [] } : [],
  );
  if (places.length === 0) return [];
  const findings: RaisedFinding[] = [];
  for (const link of await ports.before.comments.linksTouching(places)) {
    const [from, to] = [findHunksAt(diff, link.from), findHunksAt(diff, link.to)];
    if (from.length > 0 && to.length > 0) continue;
    const [end, other, hunks] = from.length > 0 ? [link.from, link.to, from] : [link.to, link.from, to];
    const file = changed.find(({ before }) => before?.path === end.file);
    if (!file) continue;
    const oneSided = { link, end, other, file, hunks };
    const [hunk] = end.lines ? hunks : await keepRelated(diff, oneSided, ports.before);
    if (hunk && (await stillHolds(diff, link, ports.after))) findings.push(describe(diff, oneSided, hunk));
  }
  return findings;
}

/** The hunks that change the code at one end of a link. Moving or reformatting its unit changes nothing. */
function findHunksAt(diff: Diff, end: LinkEnd): Hunk[] {
  const file = diff.fileAt("before", end.file);
  if (!file) return [];
  const { lines } = end;
  const hunks = diff.codeHunksOf(file);
  if (!lines) return hunks;
  if (diff.linesOf(file).before[lines.end]?.includes("LINT.ThenChange")) {
    // A line that is added first or last lies between the marks too.
    return hunks.filter(({ before }) => isInside(before, { start: lines.start - 1, end: lines.end + 1 }));
  }
  if (end.anchor !== "" && !diff.touches("before", end)) return [];
  const { before: was, after: is } = diff.unitAt("before", end) ?? {};
  const newEnd = is?.diff === file && was?.unit.lines.end === lines.end ? is.unit.lines.end : 0;
  const extendsUnit = ({ before, after }: Hunk): boolean => before.end === lines.end && after.start <= newEnd;
  return hunks.filter((hunk) => isInside(hunk.before, lines) || extendsUnit(hunk));
}

/** In a long file, the hunks that have or are near a rare word which the other end has too. */
async function keepRelated(diff: Diff, { file, hunks, other }: OneSided, { code }: Ports): Promise<readonly Hunk[]> {
  const lines = diff.linesOf(file).before;
  if (lines.length <= SMALL_FILE_LINES || !other.lines || !file.after) return hunks;
  const otherLines = sliceLines((await code.readSource(other.file))?.text.split("\n") ?? [], other.lines);
  const wordsByLine = lines.map((line) => listWords([line]));
  const isRare = (word: string): boolean => wordsByLine.filter((words) => words.has(word)).length <= RARE_WORD_LINES;
  const rare = new Set(listWords(otherLines).values().filter(isRare));
  return hunks.filter((hunk) => !listWords(diff.editOf(file, [hunk]).before).isDisjointFrom(rare));
}

/** Names are split, since `listenPort` in one language is `listen_port` in another. */
function listWords(lines: readonly string[]): Set<string> {
  const words = lines.join("\n").match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}|\d{2,}/g) ?? [];
  return new Set(words.map((word) => word.toLowerCase()));
}

/** A diff that removes the comment ends the link. */
async function stillHolds(diff: Diff, { comment, to }: Link, { comments }: Ports): Promise<boolean> {
  const file = diff.fileAt("before", comment.file);
  const line = { start: comment.line, end: comment.line };
  if (!file || !diff.hunksOf(file).some(({ before }) => isInside(before, line))) return true;
  const target = diff.successorOf(to)?.file;
  const links = file.after ? await comments.linksTouching([{ path: file.path, units: [] }]) : [];
  return links.some((link) => link.comment.file === file.path && link.to.file === target);
}

function describe(diff: Diff, { link: { comment }, end, other, file }: OneSided, hunk: Hunk): RaisedFinding {
  const place = locateHunk(file, hunk);
  const { file: path, anchor } = diff.successorOf(other) ?? other;
  const untouched = anchor ? `${anchor} in ${path}` : path;
  return raiseFinding("links", [identityOf(end), identityOf(other)], place, {
    text: `${place.anchor || place.file} is changed, but ${untouched} is not: "${comment.text}"`,
    quote: comment.text,
    commit: null,
    related: [{ file: path, anchor, line: other.lines ? diff.lineAfter(other.file, other.lines.start) : null }],
  });
}
