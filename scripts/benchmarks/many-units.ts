// Measures the commands whose cost could grow as the square of the units in one file.
// Usage: bun scripts/benchmarks/many-units.ts
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NOTES_REF } from "../../src/notes/tree.ts";
import { Runner, ULTRAGIT } from "./scale/runner.ts";

const UNITS = 2000;
const TRIES = 3;

const repo = new Runner(mkdtempSync(join(tmpdir(), "ultragit-bench-")));
const names = Array.from({ length: UNITS }, (_, index) => `f${index}`);
const note = JSON.stringify({ regions: names.map((anchor) => ({ file: "a.ts", anchor, intent: `Why ${anchor}` })) });

try {
  repo.git("init", "--quiet");
  writeUnits("+");
  repo.git("add", "a.ts");
  repo.git("commit", "--quiet", "-m", "Add the units");
  await measureAnnotate("committed code");
  await measureAnnotate("a named commit", "--commit", "HEAD");
  writeUnits("-");
  for (const traced of ["1", "100"]) {
    const time = repo.time([ULTRAGIT, "check", "--max-traced", traced], TRIES, () => repo.dropCaches());
    console.log(`check of ${UNITS} changed units, tracing ${traced}: ${time.toFixed(0)} ms`);
  }
  await measureAnnotate("uncommitted code");
} finally {
  rmSync(repo.dir, { recursive: true, force: true });
}

function writeUnits(operator: string): void {
  const units = names.map(
    (name, index) => `export function ${name}(a: number) {\n  return a ${operator} ${index};\n}\n`,
  );
  writeFileSync(join(repo.dir, "a.ts"), units.join(""));
}

async function measureAnnotate(target: string, ...flags: string[]): Promise<void> {
  repo.dropCaches();
  const start = performance.now();
  const peak = await repo.peakMemory([ULTRAGIT, "annotate", "--stdin", ...flags], new Blob([note]));
  const time = performance.now() - start;
  console.log(`annotate of ${UNITS} regions on ${target}: ${time.toFixed(0)} ms, ${peak.toFixed(0)} MiB`);
  repo.git("update-ref", "-d", NOTES_REF);
}
