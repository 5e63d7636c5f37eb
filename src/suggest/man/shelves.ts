import { delimiter, join } from "node:path";
import { Collection, type Corpus, type Document } from "../../retrieval/collection.ts";
import type { Environment } from "../../support/environment.ts";
import { messageOf } from "../../support/errors.ts";
import { lazy } from "../../support/lazy.ts";
import type { Reporter } from "../../support/reporter.ts";
import { clipped } from "../../support/words.ts";
import { userCacheDir } from "../../workspace/workspace.ts";
import { familiarityOf } from "../familiar.ts";
import { type Manual, namesIn, type PageFile } from "./manual.ts";
import { type Page, readPage } from "./page.ts";

/**
 * The index of a manual. A cloud SDK brings ten times more pages than the rest of the system, which would make the
 * first answer slow and drown every other word's statistics. So such pages have a collection of their own.
 */
export interface Shelves {
  /** Every option of each page, and embeddings. */
  readonly main: Collection;
  /** Only what each page is about, by keyword. */
  readonly bulk: Collection;
}

const MAIN_PAGES = 4000;
/** More pages than this under one tool's name make a suite. git has about 170. */
const SUITE_PAGES = 500;
/** `suggest` adds this many bulk pages unasked, and leaves more to `index build man`. */
const BULK_PATIENCE = 1500;
const SUMMARY_LENGTH = 300;

/** Each manual path has its own, so that switching between two costs nothing. */
export function shelfFolder(manual: Manual, env: Environment, shelf: keyof Shelves): string {
  return join(userCacheDir(env), "man", Bun.hash(manual.roots.join(delimiter)).toString(16), shelf);
}

export function openShelves(manual: Manual, env: Environment, report: Reporter): Shelves {
  const sorted = lazy(() => sortOntoShelves(manual.files(), commandsOnPath(env)));
  const { version } = manual;
  const corpusOf = (shelf: keyof Shelves, label: string): Corpus => ({
    label,
    version,
    ids: async () => sorted()[shelf].map((file) => JSON.stringify(file)),
    async read(id) {
      try {
        const file = pageFileOf(id);
        const page = readPage(file.path);
        return page.redirected ? undefined : documentOf(file, page, shelf);
      } catch (error) {
        report.warn(messageOf(error));
        return undefined;
      }
    },
  });
  return {
    main: new Collection(shelfFolder(manual, env, "main"), corpusOf("main", "man pages"), report),
    bulk: new Collection(shelfFolder(manual, env, "bulk"), corpusOf("bulk", "more man pages"), report, BULK_PATIENCE),
  };
}

/** A document's id is its file's description, so a search needs no second look-up and any change makes a new id. */
export function pageFileOf(id: string): PageFile {
  return JSON.parse(id);
}

/** `git` for `git-commit`, and `gcloud` for `gcloud_auth_login`. */
export function familyOf(name: string): string {
  return name.replace(/(?<=.)[-_].*/, "");
}

/** Familiar tools come first, then commands on PATH, their subcommands, and the rest. */
export function sortOntoShelves(
  files: readonly PageFile[],
  commands: ReadonlySet<string>,
): Record<keyof Shelves, PageFile[]> {
  const families = Map.groupBy(files, ({ names }) => familyOf(names[0]));
  const ranked = files
    .map((file) => {
      const family = familyOf(file.names[0]);
      const runs = file.names.some((name) => commands.has(name));
      const inSuite = !runs && (families.get(family)?.length ?? 0) > SUITE_PAGES;
      return {
        file,
        inSuite,
        priority: 10 * familiarityOf(file.names).weight + (runs ? 2 : commands.has(family) ? 1 : 0),
      };
    })
    .sort((a, b) => b.priority - a.priority);
  const main = new Set(ranked.flatMap(({ file, inSuite }) => (inSuite ? [] : file)).slice(0, MAIN_PAGES));
  return { main: [...main], bulk: files.filter((file) => !main.has(file)) };
}

function commandsOnPath(env: Environment): Set<string> {
  return new Set((env.PATH ?? "").split(delimiter).flatMap(namesIn));
}

export function titleOf({ names }: PageFile, { description }: Page): string {
  return `${names.slice(0, 4).join(", ")}: ${description} ${familiarityOf(names).job ?? ""}`.trim();
}

function documentOf(file: PageFile, page: Page, shelf: keyof Shelves): Document {
  const [name] = file.names;
  const { job } = familiarityOf(file.names);
  const { description, passages } = page;
  const opening = clipped(
    passages
      .slice(0, 8)
      .map(({ text }) => text)
      .join(" "),
    SUMMARY_LENGTH,
  );
  const rest = shelf === "main" ? passages.map(({ tag, text }) => `${tag} ${text}`) : [opening];
  return {
    title: titleOf(file, page),
    passages: [description, job ?? "", ...rest],
    summaries: [`${name}: ${job ?? description}`, `${name}: ${description}. ${opening}`],
  };
}
