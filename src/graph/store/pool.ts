import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { languageOf } from "../../languages/index.ts";
import { BUILD_ID } from "../../support/build.ts";
import { unique } from "../../support/collections.ts";
import { debug } from "../../support/log.ts";
import { type CompiledModule, compileModule, RUNTIME_PATH } from "../../syntax/wasm.ts";
import { type Digest, digestAll, type Job } from "./digest.ts";

const MAX_BATCH_BYTES = 48 * 1024;
/** Little code is cut into this many batches, or the workers' queues would take most of it from this thread. */
const MIN_BATCHES = 32;
/** A worker is not worth starting for less code. */
const BYTES_PER_WORKER = 160 * 1024;
/** A query parses in several steps, so its workers wait this long for the next. */
const IDLE_MS = 3000;
const MAX_WORKERS = 15;
/** A worker has this many batches waiting, since the main thread is often too busy to send more. */
const QUEUE_LENGTH = 3;

/** In the executable an entry point keeps its path below `src`. */
const WORKER = BUILD_ID === "source" ? new URL("./worker.ts", import.meta.url).href : "./graph/store/worker.ts";

type Digester = (jobs: readonly Job[]) => Promise<Digest[]>;

/** The workers of this process. They never keep it from ending. */
const pool = {
  workers: [] as { worker: Worker; digester: Digester }[],
  users: 0,
  timer: undefined as Timer | undefined,
};

/** Digests jobs of about `bytes` on all cores, this thread's included, and hands over each result as it comes. */
export async function digestInParallel<J extends Job>(
  jobs: AsyncIterable<J>,
  bytes: number,
  accept: (job: J, digest: Digest) => void,
): Promise<void> {
  const batches = inBatches(jobs, Math.min(MAX_BATCH_BYTES, bytes / MIN_BATCHES));
  const drain = async (digester: Digester): Promise<void> => {
    for await (const batch of batches) {
      const digests = await digester(batch);
      for (const [index, job] of batch.entries()) accept(job, digests[index] as Digest);
      await setImmediate();
    }
  };
  using workers = borrowWorkers(
    Math.min(availableParallelism() - 1, MAX_WORKERS, Math.floor(bytes / BYTES_PER_WORKER)),
  );
  const lanes = [digestAll, ...Array.from({ length: QUEUE_LENGTH }, () => workers.digesters).flat()];
  // No lane may still be writing when an error leaves this function.
  const outcomes = await Promise.allSettled(lanes.map(drain));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

/** Frees their memory. */
export function stopIdleWorkers(): void {
  if (pool.users === 0) for (const { worker } of pool.workers.splice(0)) worker.terminate();
}

/** Gives those that are running, and starts more if they are fewer than `count`. */
function borrowWorkers(count: number): Disposable & { digesters: Digester[] } {
  clearTimeout(pool.timer);
  pool.users++;
  while (pool.workers.length < count) {
    const worker = new Worker(WORKER);
    pool.workers.push({ worker, digester: connect(worker) });
  }
  for (const { worker } of pool.workers) worker.ref();
  return {
    digesters: pool.workers.map(({ digester }) => digester),
    [Symbol.dispose]() {
      if (--pool.users > 0) return;
      for (const { worker } of pool.workers) worker.unref();
      pool.timer = setTimeout(stopIdleWorkers, IDLE_MS).unref();
    },
  };
}

async function* inBatches<J extends Job>(jobs: AsyncIterable<J>, size: number): AsyncGenerator<J[]> {
  let batch: J[] = [];
  let bytes = 0;
  for await (const job of jobs) {
    batch.push(job);
    bytes += job.bytes?.length ?? 0;
    if (bytes < size) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function compileModulesOf(jobs: readonly Job[]): Promise<CompiledModule[]> {
  const grammars = unique(jobs.flatMap(({ path, parses }) => (parses && languageOf(path)?.wasm) || []));
  const paths = grammars.length > 0 ? [RUNTIME_PATH, ...grammars] : [];
  return Promise.all(paths.map(async (path): Promise<CompiledModule> => [path, await compileModule(path)]));
}

function connect(worker: Worker): Digester {
  const waiting = new Map<number, (digests: Digest[] | undefined) => void>();
  let sent = 0;
  let alive = true;
  const giveUp = (event: Event): void => {
    if (event instanceof ErrorEvent) debug(`a worker failed: ${event.message}`);
    alive = false;
    for (const answer of waiting.values()) answer(undefined);
  };
  worker.addEventListener("error", giveUp);
  worker.addEventListener("close", giveUp);
  worker.onmessage = ({ data }) => waiting.get(data.id)?.(data.digests);
  return async (jobs) => {
    const modules = await compileModulesOf(jobs);
    if (!alive) return digestAll(jobs);
    const id = sent++;
    const digests = await new Promise<Digest[] | undefined>((answer) => {
      waiting.set(id, answer);
      worker.postMessage({ id, jobs, modules });
    });
    waiting.delete(id);
    return digests ?? digestAll(jobs);
  };
}
