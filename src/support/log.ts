const debugging: boolean = process.env.ULTRAGIT_LOG === "debug";

export function debug(message: string): void {
  if (debugging) process.stderr.write(`debug: ${message}\n`);
}

/** Runs a stage, and logs its time under `ULTRAGIT_LOG=debug`. */
export async function timed<T>(stage: string, work: () => T | Promise<T>): Promise<T> {
  if (!debugging) return work();
  const start = performance.now();
  try {
    return await work();
  } finally {
    debug(`${stage} took ${(performance.now() - start).toFixed(1)} ms (from ${start.toFixed(0)} ms)`);
  }
}
