import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { changesOf, type Target, writeNotes } from "./notes.ts";
import { Runner, ULTRAGIT } from "./runner.ts";

const FEW_NOTES = 500;
const REASONING_BYTES = 300;
const SLOW_TRIES = 3;
const FAST_TRIES = 11;

const [source, file = "diff.c", unit = "diff_setup_done"] = process.argv.slice(2);
if (!source) {
  console.error("Usage: scripts/bench REPOSITORY [FILE [UNIT]]   (by default git's own diff.c and diff_setup_done)");
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
try {
  const repo = new Runner(scratch);
  repo.git("clone", "--quiet", "--no-checkout", resolve(source), ".");
  // Packing in the background would disturb the clock.
  repo.git("config", "gc.auto", "0");
  // A mirror may lack a few large files, which the queries do not need.
  Bun.spawnSync(["git", "checkout", "--quiet", "HEAD", "--", "."], { cwd: scratch });
  repo.git("commit-graph", "write", "--reachable", "--changed-paths", "--no-progress");
  await measure(repo, { file, unit });
} finally {
  if (process.env.KEEP_CLONE) console.log(`The clone is in ${scratch}`);
  else rmSync(scratch, { recursive: true });
}

async function measure(repo: Runner, target: Target): Promise<void> {
  const changes = changesOf(repo, target);
  const build = [ULTRAGIT, "index", "build", "deps"];
  console.log(`${changes.length} commits, each with a note; ${target.unit} in ${target.file}\n`);

  writeNotes(repo, target, changes.slice(0, FEW_NOTES), REASONING_BYTES);
  repo.run(build);
  const few = timeNoteCommands(repo, target);

  writeNotes(repo, target, changes, 10 * REASONING_BYTES);
  const largeNotesPeak = await repo.peakMemory(build);
  writeNotes(repo, target, changes, REASONING_BYTES);
  const smallNotesPeak = await repo.peakMemory(build);
  const dropIndex = (): void => void repo.git("update-ref", "-d", "refs/notes/ultragit-deps");
  print("index build deps", repo.time(build, 1, dropIndex), "ms");
  compare("  its memory, notes 10 times as long", largeNotesPeak, "MiB", "short notes", smallNotesPeak);

  const many = timeNoteCommands(repo, target);
  print("deps --no-callers", many.deps, "ms");
  compare("deps --no-callers", many.deps, "ms", `${FEW_NOTES} notes`, few.deps);
  compare("annotate", many.annotate, "ms", `${FEW_NOTES} notes`, few.annotate);
  await measureQueries(repo, target);
}

function timeNoteCommands(repo: Runner, { file, unit }: Target): { deps: number; annotate: number } {
  const deps = repo.time([ULTRAGIT, "deps", file, unit, "--no-callers"], FAST_TRIES);
  const annotate = [ULTRAGIT, "annotate", file, unit, "--intent", ""];
  let count = 0;
  return { deps, annotate: repo.time(annotate, FAST_TRIES, () => annotate.splice(-1, 1, `Intent ${++count}`)) };
}

async function measureQueries(repo: Runner, target: Target): Promise<void> {
  const { file, unit } = target;
  const blame = repo.time(["git", "blame", "--porcelain", file], SLOW_TRIES);
  const logL = repo.time(["git", "log", `-L:${unit}:${file}`], SLOW_TRIES);
  for (const name of ["read", "summary", "history"]) {
    for (const args of [[file, unit], [file]]) {
      const query = [ULTRAGIT, name, ...args];
      const label = `${name} ${args.join(" ")}`;
      console.log();
      const cold = repo.time(query, SLOW_TRIES, () => repo.dropCaches());
      if (name === "history") compare(`${label}, no cache`, cold, "ms", "git log -L", logL);
      else compare(`${label}, no cache`, cold, "ms", "git blame", blame);
      compare(`${label}, asked before`, repo.time(query, FAST_TRIES), "ms", "git blame", blame);
      const extended = repo.time(query, SLOW_TRIES, () => commitToUnit(repo, target));
      compare(`${label}, one more commit`, extended, "ms", "git blame", blame);
      repo.dropCaches();
      print(`${label}, peak memory`, await repo.peakMemory(query), "MiB");
    }
  }
}

/** Adds a blank line within the unit, which is a change in any language, or else at the end of its file. */
function commitToUnit(repo: Runner, { file, unit }: Target): void {
  const path = join(repo.dir, file);
  const lines = readFileSync(path, "utf8").split("\n");
  const declaration = lines.findIndex((line) => line.includes(`${unit}(`) && !line.endsWith(";"));
  if (declaration < 0) appendFileSync(path, "\n");
  else writeFileSync(path, lines.toSpliced(declaration + 2, 0, "").join("\n"));
  repo.git("commit", "--quiet", "--no-verify", "--message", "One more commit", "--", file);
}

function print(label: string, value: number, unit: string): void {
  console.log(figure(label, value, unit));
}

function compare(label: string, value: number, unit: string, against: string, baseline: number): void {
  const ratio = `${(value / baseline).toFixed(2)} of ${against} (${baseline.toFixed(0)} ${unit})`;
  console.log(`${figure(label, value, unit)}  ${ratio}`);
}

function figure(label: string, value: number, unit: string): string {
  return `${label.padEnd(50)}${value.toFixed(0).padStart(6)} ${unit.padEnd(3)}`;
}
