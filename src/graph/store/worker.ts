import { digestAll, type Job } from "./digest.ts";
import { delayJit } from "./jit.ts";

declare const self: Worker;

delayJit();

self.onmessage = async ({ data: { id, jobs } }: MessageEvent<{ id: number; jobs: Job[] }>) => {
  // The main thread does a failed batch again, and so reports the error in its usual way.
  self.postMessage({ id, digests: await digestAll(jobs).catch(() => undefined) });
};
