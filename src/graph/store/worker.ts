import { adoptModules, type CompiledModule } from "../../syntax/wasm.ts";
import { digestAll, type Job } from "./digest.ts";
import { delayJit } from "./jit.ts";

declare const self: Worker;

delayJit();

interface Batch {
  readonly id: number;
  readonly jobs: readonly Job[];
  readonly modules: readonly CompiledModule[];
}

self.onmessage = async ({ data: { id, jobs, modules } }: MessageEvent<Batch>) => {
  adoptModules(modules);
  // The main thread does a failed batch again, and so reports the error in its usual way.
  self.postMessage({ id, digests: await digestAll(jobs).catch(() => undefined) });
};
