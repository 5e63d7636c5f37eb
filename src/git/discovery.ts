import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listFolder } from "../support/files.ts";
import { type GitConfig, readConfig } from "./config.ts";
import { Git } from "./git.ts";
import { ObjectReader } from "./objects.ts";
import { findRepository, graftFiles, type Repository, replaceRefBase } from "./repository.ts";

export interface Discovery {
  readonly repo: Repository | undefined;
  readonly config: GitConfig;
}

export async function discover(here: Git): Promise<Discovery> {
  const reading = readConfig(here);
  const [repo, config] = await Promise.all([findRepository(here, reading), reading]);
  return { repo, config };
}

/**
 * For a long-lived process. It asks git again only when a watched file has changed, which halves the time of a quick
 * query. Each result has its own processes.
 */
export function cachedDiscovery(here: Git): () => Promise<Discovery> {
  let known: { repo: Repository; config: GitConfig; files: string[]; stamp: string } | undefined;
  return async () => {
    if (known && known.stamp === statFiles(known.files)) {
      const git = new Git(known.repo.git.cwd, known.repo.git.env);
      return { repo: { ...known.repo, git, objects: new ObjectReader(git) }, config: known.config };
    }
    const located = (await discover(here)).repo;
    const files = located ? await filesToWatch(here, located) : [];
    // Taken before we ask, so that a change in between is noticed the next time.
    const stamp = statFiles(files);
    const { repo, config } = await discover(here);
    known = repo && located && { repo, config, files, stamp };
    return { repo, config };
  };
}

/** The files that hold settings, grafts or replace refs, or may later. A conditional include may depend on HEAD. */
async function filesToWatch(here: Git, { gitDir, commonDir, git }: Repository): Promise<string[]> {
  const { HOME = "", XDG_CONFIG_HOME = join(HOME, ".config"), GIT_CONFIG_GLOBAL } = here.env;
  const fields = await git.list(["config", "--null", "--list", "--show-origin", "--name-only"], "\0");
  const origins = fields.flatMap((field) => (field.startsWith("file:") ? resolve(git.cwd, field.slice(5)) : []));
  const replaceRefs = dirname(join(commonDir, `${replaceRefBase(git)}*`));
  return [
    ...new Set(origins),
    GIT_CONFIG_GLOBAL ?? join(HOME, ".gitconfig"),
    join(XDG_CONFIG_HOME, "git/config"),
    join(gitDir, "config.worktree"),
    join(gitDir, "HEAD"),
    ...graftFiles(git, commonDir),
    ...["", ...listFolder(replaceRefs, true)].map((name) => join(replaceRefs, name)),
    join(commonDir, "packed-refs"),
    join(commonDir, "reftable/tables.list"),
  ];
}

function statFiles(files: readonly string[]): string {
  const stamps = files.map((file) => {
    const stats = existsSync(file) ? statSync(file, { throwIfNoEntry: false }) : undefined;
    return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  });
  return stamps.join();
}
