import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Runner } from "../scale/runner.ts";

/** A clone that may be edited, and is deleted afterwards. Declare it with `using`. */
export function scratchClone(source: string): Runner & Disposable {
  const repo = new Runner(mkdtempSync(join(tmpdir(), "ultragit-bench-")));
  repo.git("clone", "--quiet", "--config", "gc.auto=0", resolve(source), ".");
  return Object.assign(repo, { [Symbol.dispose]: () => rmSync(repo.dir, { recursive: true }) });
}

export function print(label: string, figure: string, baseline = ""): void {
  console.log(`${label.padEnd(48)}${figure.padStart(12)}   ${baseline}`);
}
