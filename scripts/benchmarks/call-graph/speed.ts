// Times the call graph beside codegraph (npm: @colbymchenry/codegraph), in a scratch clone of a repository.
// Usage: bun scripts/benchmarks/call-graph/speed.ts REPOSITORY FILE UNIT CODEGRAPH
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { median, Runner, ULTRAGIT } from "../scale/runner.ts";

const COLD_TRIES = 3;
const WARM_TRIES = 15;
const COPIES = 10;
const MIB = 1024 * 1024;

const [repository, file, unit, peerPath] = Bun.argv.slice(2);
if (!repository || !file || !unit || !peerPath) throw new Error("usage: speed.ts REPOSITORY FILE UNIT CODEGRAPH");
const peer = resolve(peerPath);
const scratch = mkdtempSync(join(tmpdir(), "ultragit-graph-"));
Object.assign(process.env, {
  HOME: scratch,
  DO_NOT_TRACK: "1",
  CODEGRAPH_TELEMETRY: "0",
  CODEGRAPH_NO_UPDATE_CHECK: "1",
  CODEGRAPH_NO_DOWNLOAD: "1",
  CODEGRAPH_NO_DAEMON: "1",
});

interface Cold {
  readonly seconds: number;
  readonly cpu: number;
  readonly memory: number;
  readonly disk: number;
}

function cold({ dir }: Runner, command: string[], cache: string): Cold {
  rmSync(join(dir, cache), { recursive: true, force: true });
  const start = performance.now();
  const { exitCode, stderr, resourceUsage } = Bun.spawnSync(command, { cwd: dir, env: process.env });
  const seconds = (performance.now() - start) / 1000;
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  const stored = [...new Bun.Glob("**").scanSync({ cwd: join(dir, cache), absolute: true })];
  const disk = stored.reduce((sum, path) => sum + Bun.file(path).size, 0) / MIB;
  return { seconds, cpu: Number(resourceUsage.cpuTime.total) / 1e6, memory: resourceUsage.maxRSS / MIB, disk };
}

function ours(runner: Runner): Cold {
  return cold(runner, [ULTRAGIT, "index", "build", "graph"], ".git/ultragit");
}

function row(figure: string, value: number, baseline: number): object {
  return { figure, ours: value.toFixed(2), baseline: baseline.toFixed(2), ratio: (value / baseline).toFixed(2) };
}

try {
  const runner = new Runner(join(scratch, "one"));
  new Runner(scratch).git("clone", "-q", resolve(repository), runner.dir);
  const large = new Runner(join(scratch, "many"));
  mkdirSync(large.dir);
  large.git("init", "-q");
  for (let copy = 0; copy < COPIES; copy++) {
    cpSync(runner.dir, join(large.dir, `copy${copy}`), { recursive: true, filter: (path) => !path.endsWith("/.git") });
  }

  // In turns, so that a change in the machine's load falls on both.
  const tries = Array.from({ length: COLD_TRIES }, () => [ours(runner), cold(runner, [peer, "init"], ".codegraph")]);
  const middle = (key: keyof Cold, side: number): number =>
    median(tries.map((pair) => pair[side]?.[key] ?? Number.NaN));
  const compared = (figure: string, key: keyof Cold): object => row(figure, middle(key, 0), middle(key, 1));
  const callers = [ULTRAGIT, "callers", file, unit];
  const warm = runner.time(callers, WARM_TRIES);
  const peerWarm = runner.time([peer, "callers", unit], WARM_TRIES);
  const edited = runner.time(callers, WARM_TRIES, () => appendFileSync(join(runner.dir, file), "\n"));
  console.table([
    compared("cold index, s (baseline: codegraph)", "seconds"),
    compared("its CPU time, s", "cpu"),
    compared("its peak memory, MiB", "memory"),
    compared("its disk, MiB", "disk"),
    row("warm callers, ms", warm, peerWarm),
    row("callers after an edit, ms (baseline: our cold index)", edited, 1000 * middle("seconds", 0)),
    row(`cold index of ${COPIES} copies, s (baseline: one)`, ours(large).seconds, middle("seconds", 0)),
  ]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
