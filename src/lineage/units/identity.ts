import { readCommit } from "../../git/commits.ts";
import type { FileRevision } from "../../git/file-log.ts";
import { findBlob } from "../../git/trees.ts";
import { Unreadable } from "../../git/unreadable.ts";
import { memoize } from "../../support/lazy.ts";
import { type CacheKey, defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { loadRevisions, type Revisions } from "../files/revisions.ts";
import { type Edge, findCounterpart } from "./counterpart.ts";
import { keyOfVersion, type UnitVersion, Versions } from "./versions.ts";

/** A unit by its file and anchor. An anchor that names no unit stands for the code outside all units. */
export interface UnitName {
  readonly file: string;
  readonly anchor: string;
}

/** Consecutive revisions in which a unit keeps its file, owner and name. */
interface Run {
  readonly last: FileRevision;
  readonly version: UnitVersion;
  /** The revision that ends the run, if one does. */
  readonly next: FileRevision | undefined;
}

/** A careful walk looks at each of the first revisions, so that it notices a name which is dropped and reused. */
export type WalkMode = "careful" | "fast";

const CAREFUL_STEPS = 16;

const IN_PLACE = defineFact<[knownBlob: string, blob: string, version: string], UnitVersion | null>("in place");
const COUNTERPART = defineFact<[commit: string, other: string, version: string], UnitVersion | null>("counterpart");

/**
 * Unlike a trace, this ignores changes to a unit's code, so it leaps over revisions and bisects where a leap fails.
 * Only steps that depend on nothing but their two ends are cached, so the cache cannot change an answer.
 */
export class UnitFollower {
  readonly versions: Versions;
  readonly loadRevisions: (file: string) => Promise<Revisions>;
  readonly #steps = new Map<string, Promise<UnitVersion | null>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly tip: string,
  ) {
    this.versions = new Versions(workspace);
    this.loadRevisions = memoize((file) => loadRevisions(workspace, tip, file));
  }

  /** The names that a unit of the tip has had, newest first. */
  async *findNames(start: UnitVersion): AsyncGenerator<UnitName> {
    const passed = new Set<string>();
    let version: UnitVersion | undefined = start;
    let revisions = await this.loadRevisions(start.file);
    let revision = revisions.newest;
    while (version) {
      yield { file: version.file, anchor: version.unit.name };
      if (!revision || passed.has(revision.commit + keyOfVersion(version))) return;
      passed.add(revision.commit + keyOfVersion(version));
      const line = revisions.downFrom(revision);
      const run = await this.#findRun(version, line, (index) => index + lowestBit(line.length - index));
      version = await this.#before(run, revisions);
      if (!version) return;
      const { blob, file }: UnitVersion = version;
      revisions = await this.loadRevisions(file);
      const candidates = file === run.version.file ? revisions.previousOf(run.last) : [];
      revision = candidates.find((candidate) => candidate.blob === blob) ?? revisions.withBlob(blob);
    }
  }

  async followForward(start: UnitVersion, commit: string, mode: WalkMode): Promise<UnitVersion | undefined> {
    const passed = new Set<string>();
    let at: { version: UnitVersion; commit: string } = { version: start, commit };
    while (!passed.has(at.commit)) {
      passed.add(at.commit);
      const revisions = await this.loadRevisions(at.version.file);
      const revision = revisions.withBlob(at.version.blob);
      // A merge dropped this version of the file, so no line of revisions leads on from it.
      if (!revision) break;
      const line = revisions.upFrom(revision);
      const age = revisions.downFrom(revision).length;
      const leap = (index: number): number =>
        index + (mode === "careful" && index < CAREFUL_STEPS ? 1 : lowestBit(age + index));
      const { last, version, next } = await this.#findRun(at.version, line, leap);
      if (!next) return version;
      const parent = await this.#parentWith(next, version, last);
      const successor = await this.#across(version, { commit: parent, other: next.commit, isForward: true });
      if (!successor) return undefined;
      at = { version: successor, commit: next.commit };
    }
    return this.#across(at.version, { commit: at.commit, other: this.tip, isForward: true });
  }

  /** `line` starts with the revision that has `start`. `leap` gives the index to try after one that worked. */
  async #findRun(start: UnitVersion, line: readonly FileRevision[], leap: (index: number) => number): Promise<Run> {
    let [version, reached, failed] = [start, 0, line.length];
    while (reached + 1 < failed) {
      const index = failed < line.length ? (reached + failed) >>> 1 : Math.min(leap(reached), line.length - 1);
      const found = await this.#inPlace(version, line[index]?.blob);
      if (found) [version, reached] = [found, index];
      else failed = index;
    }
    return { version, last: line[reached] as FileRevision, next: line[failed] };
  }

  /** The unit before the oldest revision of a run. A merge may have it from any parent. */
  async #before({ last, version }: Run, revisions: Revisions): Promise<UnitVersion | undefined> {
    for (const { blob } of revisions.previousOf(last)) {
      const found = await this.#inPlace(version, blob);
      if (found) return found;
    }
    for (const other of await this.#readParents(last.commit)) {
      const found = await this.#across(version, { commit: last.commit, other });
      if (found) return found;
    }
    return undefined;
  }

  /** Comparing with the direct parent leaves out what the commits between two revisions did to other files. */
  async #parentWith(child: FileRevision, { file, blob }: UnitVersion, otherwise: FileRevision): Promise<string> {
    for (const parent of await this.#readParents(child.commit)) {
      if ((await findBlob(this.workspace.repo, parent, file)) === blob) return parent;
    }
    return otherwise.commit;
  }

  async #readParents(commit: string): Promise<readonly string[]> {
    const { repo } = this.workspace;
    const parents = (await readCommit(repo, commit))?.parents ?? [];
    const present = await Promise.all(parents.map((parent) => repo.objects.idOf(parent)));
    if (present.includes(undefined)) throw new Unreadable("this clone is shallow");
    return parents;
  }

  async #inPlace(version: UnitVersion, blob: string | undefined): Promise<UnitVersion | undefined> {
    if (!blob) return undefined;
    // Whether a reworded declaration is the only one of its name depends on the known blob as well.
    const key = IN_PLACE(version.blob, blob, keyOfVersion(version));
    const { versions } = this;
    return this.#step(key, () =>
      version.locator ? versions.inPlace(version, blob) : versions.findBySignature(version, blob),
    );
  }

  #across(version: UnitVersion, edge: Edge): Promise<UnitVersion | undefined> {
    const key = COUNTERPART(edge.commit, edge.other, keyOfVersion(version));
    return this.#step(key, () => findCounterpart(this.workspace, this.versions, version, edge));
  }

  async #step(
    key: CacheKey<UnitVersion | null>,
    find: () => Promise<UnitVersion | undefined>,
  ): Promise<UnitVersion | undefined> {
    const step = this.#steps.get(key) ?? this.workspace.cache.remember(key, async () => (await find()) ?? null);
    this.#steps.set(key, step);
    return (await step) ?? undefined;
  }
}

/** The length of a leap. Stops are counted from the oldest revision, so walks from anywhere meet and share their steps. */
function lowestBit(value: number): number {
  return value & -value;
}
