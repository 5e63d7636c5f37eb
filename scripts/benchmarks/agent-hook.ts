// Times `agent hook` after reads of 60 lines, spread evenly over a repository's source files. It builds the index there.
// Usage: bun scripts/benchmarks/agent-hook.ts REPOSITORY [FILES]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { listLongSources, spread } from "./agent-samples.ts";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

const [repository, count = "15"] = process.argv.slice(2);
if (!repository) throw new Error("usage: agent-hook.ts REPOSITORY [FILES]");
const runner = new Runner(resolve(repository));
const cache = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
const samples = new Map<string, { wall: number; cpu: number }[]>();

function time(name: string, session_id: string, tool_name: string, tool_input: object): void {
  const stdin = Buffer.from(JSON.stringify({ session_id, cwd: runner.dir, tool_name, tool_input }));
  const start = performance.now();
  const { stdout, resourceUsage } = Bun.spawnSync([ULTRAGIT, "agent", "hook", "claude"], {
    stdin,
    env: { ...process.env, XDG_CACHE_HOME: cache },
  });
  const sample = { wall: performance.now() - start, cpu: Number(resourceUsage.cpuTime.total) / 1000 };
  samples.getOrInsert(`${name}, ${stdout.length > 0 ? "something" : "nothing"} to say`, []).push(sample);
}

try {
  runner.run([ULTRAGIT, "index", "build"]);
  for (const file_path of spread(listLongSources(runner), Number(count))) {
    const read = { file_path, offset: 40, limit: 60 };
    time("A command that reads no file", "first", "Bash", { command: "npm test" });
    time("Lines never asked about", "first", "Read", read);
    time("The same in a new conversation", "second", "Read", read);
    time("Lines already covered", "second", "Read", read);
  }
  for (const [name, all] of samples) {
    const [wall, cpu] = [median(all.map((each) => each.wall)), median(all.map((each) => each.cpu))];
    console.log(`${name}: ${wall.toFixed(0)} ms, ${cpu.toFixed(0)} ms of CPU (median of ${all.length})`);
  }
} finally {
  rmSync(cache, { recursive: true, force: true });
}
