import { blobAt } from "../../git/trees.ts";
import { unique } from "../../support/collections.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { MAX_SOURCE_BYTES } from "../../support/limits.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ancestryOf } from "../commits/ancestry.ts";
import { shareIn, tellingLines } from "../units/similarity.ts";
import { isUnreadable } from "../units/versions.ts";
import {
  allRenames,
  type CommittedRename,
  earlierPaths,
  type Rename,
  renamesFrom,
  uncommittedRenames,
} from "./renames.ts";

/** A file that keeps this share of its lines at its path is taken to have stayed there. */
const STAYED_SHARE = 0.5;
const FILES_SAMPLED = 9;

/** Translates between the paths that files had and the ones that they have in a snapshot. */
export class FileNames {
  readonly #workspace: Workspace;
  readonly #snapshot: Snapshot;
  readonly kindOf = memoize((path: string) => this.#snapshot.kindOf(path));
  readonly committedBlob = memoize(async (path: string): Promise<string | undefined> => {
    const { commit } = this.#snapshot;
    return commit && this.#workspace.repo.objects.idOf(`${commit}:${path}`);
  });
  readonly #ancestry = lazy(() => ancestryOf(this.#workspace, this.#tip));
  readonly #departures = memoize((path: string) => orNone(renamesFrom(this.#workspace, this.#tip, path)));
  /** The paths whose history has been read anyway. */
  readonly #walked = new Set<string>();
  #everyDeparture: Promise<Map<string, CommittedRename[]>> | undefined;
  /** Set once an answer has depended on the renames that are not committed. */
  uncommittedIfAsked: Promise<Rename[]> | undefined;

  constructor(workspace: Workspace, snapshot: Snapshot) {
    this.#workspace = workspace;
    this.#snapshot = snapshot;
  }

  uncommitted(): Promise<Rename[]> {
    const { commit, isWorkingTree } = this.#snapshot;
    this.uncommittedIfAsked ??=
      commit && isWorkingTree ? uncommittedRenames(this.#workspace, commit, this.#snapshot) : Promise.resolve([]);
    return this.uncommittedIfAsked;
  }

  /** The file's path in the snapshot's commit, which differs after a `mv`. Undefined if it is new. */
  async committedName(path: string): Promise<string | undefined> {
    if (await this.committedBlob(path)) return path;
    return (await this.uncommitted()).find(({ to }) => to === path)?.from;
  }

  /** The path and those that the file may have had. A path can be reused, so check each find with {@link today}. */
  async namesOf(path: string): Promise<string[]> {
    if (!this.#snapshot.commit) return [path];
    const committed = (await this.committedName(path)) ?? path;
    const names = unique([path, committed, ...(await orNone(earlierPaths(this.#workspace, this.#tip, committed)))]);
    for (const name of names) this.#walked.add(name);
    return names;
  }

  /** Says that very many old paths will be asked about, so that all renames are better found at once. */
  expectMany(): void {
    if (!this.#snapshot.commit) return;
    this.#everyDeparture ??= orNone(allRenames(this.#workspace, this.#tip)).then((renames) =>
      Map.groupBy(renames, ({ from }) => from),
    );
  }

  /** Where the file that was at `path` in `commit` is now. Undefined if it is gone. */
  async today(path: string, commit: string | undefined): Promise<string | undefined> {
    const kind = await this.kindOf(path);
    if (kind === "directory") return path;
    if (commit && this.#snapshot.commit && !(kind && (await this.#hasStayed(path, commit)))) {
      for (const { to, commit: renaming } of await this.#departuresSince(path, commit, kind !== undefined)) {
        const found = await this.#todayAfter(to, renaming);
        if (found) return found;
      }
    }
    if (kind) return path;
    const isCommitted = await this.committedBlob(path);
    const renamed = isCommitted ? (await this.uncommitted()).find(({ from }) => from === path)?.to : undefined;
    return renamed ?? (commit && this.#directoryToday(path, commit));
  }

  /** Git has no renames of directories. One went where most of its files did. */
  async #directoryToday(path: string, commit: string): Promise<string | undefined> {
    const then = commitSnapshot(this.#workspace.repo, commit);
    if ((await then.kindOf(path)) !== "directory") return undefined;
    const files = await orNone(then.filesUnder(path));
    const sample = files.filter((_, index) => index % Math.ceil(files.length / FILES_SAMPLED) === 0);
    const survivors = (await Promise.all(sample.map((file) => this.today(file, commit)))).flatMap((now, index) =>
      now ? [{ now, rest: sample[index]?.slice(path.length) ?? "" }] : [],
    );
    const homes = survivors.flatMap(({ now, rest }) => (now.endsWith(rest) ? [now.slice(0, -rest.length)] : []));
    const home = homes.find((each) => 2 * homes.filter((other) => other === each).length > survivors.length);
    // Files that joined a directory which was there already do not bring their rules to it.
    return home && !(await then.kindOf(home)) ? home : undefined;
  }

  /** Like {@link today}, but only renames after this one count, so the search ends. */
  async #todayAfter(path: string, renaming: string): Promise<string | undefined> {
    if ((await this.kindOf(path)) && (await this.#hasStayed(path, renaming))) return path;
    for (const { to, commit } of await this.#departuresSince(path, renaming, true)) {
      const found = await this.#todayAfter(to, commit);
      if (found) return found;
    }
    return this.today(path, undefined);
  }

  get #tip(): string {
    return this.#snapshot.commit as string;
  }

  /**
   * Oldest first. An earlier rename concerns an earlier file of that name; but if no file has the name now, it may be
   * one on another branch, which a merge applied to this file.
   */
  async #departuresSince(path: string, commit: string, laterOnly: boolean): Promise<CommittedRename[]> {
    const all = await this.#departuresOf(path);
    if (all.length === 0) return [];
    const ancestry = await this.#ancestry();
    const generationOf = (id: string): number => ancestry.generationOf(id) ?? 0;
    const oldestFirst = all.toSorted((a, b) => generationOf(a.commit) - generationOf(b.commit));
    const later = oldestFirst.filter((rename) => generationOf(rename.commit) > generationOf(commit));
    return later.length > 0 || laterOnly ? later : oldestFirst.slice(-1);
  }

  async #departuresOf(path: string): Promise<CommittedRename[]> {
    return this.#everyDeparture ? ((await this.#everyDeparture).get(path) ?? []) : this.#departures(path);
  }

  /** A path's history settles it, but is too dear to read for each file that a note merely points to. */
  async #hasStayed(path: string, commit: string): Promise<boolean> {
    const isCheap = this.#walked.has(path) || this.#everyDeparture !== undefined;
    if (isCheap) return (await this.#departuresSince(path, commit, true)).length === 0;
    const { repo, cache } = this.#workspace;
    return cache.remember(`stayed ${commit} ${this.#tip} ${path}`, async () => {
      const [then, now] = await Promise.all([blobAt(repo, commit, path), blobAt(repo, this.#tip, path)]);
      if (!then || then === now) return true;
      if (!now) return false;
      return cache.remember(`alike ${then} ${now}`, async () => {
        const [before, after] = await Promise.all([this.#linesOf(then), this.#linesOf(now)]);
        return shareIn(before, after) >= STAYED_SHARE;
      });
    });
  }

  async #linesOf(blob: string): Promise<Set<string>> {
    return tellingLines((await this.#workspace.repo.objects.read(blob, MAX_SOURCE_BYTES))?.bytes?.toString() ?? "");
  }
}

/** A clone that lacks trees has been warned about already. */
function orNone<T>(finding: Promise<T[]>): Promise<T[]> {
  return finding.catch((error: unknown) => {
    if (isUnreadable(error)) return [];
    throw error;
  });
}
