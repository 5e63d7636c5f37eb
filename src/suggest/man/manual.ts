import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { unique } from "../../support/collections.ts";
import type { Environment } from "../../support/environment.ts";
import { failure, messageOf } from "../../support/errors.ts";
import { memoize } from "../../support/lazy.ts";
import { debug } from "../../support/log.ts";
import { COMPRESSIONS, type Page, readPage } from "./page.ts";

/** One page on disk, with every name that leads to it. */
export interface PageFile {
  /** The preferred name is first. */
  readonly names: readonly [string, ...string[]];
  readonly section: string;
  readonly path: string;
  /** Changes when the file does. */
  readonly stamp: string;
}

type Entry = Pick<PageFile, "section" | "path">;

const AWKS = ["gawk", "mawk"];
const SECTIONS = ["man1", "man8"];
const FILE_NAME = new RegExp(`^(.+)\\.([18][a-z]*)(?:${COMPRESSIONS.map(RegExp.escape).join("|")})?$`);

/** The pages about commands, which are sections 1 and 8, on this machine's manual path. */
export class Manual {
  readonly folders: readonly string[];
  readonly read: (path: string) => Page = memoize(readPage);

  readonly #filesIn = memoize(listDirectory);

  constructor(readonly roots: readonly string[]) {
    this.folders = SECTIONS.flatMap((section) => roots.map((root) => join(root, section)));
  }

  static async open(env: Environment): Promise<Manual> {
    const man = Bun.which("man", { PATH: env.PATH ?? "" });
    if (!man) {
      const hint = "Install it with the pages, as in `apt install man-db` or `apk add mandoc docs`.";
      throw failure("man_not_found", "`man` is not installed, so there is no manual to search", hint);
    }
    // An empty element of MANPATH stands for the system's own path, which only `man` knows.
    const given = (env.MANPATH ?? "").split(delimiter);
    const roots = given.includes("") ? await systemManPath(man, env) : given;
    return new Manual(unique(roots.filter(Boolean).map((root) => resolve(root))));
  }

  /** Cheap, and changes whenever a package adds, replaces or removes a page. */
  get version(): string {
    return this.folders.map(readStamp).join(" ");
  }

  /** Undefined if the command has no readable page. */
  findPage(name: string): Page | undefined {
    const names = name === "awk" ? [name, ...AWKS] : [name];
    const [entry] = names.flatMap((each) => this.#entries(`${each}.`).get(each) ?? []);
    try {
      return entry && this.read(entry.path);
    } catch (error) {
      debug(messageOf(error));
      return undefined;
    }
  }

  /** Never empty: a manual with no pages is an error. */
  files(): PageFile[] {
    const files = new Map<string, PageFile>();
    for (const [name, { section, path }] of this.#entries()) {
      const stamp = readStamp(path);
      if (stamp === undefined) continue;
      const known = files.get(stamp);
      files.set(stamp, known ? withName(known, name) : { names: [name], section, path, stamp });
    }
    if (files.size > 0) return [...files.values()];
    throw failure(
      "no_man_pages",
      `there are no man pages for commands in ${this.roots.join(delimiter) || "the manual path"}`,
      "Check MANPATH. Slim containers leave the pages out: run `unminimize` on Ubuntu, or `apk add docs` on Alpine.",
    );
  }

  /** As in `man`, the first page of a name hides the others. */
  #entries(prefix = ""): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    for (const folder of this.folders) {
      const files = this.#filesIn(folder).filter((file) => file.startsWith(prefix));
      for (const file of files.sort()) {
        const [, name, section] = FILE_NAME.exec(file) ?? [];
        if (name && section && !entries.has(name)) entries.set(name, { section, path: `${folder}/${file}` });
      }
    }
    return entries;
  }
}

/** The page of awk is named after its implementation. */
export function commandName(page: string): string {
  return AWKS.includes(page) ? "awk" : page;
}

async function systemManPath(man: string, env: Environment): Promise<string[]> {
  const program = Bun.which("manpath", { PATH: env.PATH ?? "" });
  const child = Bun.spawn(program ? [program] : [man, "-w"], { env, stderr: "ignore", timeout: 5000 });
  const printed = (await child.stdout.text()).trim();
  // Minimized images replace `man` with a script that prints a notice.
  if (printed.startsWith("/")) return printed.split(delimiter);
  return [...(env.MANPATH ?? "").split(delimiter), "/usr/local/share/man", "/usr/share/man"];
}

/** The file's own name is first, unless a link is the same name without a prefix such as `x86_64-linux-gnu-`. */
function withName(file: PageFile, name: string): PageFile {
  const own = FILE_NAME.exec(basename(realpathSync(file.path)))?.[1] ?? "";
  const rank = (each: string): number => (own.endsWith(`-gnu-${each}`) ? 0 : each === own ? 1 : 2);
  const [best, ...others] = file.names;
  return { ...file, names: rank(name) < rank(best) ? [name, best, ...others] : [best, ...others, name] };
}

/** The same for every link to a file. Undefined for a broken link. */
function readStamp(path: string): string | undefined {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino}-${size}-${mtimeMs}`;
  } catch {
    return undefined;
  }
}

export function listDirectory(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
