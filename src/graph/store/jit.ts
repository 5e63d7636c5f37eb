import { noFTL } from "bun:jsc";
import { collectDeclarations } from "../../syntax/collect.ts";
import { copyTree } from "../../syntax/tree.ts";

const PATIENCE = 8;

/**
 * An update runs much code for a few seconds, on every core. Left alone, the engine's optimizing compilers would take
 * as long as the work itself, and on the same cores. Declare it with `using`; it holds for this thread.
 */
export function compileSparingly(): Disposable {
  for (const large of [copyTree, collectDeclarations]) noFTL(large);
  Bun.unsafe.setJITPolicy(PATIENCE);
  return { [Symbol.dispose]: () => Bun.unsafe.setJITPolicy(1) };
}
