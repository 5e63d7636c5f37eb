import { delimiter, join } from "node:path";
import { Collection, type Corpus, type Document } from "../../retrieval/collection.ts";
import type { Environment } from "../../support/environment.ts";
import { messageOf } from "../../support/errors.ts";
import { lazy } from "../../support/lazy.ts";
import type { Reporter } from "../../support/reporter.ts";
import { truncate } from "../../support/words.ts";
import { userCacheDir } from "../../workspace/workspace.ts";
import { FAMILIAR_VERSION, findPopularity } from "../familiar.ts";
import { listDirectory, type Manual, type PageFile } from "./manual.ts";
import { type Page, readPage } from "./page.ts";

/**
 * A manual is indexed in two collections. A cloud SDK can have ten times more pages than the rest of the system, which
 * would slow the first answer and skew the word statistics, so such pages go into `bulk`.
 */
export interface ManIndex {
  /** Every option of each page, and embeddings. */
  readonly main: Collection;
  /** Only each page's opening text, without embeddings. */
  readonly bulk: Collection;
}

const MAIN_PAGES = 4000;
/** More pages than this under one tool's name make a suite. git has about 170. */
const SUITE_PAGES = 500;
/** `suggest` indexes this many bulk pages itself. More need `index build man`. */
const MAX_AUTO_PAGES = 1500;
const SUMMARY_LENGTH = 300;

/** Each manual path has its own folder, so switching MANPATH rebuilds nothing. */
export function collectionFolder(manual: Manual, env: Environment, part: keyof ManIndex): string {
  return join(userCacheDir(env), "man", Bun.hash(manual.roots.join(delimiter)).toString(16), part);
}

export function manIndexVersion(manual: Manual): string {
  return `${manual.version} ${FAMILIAR_VERSION}`;
}

export function openManIndex(manual: Manual, env: Environment, report: Reporter): ManIndex {
  const sorted = lazy(() => partitionPages(manual.files(), commandsOnPath(env)));
  const version = manIndexVersion(manual);
  const createCorpus = (part: keyof ManIndex, label: string): Corpus => ({
    label,
    version,
    ids: async () => sorted()[part].map(toPageId),
    async read(id) {
      try {
        const file = parsePageId(id);
        const page = readPage(file.path);
        return page.redirected ? undefined : buildDocument(file, page, part);
      } catch (error) {
        report.warn(messageOf(error));
        return undefined;
      }
    },
  });
  const open = (part: keyof ManIndex, label: string, limit?: number): Collection =>
    new Collection(collectionFolder(manual, env, part), createCorpus(part, label), report, limit);
  return { main: open("main", "man pages"), bulk: open("bulk", "more man pages", MAX_AUTO_PAGES) };
}

/**
 * A document's id is its `PageFile` as JSON, so a search needs no second look-up and a changed file gets a new id. So
 * does a page whose everyday description has changed.
 */
function toPageId(file: PageFile): string {
  const { jobs } = findPopularity(file.names);
  return JSON.stringify(jobs.length > 0 ? { ...file, jobs: Bun.hash.crc32(jobs.join()) } : file);
}

export function parsePageId(id: string): PageFile {
  return JSON.parse(id);
}

/** `git` for `git-commit`, and `gcloud` for `gcloud_auth_login`. */
export function parentTool(name: string): string {
  return name.replace(/(?<=.)[-_].*/, "");
}

/** Popular tools come first, then commands on PATH, their subcommands, and the rest. */
export function partitionPages(
  files: readonly PageFile[],
  commands: ReadonlySet<string>,
): Record<keyof ManIndex, PageFile[]> {
  const byTool = Map.groupBy(files, ({ names }) => parentTool(names[0]));
  const ranked = files
    .map((file) => {
      const tool = parentTool(file.names[0]);
      const onPath = file.names.some((name) => commands.has(name));
      const inSuite = !onPath && (byTool.get(tool)?.length ?? 0) > SUITE_PAGES;
      const priority = 10 * findPopularity(file.names).weight + (onPath ? 2 : commands.has(tool) ? 1 : 0);
      return { file, inSuite, priority };
    })
    .sort((a, b) => b.priority - a.priority);
  const main = new Set(ranked.flatMap(({ file, inSuite }) => (inSuite ? [] : file)).slice(0, MAIN_PAGES));
  return { main: [...main], bulk: files.filter((file) => !main.has(file)) };
}

function commandsOnPath(env: Environment): Set<string> {
  return new Set((env.PATH ?? "").split(delimiter).flatMap(listDirectory));
}

export function formatTitle({ names }: PageFile, { description }: Page): string {
  return `${names.slice(0, 4).join(", ")}: ${description} ${findPopularity(names).jobs[0] ?? ""}`.trim();
}

function buildDocument(file: PageFile, page: Page, part: keyof ManIndex): Document {
  const [name] = file.names;
  const { jobs } = findPopularity(file.names);
  const { description, passages } = page;
  const texts = passages.slice(0, 8).map(({ text }) => text);
  const opening = truncate(texts.join(" "), SUMMARY_LENGTH);
  const rest = part === "main" ? passages.map(({ tag, text }) => `${tag} ${text}`) : [opening];
  return {
    title: formatTitle(file, page),
    passages: [description, ...jobs, ...rest],
    summaries: [...(jobs.length > 0 ? jobs : [description]), `${description}. ${opening}`].map(
      (text) => `${name}: ${text}`,
    ),
  };
}
