import type { FileRevision } from "../../git/file-log.ts";
import { pathsChangedAlong } from "../../git/tree-diff.ts";
import { isWithin } from "../../support/paths.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { openFileLog } from "../stored/index.ts";

const FEW_COMMITS = 200;

const REVISIONS = defineFact<[tip: string, path: string], Revisions>("revisions");
const LATEST_REVISIONS = defineFact<[path: string], { tip: string; revisions: FileRevision[] }>("latest revisions");
const PATHS_CHANGED = defineFact<[from: string, to: string], string[] | null>("paths changed along");

/** The revisions of one path, as a graph. */
export class Revisions {
  /** Depth first from the newest, so that its line of first parents comes before any branch. */
  readonly #all: readonly FileRevision[];
  readonly #byCommit: ReadonlyMap<string, FileRevision>;
  readonly #newer = new Map<string, FileRevision>();

  constructor(all: readonly FileRevision[]) {
    this.#all = all;
    this.#byCommit = new Map(all.map((revision) => [revision.commit, revision]));
    for (const revision of all) {
      for (const commit of revision.previous) if (!this.#newer.has(commit)) this.#newer.set(commit, revision);
    }
  }

  get newest(): FileRevision | undefined {
    return this.#all[0];
  }

  get additions(): FileRevision[] {
    return this.#all.filter((revision) => revision.blob && !this.previousOf(revision).some(({ blob }) => blob));
  }

  get deletions(): FileRevision[] {
    return this.#all.filter(({ blob }) => !blob);
  }

  previousOf({ previous }: FileRevision): FileRevision[] {
    return previous.flatMap((commit) => this.#byCommit.get(commit) ?? []);
  }

  withBlob(blob: string): FileRevision | undefined {
    return this.#all.find((revision) => revision.blob === blob);
  }

  /** From a revision back along first parents. */
  downFrom(start: FileRevision): FileRevision[] {
    return chain(start, ({ previous }) => this.#byCommit.get(previous[0] ?? ""));
  }

  upFrom(start: FileRevision): FileRevision[] {
    return chain(start, ({ commit }) => this.#newer.get(commit));
  }
}

/** Cached for the last tip asked about. At another tip, git walks only until it meets what is known. */
export function loadRevisions(workspace: Workspace, tip: string, file: string): Promise<Revisions> {
  return workspace.cache.shared(REVISIONS(tip, file), () => updateRevisions(workspace, tip, file));
}

async function updateRevisions(workspace: Workspace, tip: string, file: string): Promise<Revisions> {
  const { cache } = workspace;
  const key = LATEST_REVISIONS(file);
  const stored = cache.get(key);
  if (stored && (await isUntouched(workspace, file, stored.tip, tip))) return new Revisions(stored.revisions);

  const known = new Map(stored?.revisions.map((revision) => [revision.commit, revision]));
  using log = openFileLog(workspace, tip, file);
  const reached = new Map<string, FileRevision>();
  const pending = [(await log.newest())?.commit];
  for (let commit = pending.pop(); commit; commit = pending.pop()) {
    const revision = reached.has(commit) ? undefined : (known.get(commit) ?? (await log.at(commit)));
    if (!revision) continue;
    reached.set(commit, revision);
    pending.push(...revision.previous.toReversed());
  }
  const revisions = [...reached.values()];
  cache.set(key, { tip, revisions });
  return new Revisions(revisions);
}

/** Whether `tip` only adds a few commits to the first parents of `earlier`, none of which changes the file. */
async function isUntouched({ repo, cache }: Workspace, file: string, earlier: string, tip: string): Promise<boolean> {
  if (earlier === tip) return true;
  const touched = await cache.remember(PATHS_CHANGED(earlier, tip), () =>
    pathsChangedAlong(repo, earlier, tip, FEW_COMMITS),
  );
  return touched !== null && !touched.some((path) => isWithin(path, file));
}

function chain(start: FileRevision, next: (revision: FileRevision) => FileRevision | undefined): FileRevision[] {
  const revisions: FileRevision[] = [];
  for (let revision: FileRevision | undefined = start; revision; revision = next(revision)) revisions.push(revision);
  return revisions;
}
