import { unlessUnreadable } from "../../git/unreadable.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import { unique } from "../../support/collections.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { loadAncestry } from "../commits/ancestry.ts";
import {
  type CommittedRename,
  findAllRenames,
  findEarlierPaths,
  findRenamesAfter,
  findRenamesFrom,
  findUndoneRenames,
} from "./rename-log.ts";
import { comparePaths, type Rename, renamesAmong } from "./renames.ts";

/** Past this many paths, one walk of all history tells which of them need a walk of their own. */
const MANY_PATHS = 30;
const WALKS_AT_ONCE = 8;
const FILES_SAMPLED = 9;

/**
 * Maps the paths that files had to those that they have in a snapshot. Where a partial clone lacks the history, no
 * rename is found; a query warns of that when it starts.
 */
export class PathHistory {
  #pathsAsked = 0;

  readonly kindOf = memoize((path: string) => this.snapshot.kindOf(path));
  readonly committedBlob = memoize(async (path: string): Promise<string | undefined> => {
    const { commit } = this.snapshot;
    return commit && this.workspace.repo.objects.idOf(`${commit}:${path}`);
  });

  readonly #ancestry = lazy(() => loadAncestry(this.workspace, this.#tip));
  readonly uncommittedRenames = lazy(async (): Promise<Rename[]> => {
    if (this.snapshot.kind === "commit") return [];
    return renamesAmong(await unlessUnreadable(comparePaths(this.workspace, this.snapshot.commit, this.snapshot), []));
  });
  /** The committed paths that the index lacks. Listing them is much cheaper than comparing the whole work tree. */
  readonly #stagedDeletions = lazy(async (): Promise<ReadonlySet<string>> => {
    if (this.snapshot.kind !== "worktree") return new Set();
    const args = ["diff-index", "--cached", "--no-renames", "--diff-filter=D", "--name-only", "-z", this.#tip, "--"];
    return new Set(await this.workspace.repo.git.list(args, "\0"));
  });
  readonly #allRenames = lazy(async () =>
    Map.groupBy(await unlessUnreadable(findAllRenames(this.workspace, this.#tip), []), ({ from }) => from),
  );
  readonly #renamesFrom = memoize(async (path: string): Promise<CommittedRename[]> => {
    if (++this.#pathsAsked > MANY_PATHS && !(await this.#allRenames()).has(path)) return [];
    return unlessUnreadable(findRenamesFrom(this.workspace, this.#tip, path), []);
  });

  /** If the commits that {@link currentPath} is given are all `recent`, it reads only what they or the tip lack. */
  constructor(
    private readonly workspace: Workspace,
    private readonly snapshot: Snapshot,
    private readonly age: "any" | "recent" = "any",
  ) {}

  /** A file's path in the snapshot's commit, which differs after a `mv`. Undefined if the file is new. */
  async committedPath(path: string): Promise<string | undefined> {
    if (!this.snapshot.commit) return undefined;
    if ((await this.committedBlob(path)) && !(await this.#uncommittedRenameOf(path))) return path;
    return (await this.uncommittedRenames()).find(({ to }) => to === path)?.from;
  }

  /** A file of the snapshot as the snapshot's commit has it. Undefined if the file is new. */
  async committedVersion(file: SourceFile): Promise<SourceFile | undefined> {
    const path = await this.committedPath(file.path);
    if (path === undefined) return undefined;
    if ((await this.committedBlob(path)) === file.blob) return { ...file, path };
    return loadSourceFile(this.workspace, commitSnapshot(this.workspace.repo, this.#tip), path);
  }

  /** The path and those that the file may have had. A path can be reused, so check each with {@link currentPath}. */
  async formerPaths(path: string): Promise<string[]> {
    if (!this.snapshot.commit) return [path];
    const committed = (await this.committedPath(path)) ?? path;
    const earlier = await unlessUnreadable(findEarlierPaths(this.workspace, this.#tip, committed), []);
    return unique([path, committed, ...earlier]);
  }

  async unsettledAmong(paths: readonly string[], directory: string): Promise<string[]> {
    const present = new Set(paths.length > 0 ? await this.snapshot.filesUnder(".") : []);
    if (!this.snapshot.commit) return paths.filter((path) => !present.has(path));
    const isMany = paths.length > MANY_PATHS;
    if (isMany) this.#pathsAsked = Infinity;
    const checked = mapConcurrently(paths, WALKS_AT_ONCE, async (path) => {
      if (isMany && (await this.#wentElsewhere(path, directory))) return [];
      const renames = await this.#renamesFrom(path);
      return renames.length > 0 || !present.has(path) || (await this.#uncommittedRenameOf(path)) ? [path] : [];
    });
    return (await Array.fromAsync(checked)).flat();
  }

  /** Whether a path was renamed, and no chain of renames can lead from it into the directory. */
  async #wentElsewhere(path: string, directory: string): Promise<boolean> {
    const renames = await this.#allRenames();
    const reached = new Set([path]);
    for (const each of reached) {
      if (isWithin((await this.#uncommittedRenameOf(each)) ?? each, directory) || isWithin(each, directory))
        return false;
      for (const { to } of renames.get(each) ?? []) reached.add(to);
    }
    return reached.size > 1;
  }

  /** Where the file or directory that was at `path` in `commit` is now. Undefined if it is gone. */
  async currentPath(path: string, commit: string | undefined): Promise<string | undefined> {
    const kind = await this.kindOf(path);
    if (kind && !commit) return path;
    if (kind === "directory" && (await commitSnapshot(this.workspace.repo, commit).kindOf(path)) !== "file")
      return path;
    if (!this.snapshot.commit) return kind && path;
    const since = commit ?? this.#tip;
    return (await this.#follow(path, since, true)) ?? this.#followDirectory(path, since);
  }

  async #follow(path: string, since: string, isFirstStep: boolean): Promise<string | undefined> {
    for (const { to, commit } of await this.#renamesSince(path, since, isFirstStep)) {
      const found = await this.#follow(to, commit, false);
      if (found) return found;
    }
    return (await this.#uncommittedRenameOf(path)) ?? ((await this.kindOf(path)) === "file" ? path : undefined);
  }

  async #uncommittedRenameOf(path: string): Promise<string | undefined> {
    if (!(await this.committedBlob(path))) return undefined;
    if ((await this.kindOf(path)) === "file" && !(await this.#stagedDeletions()).has(path)) return undefined;
    return (await this.uncommittedRenames()).find(({ from }) => from === path)?.to;
  }

  /**
   * Oldest first. A rename from before `since` concerns an earlier file at that path. But if the tip has no file there,
   * it may be a rename on another branch, which a merge applied to this file, and so the first step tries it.
   */
  async #renamesSince(path: string, since: string, isFirstStep: boolean): Promise<CommittedRename[]> {
    if (since === this.#tip) return [];
    const all = await (this.age === "recent"
      ? unlessUnreadable(findRenamesAfter(this.workspace, this.#tip, since, path), [])
      : this.#renamesFrom(path));
    if (all.length === 0) return this.age === "recent" && isFirstStep ? this.#undoneRenames(path, since) : [];
    const ancestry = await this.#ancestry();
    const generationOf = (id: string): number => ancestry.generationOf(id) ?? 0;
    const oldestFirst = all.toSorted((a, b) => generationOf(a.commit) - generationOf(b.commit));
    const later = oldestFirst.filter(({ commit }) => generationOf(commit) > generationOf(since));
    if (later.length > 0 || !isFirstStep || (await this.committedBlob(path)) || (await this.kindOf(path))) return later;
    return oldestFirst.slice(-1);
  }

  /** An edit can be carried to a commit from before the file got its name, as by `git stash`. */
  async #undoneRenames(path: string, since: string): Promise<CommittedRename[]> {
    if ((await this.committedBlob(path)) || (await this.kindOf(path))) return [];
    return unlessUnreadable(findUndoneRenames(this.workspace, this.#tip, since, path), []);
  }

  /** Git does not track directories, so a directory is taken to have gone where most of its files went. */
  async #followDirectory(path: string, commit: string): Promise<string | undefined> {
    const then = commitSnapshot(this.workspace.repo, commit);
    if ((await then.kindOf(path)) !== "directory") return undefined;
    const files = await unlessUnreadable(then.filesUnder(path), []);
    const sample = files.filter((_, index) => index % Math.ceil(files.length / FILES_SAMPLED) === 0);
    const survivors = (await Promise.all(sample.map((file) => this.currentPath(file, commit)))).flatMap((now, index) =>
      now ? [{ now, rest: sample[index]?.slice(path.length) ?? "" }] : [],
    );
    const homes = survivors.flatMap(({ now, rest }) => (now.endsWith(rest) ? [now.slice(0, -rest.length)] : []));
    const home = homes.find((each) => 2 * homes.filter((other) => other === each).length > survivors.length);
    // If the files joined a directory that existed already, the old directory's notes do not apply to it.
    return home && !(await then.kindOf(home)) ? home : undefined;
  }

  get #tip(): string {
    return this.snapshot.commit as string;
  }
}
