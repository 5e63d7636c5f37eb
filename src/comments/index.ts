/**
 * What the code says about itself. Comments are quoted from the source each time, and never stored as notes.
 *
 * - A **block** is one comment or docstring, or a run of line comments. Its **subject** is the code that it is about.
 * - A **constraint** states a rule that a change must keep. A **reason** says why the code is as it is.
 * - A **link** ties its subject to another place in the repository, as in "keep in sync with X". The paths and names
 *   in its sentence are its **mentions**, and it counts only if one of them resolves.
 *
 * `files.ts`, `read.ts` and `scan.ts` do all the I/O. `links.ts` and `resolve.ts` read through them, and the rest is pure.
 */

import { TEST_FILE } from "../languages/patterns.ts";
import { type FileScope, type Scope, wholeFile } from "../source/scope.ts";
import { compareText, isDefined, uniqueBy } from "../support/collections.ts";
import { memoize } from "../support/lazy.ts";
import { isWithin } from "../support/paths.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { CONSTRAINT_WORDS, classify } from "./classify.ts";
import { type Files, mayHaveComments, openFiles } from "./files.ts";
import { type FileUnits, findLinksFrom, findLinksMentioning, findLinksTo, type Link, listKeys } from "./links.ts";
import { joinRoughly } from "./mentions.ts";
import { type CodeComment, type Rated, rankComments, rateBlocks, rateComments, rateLink, touches } from "./select.ts";
import { splitSentences } from "./sentences.ts";

export type { LinkEnd } from "./resolve.ts";
export type { CodeComment, Link };

/** Read-only access to the comments of one snapshot. */
export interface CommentSource {
  /**
   * Best first, with the links elsewhere that point at the scope. For lines: the comments that explain them. For units:
   * the constraints, reasons and links in and above them. For a file or directory: its constraints and links.
   */
  commentsOn(scope: Scope): Promise<CodeComment[]>;
  /** The first paragraph of the comment that documents a whole file. */
  headerOf(path: string): Promise<string | undefined>;
  /** Every link that one of these files states, and those that name one of them or one of the given units. */
  linksTouching(places: readonly FileUnits[]): Promise<Link[]>;
}

/** How many of a directory's files are parsed for their constraints: those whose lines promise the strongest. */
const DIRECTORY_FILES = 12;
/** This leaves out a plain "must", and all but the most emphatic rules within functions. */
const DIRECTORY_MIN_RANK = 0.54;

export function openComments(workspace: Workspace, snapshot: Snapshot): CommentSource {
  const files = openFiles(workspace, snapshot);
  return {
    commentsOn: memoize(async (scope: Scope) =>
      rankComments(await (scope.kind === "directory" ? rateDirectory(files, scope.path) : rateFile(files, scope))),
    ),
    async headerOf(path) {
      const headers = (await files.commented(path))?.blocks.filter(({ position }) => position === "header") ?? [];
      const sentences = headers.map(splitSentences).find(({ length }) => length > 0);
      return sentences
        ?.filter(({ paragraph }) => paragraph === 0)
        .map(({ text }) => text)
        .join(" ");
    },
    linksTouching: (places) => findLinksTouching(files, places),
  };
}

async function rateFile(files: Files, scope: FileScope): Promise<Rated[]> {
  const [file, mentioning] = await Promise.all([files.commented(scope.path), findLinksTo(files, scope)]);
  const incoming = mentioning.filter(({ from, to }) => touches(scope, to) && !touches(scope, from));
  if (!file) return [];
  const closenessOf = rateBlocks(scope, file.blocks);
  const own = await findLinksFrom(files, file, (block) => closenessOf(block) > 0 || block.text.includes("LINT."));
  const outgoing = own.filter((link) => link.relation !== "lint" || touches(scope, link.from));
  return [
    ...outgoing.map((link) => rateLink(link, "outgoing")),
    ...incoming.map((link) => rateLink(link, "incoming")),
    ...rateComments(scope, file.blocks, own),
  ];
}

async function rateDirectory(files: Files, directory: string): Promise<Rated[]> {
  const isInside = (path: string): boolean => isWithin(path, directory);
  const [promising, candidates, byName] = await Promise.all([
    findPromisingFiles(files, directory),
    files.linkCandidates(),
    files.byName(),
  ]);
  // The directory's units are unknown without parsing it, so a link from outside is found by the file that it names.
  const keys = [...byName].filter(([, paths]) => paths.some(isInside)).map(([name]) => name);
  const [outgoing, mentioning] = await Promise.all([
    findLinksIn(files, [...candidates.keys()].filter(isInside)),
    findLinksMentioning(files, candidates, new Set(keys)),
  ]);
  const incoming = mentioning.filter(({ from, to }) => isInside(to.file) && !isInside(from.file));
  return [
    ...outgoing.map((link) => rateLink(link, "outgoing")),
    ...incoming.map((link) => rateLink(link, "incoming")),
    ...(await Promise.all(promising.map(files.commented)))
      .filter(isDefined)
      .flatMap((file) => rateComments(wholeFile(file), file.blocks, outgoing))
      .filter(({ rank }) => rank >= DIRECTORY_MIN_RANK),
  ];
}

async function findPromisingFiles(files: Files, directory: string): Promise<string[]> {
  const weights = await files.scan({
    name: "constraints",
    pattern: CONSTRAINT_WORDS,
    flags: ["-i", "-w", "-C1"],
    digest: (lines, path) =>
      mayHaveComments(path)
        ? classify(splitSentences({ text: joinRoughly(lines), lines: { start: 1, end: 1 } }))
        : undefined,
  });
  const ranked = [...weights]
    .filter(([path, { kind }]) => kind === "constraint" && isWithin(path, directory))
    .map(([path, { weight }]) => ({ path, weight: TEST_FILE.test(path) ? weight / 3 : weight }))
    .sort((a, b) => b.weight - a.weight || compareText(a.path, b.path))
    .map(({ path }) => path);
  return (await files.handWritten(ranked)).slice(0, DIRECTORY_FILES);
}

async function findLinksIn(files: Files, paths: readonly string[]): Promise<Link[]> {
  const commented = (await Promise.all((await files.handWritten(paths)).sort(compareText).map(files.commented))).filter(
    isDefined,
  );
  return (await Promise.all(commented.map((file) => findLinksFrom(files, file)))).flat();
}

async function findLinksTouching(files: Files, places: readonly FileUnits[]): Promise<Link[]> {
  const paths = places.map(({ path }) => path);
  const keys = new Set(places.flatMap(listKeys));
  const candidates = await files.linkCandidates({ words: [...keys], paths });
  const [outgoing, mentioning] = await Promise.all([
    findLinksIn(
      files,
      paths.filter((path) => candidates.has(path)),
    ),
    findLinksMentioning(files, candidates, keys),
  ]);
  const wanted = new Set(paths);
  const links = [...outgoing, ...mentioning.filter(({ to }) => wanted.has(to.file))];
  return uniqueBy(links, ({ comment, to }) => JSON.stringify([comment.file, comment.line, to]));
}
