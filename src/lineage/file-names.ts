import { lazy, memoize } from "../support/lazy.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { commitsMatching, isAncestor } from "./ancestry.ts";

interface Rename {
  readonly from: string;
  readonly to: string;
}

const RENAMES = ["-z", "--name-status", "--find-renames", "--diff-filter=R"];

/** Translates between the paths that files had and the ones that they have in a snapshot. */
export class FileNames {
  readonly #workspace: Workspace;
  readonly #snapshot: Snapshot;

  /** The renames of every commit that added or deleted the path. */
  readonly #events = memoize(async (path: string): Promise<(Rename & { commit: string })[]> => {
    const tip = this.#snapshot.commit;
    const filter = ["--full-history", "--no-merges", "--no-renames", "--diff-filter=AD", "--", path];
    const commits = tip ? await commitsMatching(this.#workspace, tip, filter) : [];
    const renames = await Promise.all(
      commits.map(async (commit) => (await this.#renamesIn(commit)).map((r) => ({ ...r, commit }))),
    );
    return renames.flat();
  });

  readonly #renamesIn = memoize(async (commit: string): Promise<Rename[]> => {
    const compute = (): Promise<Rename[] | undefined> =>
      this.#renames(["diff-tree", "-r", "--no-commit-id", ...RENAMES, commit]);
    return (await this.#workspace.cache.remember(`renames ${commit}`, compute)) ?? [];
  });

  readonly #uncommitted = lazy(async (): Promise<Rename[]> => {
    const { commit, isWorkingTree } = this.#snapshot;
    return (commit && isWorkingTree && (await this.#renames(["diff-index", ...RENAMES, commit, "--"]))) || [];
  });

  constructor(workspace: Workspace, snapshot: Snapshot) {
    this.#workspace = workspace;
    this.#snapshot = snapshot;
  }

  /** The file's path in the snapshot's commit, which differs after a `git mv`. Undefined if it is new. */
  async committedName(path: string): Promise<string | undefined> {
    const { commit } = this.#snapshot;
    if (commit && (await this.#workspace.repo.objects.idOf(`${commit}:${path}`))) return path;
    return (await this.#uncommitted()).find(({ to }) => to === path)?.from;
  }

  /** The path and those that the file may have had. A path can be reused, so check each find with {@link today}. */
  async namesOf(path: string): Promise<string[]> {
    const names = new Set([path, (await this.committedName(path)) ?? path]);
    for (const name of names) {
      for (const { from, to } of await this.#events(name)) if (to === name) names.add(from);
    }
    return [...names];
  }

  /** Where the file that was at `path` in `commit` is now. Undefined if it is gone. */
  async today(path: string, commit: string | undefined, followed: readonly string[] = []): Promise<string | undefined> {
    const kind = await this.#snapshot.kindOf(path);
    if (kind === "directory") return path;
    for (const { from, to, commit: renaming } of commit ? await this.#events(path) : []) {
      if (from !== path || followed.includes(renaming)) continue;
      // A rename before the commit concerns an earlier file of that name.
      if (kind && commit && (await isAncestor(this.#workspace, renaming, commit))) continue;
      const found = await this.today(to, renaming, [...followed, renaming]);
      if (found) return found;
    }
    return kind ? path : (await this.#uncommitted()).find(({ from }) => from === path)?.to;
  }

  /** Undefined if git cannot compare the files, as in a partial clone. */
  async #renames(args: readonly string[]): Promise<Rename[] | undefined> {
    const { status, stdout } = await this.#workspace.repo.git.attempt(args);
    if (status !== 0) return undefined;
    return [...stdout.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, from = "", to = ""]) => ({ from, to }));
  }
}
