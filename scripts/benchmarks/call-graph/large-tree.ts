// Copies a repository's files into one tree until that has 20,000 source files, and measures the graph there.
// Usage: bun scripts/benchmarks/call-graph/large-tree.ts REPOSITORY FILE UNIT
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { languageOf } from "../../../src/languages/index.ts";
import { print } from "../check/support.ts";
import { Runner, ULTRAGIT } from "../scale/runner.ts";

const FILES = 20_000;

const [repository, file, unit] = Bun.argv.slice(2);
if (!repository || !file || !unit) throw new Error("usage: large-tree.ts REPOSITORY FILE UNIT");
const paths = new Runner(repository).git("ls-files", "-z").split("\0").filter(Boolean);
const sources = paths.filter((path) => languageOf(path)).length;
const copies = Math.ceil(FILES / sources);
const tree = new Runner(mkdtempSync(join(tmpdir(), "ultragit-large-")));

async function measure(label: string, ...args: string[]): Promise<void> {
  const start = performance.now();
  const peak = await tree.peakMemory([ULTRAGIT, ...args]);
  print(label, `${((performance.now() - start) / 1000).toFixed(1)} s`, `${peak.toFixed(0)} MiB`);
}

try {
  for (let copy = 0; copy < copies; copy++)
    for (const path of paths) cpSync(join(repository, path), join(tree.dir, `copy${copy}`, path));
  tree.git("init", "-q");
  console.log(`${copies} copies, with ${copies * sources} source files`);
  await measure("callers, with no cache", "callers", `copy0/${file}`, unit);
  tree.dropCaches();
  await measure("index build graph, with no cache", "index", "build", "graph");
  await measure("callers, after that", "callers", `copy0/${file}`, unit);
} finally {
  rmSync(tree.dir, { recursive: true });
}
