import type { Database } from "bun:sqlite";
import { unique } from "../../support/collections.ts";
import { systemCodeOf } from "../../support/errors.ts";
import { timed } from "../../support/log.ts";
import type { Reporter } from "../../support/reporter.ts";
import { inBatches } from "../../support/streams.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { forgetEdges, isComplete, markMet, WHOLE_GRAPH } from "../demand.ts";
import { readersOf, storeImports } from "../imports.ts";
import type { FileRow } from "./database.ts";
import { type Digest, type Job, skipUnread } from "./digest.ts";
import { delayJit } from "./jit.ts";
import { digestInParallel, stopIdleWorkers } from "./pool.ts";
import { StoredFacts } from "./stored-facts.ts";
import { FileWriter, storeEdges } from "./writer.ts";

export interface Difference {
  readonly stamps: ReadonlyMap<string, string>;
  /** New, or with another stamp. */
  readonly suspects: readonly string[];
  readonly removed: readonly FileRow[];
}

/** How many files were parsed, and how many were resolved in full. */
export interface Work {
  parsed: number;
  resolved: number;
}

export interface Update {
  readonly db: Database;
  readonly files: Map<string, FileRow>;
  readonly snapshot: Snapshot;
  readonly report: Reporter;
  readonly work: Work;
  /** By blob and path, the digests that the graphs of one command's snapshots share. */
  readonly shared: Map<string, Digest>;
  /** Whether to add to those. */
  readonly shares: boolean;
}

interface ReadJob extends Job {
  readonly blob: string;
}

/** A complete graph is kept complete if no more files than this have changed. */
const MAX_EAGER_FILES = 100;
const FILES_PER_READ = 32;
/** For a file that has not been read yet. */
const USUAL_SIZE = 4096;

/** Brings the files up to date. A graph that is complete, or is wanted `whole`, gets its edges too. */
export async function update(context: Update, difference: Difference, whole: boolean): Promise<void> {
  const { db, files } = context;
  const { stamps, removed } = difference;
  const wasComplete = isComplete(db);
  const changed = await keepChanged(context, difference);
  const isEager = wasComplete && (whole || changed.length <= MAX_EAGER_FILES);
  if (!isEager && changed.length + removed.length > 0) forgetEdges(db);

  const writer = new FileWriter(db, files);
  for (const row of removed) writer.remove(row);
  await digestFiles(context, writer, new Map(changed.map((path) => [path, stamps.get(path) ?? ""])), isEager || whole);
  if (isEager) await resolveAgain(context, unique([...writer.written, ...readersOf(db, writer.outdated)]).sort());
  else if (whole && !wasComplete) await complete(context);
}

/** Parses and resolves every file of a graph that is up to date. */
export async function complete(context: Update): Promise<void> {
  const { db, files } = context;
  await parse(context, files.keys());
  stopIdleWorkers();
  forgetEdges(db);
  await resolveAgain(context, [...files.keys()].sort());
  markMet(db, [WHOLE_GRAPH]);
}

/** Parses those of the files that were only skimmed. Returns whether they were all as they had been then. */
export async function parse(context: Update, paths: Iterable<string>): Promise<boolean> {
  const { db, files } = context;
  const rows = unique(paths).flatMap((path) => files.get(path) ?? []);
  // With the largest first, all cores finish at about the same time.
  const wanted = rows.filter(({ parsed }) => !parsed).sort((a, b) => b.size - a.size);
  await digestFiles(context, new FileWriter(db, files), new Map(wanted.map(({ path, stamp }) => [path, stamp])), true);
  return wanted.every(({ path, blob }) => files.get(path)?.blob === blob);
}

/** The suspects whose content is new. The others get their new stamps. */
async function keepChanged({ db, files, snapshot }: Update, { suspects, stamps }: Difference): Promise<string[]> {
  const changed: string[] = [];
  for (const path of suspects) {
    const [row, stamp = ""] = [files.get(path), stamps.get(path)];
    // A stored file's stamp is its blob, which is known to differ.
    const blob = row && snapshot.kind === "worktree" ? (await snapshot.read(path).catch(unreadable))?.blob : undefined;
    if (blob && blob === row?.blob) {
      db.query("UPDATE files SET stamp = ? WHERE path = ?").run(stamp, path);
      files.set(path, { ...row, stamp });
    } else changed.push(path);
  }
  return changed;
}

async function digestFiles(
  { files, snapshot, report, work, shared, shares }: Update,
  writer: FileWriter,
  stamps: ReadonlyMap<string, string>,
  parses: boolean,
): Promise<void> {
  if (stamps.size === 0) return;
  using _ = delayJit();
  using progress = report.progress(parses ? "Parsing code" : "Reading code", stamps.size);
  const write = ({ path, blob, bytes }: ReadJob, digest: Digest): void => {
    writer.write({ path, blob, stamp: stamps.get(path) ?? "", size: bytes?.length ?? 0 }, digest);
    if (parses) work.parsed++;
    progress.advance();
  };
  const read = async function* (): AsyncGenerator<ReadJob> {
    for await (const paths of inBatches([...stamps.keys()], FILES_PER_READ)) {
      const contents = await Promise.all(paths.map((path) => snapshot.read(path).catch(unreadable)));
      for (const [index, path] of paths.entries()) {
        const content = contents[index];
        const { blob = "", bytes } = content ?? {};
        const job = { path, blob, bytes, skims: files.get(path)?.blob !== blob, parses };
        const known = content ? shared.get(keyOf(job)) : skipUnread(path, "it cannot be read");
        if (known) write(job, known);
        else yield job;
      }
    }
  };
  const size = stamps.keys().reduce((sum, path) => sum + (files.get(path)?.size ?? USUAL_SIZE), 0);
  await timed(`${parses ? "parse" : "skim"} ${stamps.size} files`, () =>
    digestInParallel(read(), size, (job, digest) => {
      if (shares) shared.set(keyOf(job), digest);
      write(job, digest);
    }),
  );
}

function keyOf({ path, blob, skims, parses }: ReadJob): string {
  return `${skims} ${parses} ${blob} ${path}`;
}

function unreadable(error: unknown): undefined {
  if (!/^E[A-Z]+$/.test(systemCodeOf(error) ?? "")) throw error;
}

function resolveAgain({ db, files, report, work }: Update, paths: readonly string[]): Promise<void> {
  work.resolved += paths.length;
  return timed("resolve calls", () => {
    using _ = delayJit();
    using progress = report.progress("Resolving calls", paths.length);
    const facts = new StoredFacts(db, files);
    for (const path of paths) {
      const id = files.get(path)?.id ?? -1;
      const { resolutions, project, listImports } = facts.resolve(facts.load(path));
      for (const table of ["edges", "open", "imports"]) db.query(`DELETE FROM ${table} WHERE file = ?`).run(id);
      storeEdges(db, files, path, resolutions);
      storeImports(db, id, listImports());
      const reads = new Uint8Array(Uint32Array.from(project.reads).buffer);
      db.query("INSERT OR REPLACE INTO reads VALUES (?, ?)").run(id, reads);
      progress.advance();
    }
  });
}
