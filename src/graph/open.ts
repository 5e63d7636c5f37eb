import type { Database } from "bun:sqlite";
import type { Repository } from "../git/repository.ts";
import { messageOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import { isDatabaseError, openInMemory, removeDatabase } from "../workspace/sqlite.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { isComplete } from "./demand.ts";
import { explainOutside } from "./outside.ts";
import { type Query, runQuery } from "./query.ts";
import { isSparseRelevant } from "./sparse.ts";
import {
  countRows,
  graphPath,
  hasCurrentLayout,
  imageAt,
  isDamage,
  openOnDisk,
  storedFiles,
} from "./store/database.ts";
import type { Digest } from "./store/digest.ts";
import { findDifference, GraphStore, listStamps } from "./store/index.ts";

/** Deriving a graph takes far longer than copying it, and one command may ask about a snapshot several times. */
const derived = new WeakMap<Snapshot, Uint8Array>();
/** The two sides of a diff have most of their files in common, so the second starts from a partial graph of the first. */
const lastPartial = new WeakMap<Repository, Uint8Array>();
/** If one side is the work tree, they share the digests of those files instead. */
const digests = new WeakMap<Repository, Map<string, Digest>>();

/**
 * Calls `use` with an up-to-date graph. Only the work tree's is stored; another snapshot's is derived from it in memory.
 * Afterwards it warns of the skipped files that could change what `use` asked.
 * `use` runs again whenever it asked for more than was stored, or the cache proves damaged, so it must only read.
 */
export function withGraph<T>(workspace: Workspace, use: Query<T>, snapshot?: Snapshot): Promise<T> {
  return openGraph(workspace, use, snapshot, false);
}

/** The same for a question about everything. It completes the graph at once. */
export function withWholeGraph<T>(workspace: Workspace, use: Query<T>, snapshot?: Snapshot): Promise<T> {
  return openGraph(workspace, use, snapshot, true);
}

async function openGraph<T>(
  workspace: Workspace,
  use: Query<T>,
  snapshot: Snapshot | undefined,
  whole: boolean,
): Promise<T> {
  const { repo } = workspace;
  const path = graphPath(repo);
  const version = snapshot ?? (await openSnapshot(repo));
  const isStored = version.kind === "worktree" || repo.root === undefined;
  const shared = digests.getOrInsertComputed(repo, () => new Map());
  const run = async (db: Database, wanted: Snapshot): Promise<T> => {
    using _ = db;
    const isDerived = !isStored && wanted === version;
    const store = new GraphStore(db, wanted, workspace.report, shared, isDerived);
    await store.refresh(whole && wanted === version);
    if (wanted !== version) return await run(openInMemory(db.serialize()), version);
    const [graph, result] = await runQuery(store, workspace, use);
    if (isDerived && (store.hasChanged || !derived.has(version))) {
      const image = db.serialize();
      derived.set(version, image);
      if (!isComplete(db)) lastPartial.set(repo, image);
    }
    for (const asked of graph.skipped.paths) {
      const error = !graph.covers(asked) && version.kind === "worktree" && (await explainOutside(repo, asked));
      if (error) throw error;
    }
    for (const warning of await graph.skipped.listWarnings()) workspace.report.warn(warning);
    if (await isSparseRelevant(workspace, version, graph.skipped)) {
      workspace.report.warn("this checkout is sparse, so calls in the files that it leaves out are not known");
    }
    return result;
  };
  const image = derived.get(version) ?? (isStored ? undefined : lastPartial.get(repo));
  if (image) return run(openInMemory(image), version);
  const onDisk = async (): Promise<T> => run(await openOnDisk(path), isStored ? version : await openSnapshot(repo));
  const attempts = [
    onDisk,
    (error: unknown): Promise<T> => {
      if (!isDamage(error)) return run(openInMemory(imageAt(path)), version);
      removeDatabase(path);
      return onDisk();
    },
  ];
  let last: unknown;
  for (const attempt of attempts) {
    try {
      return await attempt(last);
    } catch (error) {
      const isCacheFault = isDamage(error) || isDatabaseError(error) || (error instanceof Error && "syscall" in error);
      if (!isCacheFault) throw error;
      debug(`graph ${path}: ${messageOf(error)}`);
      last = error;
    }
  }
  return run(openInMemory(undefined), version);
}

interface GraphStatus {
  /** A graph that lacks some edges is `behind`. */
  readonly state: "missing" | "corrupt" | "behind" | "current";
  readonly files: number;
  readonly units: number;
  readonly edges: number;
}

/** What is on disk, without building anything. */
export async function graphStatus({ repo }: Workspace): Promise<GraphStatus> {
  const missing: GraphStatus = { state: "missing", files: 0, units: 0, edges: 0 };
  if (repo.root === undefined || !(await Bun.file(graphPath(repo)).exists())) return missing;
  const snapshot = await openSnapshot(repo);
  const stamps = await listStamps(snapshot);
  try {
    using db = await openOnDisk(graphPath(repo));
    if (!hasCurrentLayout(db)) return missing;
    const stored = storedFiles(db);
    const { suspects, removed } = findDifference(stored, stamps);
    let state: GraphStatus["state"] = removed.length > 0 || !isComplete(db) ? "behind" : "current";
    for (const path of suspects) {
      if (state === "current" && (await snapshot.read(path))?.blob !== stored.get(path)?.blob) state = "behind";
    }
    return { state, ...countRows(db) };
  } catch (error) {
    if (isDatabaseError(error)) return isDamage(error) ? { ...missing, state: "corrupt" } : missing;
    throw error;
  }
}
