import type { Database } from "bun:sqlite";
import { isManifest, mayBeSource } from "../languages/index.ts";
import { unparsedKind } from "../languages/unparsed.ts";
import { messageOf } from "../support/errors.ts";
import { debug, timed } from "../support/log.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import { isDatabaseError, openInMemory, removeDatabase, retryWhileBusy } from "../workspace/sqlite.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Graph } from "./graph.ts";
import { explainOutside } from "./outside.ts";
import { SkippedFiles } from "./skipped.ts";
import {
  countRows,
  createLayout,
  graphPath,
  hasCurrentLayout,
  imageAt,
  isDamage,
  openOnDisk,
  storedFiles,
} from "./store/database.ts";
import type { Difference, Work } from "./store/update.ts";

const NO_WORK: Work = { parsed: 0, resolved: 0 };

/** Deriving a graph takes far longer than copying it, and one command may ask about a snapshot several times. */
const derived = new WeakMap<Snapshot, Uint8Array>();

/**
 * Calls `use` with an up-to-date graph. Only the work tree's is stored; another snapshot's is derived from it in memory.
 * Afterwards it warns of the skipped files that could change what `use` asked.
 * `use` runs again if the cache proves damaged, so it should only read.
 */
export async function withGraph<T>(
  workspace: Workspace,
  use: (graph: Graph) => T | Promise<T>,
  snapshot?: Snapshot,
): Promise<T> {
  const { repo } = workspace;
  const path = graphPath(repo);
  const version = snapshot ?? (await openSnapshot(repo));
  const isStored = version.kind === "worktree" || repo.root === undefined;
  const run = async (db: Database, wanted: Snapshot): Promise<T> => {
    using _ = db;
    const work = await refresh(db, workspace, wanted);
    if (wanted !== version) return await run(openInMemory(db.serialize()), version);
    if (!isStored && !derived.has(version)) derived.set(version, db.serialize());
    const graph = new Graph(db, work, new SkippedFiles(db, workspace, version));
    const result = await use(graph);
    for (const asked of graph.skipped.paths) {
      const error = !graph.covers(asked) && version.kind === "worktree" && (await explainOutside(repo, asked));
      if (error) throw error;
    }
    for (const warning of await graph.skipped.listWarnings()) workspace.report.warn(warning);
    return result;
  };
  if (version.kind === "worktree" && workspace.config.get("core.sparsecheckout") === "true") {
    workspace.report.warn("this checkout is sparse, so calls in the files that it leaves out are not known");
  }
  const image = derived.get(version);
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

/** Brings the database up to date, and leaves it in a transaction, so that other writers' changes stay invisible. */
async function refresh(db: Database, { report }: Workspace, snapshot: Snapshot): Promise<Work> {
  const stamps = await timed("list files", () => snapshot.stamps(mayAffectGraph));
  db.run("BEGIN");
  const known = hasCurrentLayout(db) ? findDifference(db, stamps) : undefined;
  if (known?.suspects.length === 0 && known.removed.length === 0) return NO_WORK;
  db.run("COMMIT");

  // Whoever holds the lock is doing the same work, so waiting is the quickest way.
  await retryWhileBusy(() => db.run("BEGIN IMMEDIATE"));
  if (!hasCurrentLayout(db)) createLayout(db);
  const { update } = await import("./store/update.ts");
  const work = await update(db, snapshot, findDifference(db, stamps), report);
  db.run("COMMIT; BEGIN");
  return work;
}

function mayAffectGraph(path: string): boolean {
  return mayBeSource(path) || unparsedKind(path) !== undefined || isManifest(path);
}

function findDifference(db: Database, stamps: Difference["stamps"]): Difference {
  const stored = storedFiles(db);
  const suspects: string[] = [];
  for (const [path, stamp] of stamps) {
    const row = stored.get(path);
    if (stamp === "" || (stamp !== row?.stamp && stamp !== row?.blob)) suspects.push(path);
  }
  return { stamps, stored, suspects, removed: [...stored.values()].filter(({ path }) => !stamps.has(path)) };
}

interface GraphStatus {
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
  const stamps = await snapshot.stamps(mayAffectGraph);
  try {
    using db = await openOnDisk(graphPath(repo));
    if (!hasCurrentLayout(db)) return missing;
    const { stored, suspects, removed } = findDifference(db, stamps);
    let state: GraphStatus["state"] = removed.length > 0 ? "behind" : "current";
    for (const path of suspects) {
      if (state === "current" && (await snapshot.read(path))?.blob !== stored.get(path)?.blob) state = "behind";
    }
    return { state, ...countRows(db) };
  } catch (error) {
    if (isDatabaseError(error)) return isDamage(error) ? { ...missing, state: "corrupt" } : missing;
    throw error;
  }
}
