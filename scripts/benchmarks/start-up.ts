// Times start-up against an empty program, and the completion of a file's anchors against its 50 ms.
// Usage: bun scripts/benchmarks/start-up.ts REPOSITORY FILE...
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

const TRIES = 41;

const [repository, ...files] = process.argv.slice(2);
if (!repository) throw new Error("usage: start-up.ts REPOSITORY FILE...");

const scratch = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
try {
  await compareStartUp();
  // A clone, since the caches are dropped.
  new Runner(scratch).git("clone", "--quiet", "--shared", "--no-checkout", resolve(repository), "clone");
  const clone = new Runner(join(scratch, "clone"));
  for (const file of files) timeCompletion(clone, file);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function compareStartUp(): Promise<void> {
  const empty = join(scratch, "empty");
  await Bun.write(`${empty}.ts`, "");
  await Bun.build({ entrypoints: [`${empty}.ts`], bytecode: true, format: "esm", compile: { outfile: empty } });

  const programs = {
    "an empty program": [empty],
    "--version": [ULTRAGIT, "--version"],
    "read --help": [ULTRAGIT, "read", "--help"],
    "--help": [ULTRAGIT, "--help"],
    "completion bash": [ULTRAGIT, "completion", "bash"],
    "completing a command": [ULTRAGIT, "__complete", "bash", "ultragit "],
  };
  // In turns, so that a change in the machine's load falls on all alike.
  const runner = new Runner(scratch);
  const rounds = Array.from({ length: TRIES }, () => Object.values(programs).map((each) => runner.time(each, 1)));
  const timeOf = (index: number): number => median(rounds.map((round) => round[index] ?? Number.NaN));
  for (const [index, name] of Object.keys(programs).entries()) {
    const ratio = (timeOf(index) / timeOf(0)).toFixed(2);
    console.log(`${name}: ${timeOf(index).toFixed(1)} ms, ${ratio} × empty`);
  }
}

function timeCompletion(clone: Runner, file: string): void {
  clone.git("checkout", "--quiet", "HEAD", "--", file);
  const command = [ULTRAGIT, "__complete", "bash", `ultragit read ${file} `];
  const anchors = clone.run(command).split("\n").length - 1;
  if (anchors === 0) throw new Error(`${file} has no anchors`);
  const again = clone.time(command, TRIES).toFixed(1);
  const first = clone.time(command, TRIES, () => clone.dropCaches()).toFixed(1);
  const kilobytes = Math.round(Bun.file(join(clone.dir, file)).size / 1000);
  console.log(`${anchors} anchors of ${file} (${kilobytes} kB): ${again} ms, and ${first} ms with no cache`);
}
