import { noFTL } from "bun:jsc";
import { collectDeclarations } from "../../syntax/collect.ts";
import { copyTree } from "../../syntax/tree.ts";

const JIT_THRESHOLD_SCALE = 8;

/**
 * Delays JIT optimization on this thread until disposed. An update runs much code for a few seconds on every core,
 * and the optimizing compilers would take as long as the work itself.
 */
export function delayJit(): Disposable {
  for (const large of [copyTree, collectDeclarations]) noFTL(large);
  Bun.unsafe.setJITPolicy(JIT_THRESHOLD_SCALE);
  return { [Symbol.dispose]: () => Bun.unsafe.setJITPolicy(1) };
}
