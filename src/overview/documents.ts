import { posix } from "node:path";
import { escapePattern, type GrepLine, grep } from "../git/grep.ts";
import { TEST_FILE } from "../languages/patterns.ts";
import { findExcluded } from "../source/excluded.ts";
import type { Scope } from "../source/scope.ts";
import { compareText, isDefined, uniqueBy } from "../support/collections.ts";
import { isWithin } from "../support/paths.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { findHeadings, MARKDOWN, README } from "./markdown.ts";

/** A place in a Markdown file that names the code. */
export interface DocumentMention {
  readonly file: string;
  readonly line: number;
  /** The heading above that line, or the document's title if it names the code throughout. */
  readonly title: string;
}

/** These name nearly everything once, and explain none of it. */
const CHANGE_LOG = /(?:^|\/)(?:change(?:log|s|set)|history|news|releas(?:e|ing)|relnotes|\.changeset)[^/]*(?:\/|$)/i;
/** A name that is unlikely to be an ordinary word: `camelCase` or `snake_case`. */
const DISTINCTIVE_NAME = /^(?=.{8})\w*(?:[a-z][A-Z]|[a-z]_[a-z])\w*$/;
/** Most projects have these, and they say nothing about the code. */
const FORMALITY = /(?:^|\/)(?:licen[cs]e|code[-_]of[-_]conduct|authors|pull_request_template)\.\w+$/i;
const PATH_WEIGHT = 3;
/** With this many mentions, the code is a topic of the whole document. */
const MENTIONS_OF_TOPIC = 4;

/** The documents in a directory, then those that mention its path or the given names, the most mentions first. */
export async function findDocuments(
  workspace: Workspace,
  snapshot: Snapshot,
  { kind, path }: Scope,
  names: readonly string[],
  limit: number,
): Promise<DocumentMention[]> {
  const all = await snapshot.filesUnder(".");
  const documents = all.filter(
    (file) => MARKDOWN.test(file) && !CHANGE_LOG.test(file) && !FORMALITY.test(file) && file !== path,
  );
  const spelling = path === "." ? undefined : shortestSpelling(path, all);
  const terms = [spelling, ...names.filter((name) => DISTINCTIVE_NAME.test(name))].filter(isDefined);
  const query = { pattern: terms.map(escapePattern).join("|"), flags: ["-w"] };
  const found =
    terms.length > 0
      ? (await grep(workspace.repo.git, snapshot, query, documents)).files
      : new Map<string, GrepLine[]>();

  const namesPath = ({ text }: GrepLine): boolean => spelling !== undefined && text.includes(spelling);
  const mentions = [...found]
    .filter(([file]) => !TEST_FILE.test(file))
    .map(([file, lines]) => ({
      file,
      line: (lines.find(namesPath) ?? lines[0])?.line ?? 1,
      isWhole: lines.length >= MENTIONS_OF_TOPIC,
      weight: lines.length + PATH_WEIGHT * lines.filter(namesPath).length,
    }))
    .sort((a, b) => b.weight - a.weight || compareText(a.file, b.file));
  const isReadme = (file: string): number => Number(README.test(posix.basename(file)));
  const own = documents
    .filter((file) => kind === "directory" && posix.dirname(file) === path)
    .sort((a, b) => isReadme(b) - isReadme(a))
    .map((file) => ({ file, line: 1, isWhole: true }));

  const candidates = uniqueBy([...own, ...mentions], ({ file }) => file);
  const excluded = await findExcluded(
    workspace,
    snapshot,
    candidates.map(({ file }) => file),
  );
  const titled = candidates
    .filter(({ file }) => !excluded.has(file))
    .slice(0, limit)
    .map(async ({ file, line, isWhole }) => ({
      file,
      line,
      title: await findTitle(snapshot, file, isWhole ? 0 : line),
    }));
  return Promise.all(titled);
}

/** The shortest end of a path that no other path shares. One word alone could be any word, unless it has an extension. */
function shortestSpelling(path: string, files: readonly string[]): string {
  const segments = path.split("/");
  const others = files.filter((file) => !isWithin(file, path));
  for (let start = segments.length - 1; start > 0; start--) {
    const tail = segments.slice(start).join("/");
    if (/[./]/.test(tail) && !others.some((file) => `/${file}/`.includes(`/${tail}/`))) return tail;
  }
  return /[./]/.test(path) ? path : `${path}/`;
}

/** The nearest heading at or above a line, or else the file's title. */
async function findTitle(snapshot: Snapshot, file: string, line: number): Promise<string> {
  const bytes = (await snapshot.read(file))?.bytes;
  const headings = findHeadings((bytes && decodeSource(bytes)) ?? "");
  const heading = headings.findLast((each) => each.line <= line) ?? headings.find(({ isTitle }) => isTitle);
  return heading?.title ?? posix.basename(file);
}
