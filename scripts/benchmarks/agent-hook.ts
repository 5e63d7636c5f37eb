// Times `agent hook` on files taken at even steps from a repository's long source files. Each is read in part or whole,
// edited, given a function with one more parameter, and restored.
// It runs `index build` first. Use a fresh clone, since a second run finds the first one's cache.
// Usage: bun scripts/benchmarks/agent-hook.ts REPOSITORY [FILES]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { listLongSources, spread } from "./agent-samples.ts";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

const [repository, count = "40"] = process.argv.slice(2);
if (!repository) throw new Error("usage: agent-hook.ts REPOSITORY [FILES]");
const runner = new Runner(resolve(repository));
const cache = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
const samples = new Map<string, number[]>();

function time(name: string, session_id: string, event: object): void {
  const stdin = Buffer.from(JSON.stringify({ session_id, cwd: runner.dir, ...event }));
  const env = { ...process.env, XDG_CACHE_HOME: cache };
  const start = performance.now();
  const { stdout } = Bun.spawnSync([ULTRAGIT, "agent", "hook", "claude"], { stdin, env });
  samples
    .getOrInsert(`${name}, ${stdout.length > 0 ? "something" : "nothing"} to say`, [])
    .push(performance.now() - start);
}

/** Changes the first assignment or call from the line on. */
function editFrom(text: string, line: number): string {
  const lines = text.split("\n");
  const index = lines.findIndex((each, at) => at >= line && /\w( = |\()\w/.test(each));
  return index < 0 ? text : lines.with(index, lines[index]?.replace(/(?<=\w( = |\())(?=\w)/, "-") ?? "").join("\n");
}

try {
  runner.run([ULTRAGIT, "index", "build"]);
  for (const [index, file_path] of spread(listLongSources(runner), Number(count)).entries()) {
    const path = join(runner.dir, file_path);
    const text = readFileSync(path, "utf8");
    const offset = (text.split("\n").length >> 1) - 30;
    const isWhole = index % 2 === 1;
    const read = { tool_name: "Read", tool_input: { file_path, ...(!isWhole && { offset, limit: 60 }) } };
    time("First read", file_path, read);
    time("The same read again", file_path, read);
    time("The same read in a new conversation", `again ${file_path}`, read);
    time("A command that reads no file", file_path, { tool_name: "Bash", tool_input: { command: "npm test" } });
    try {
      writeFileSync(path, editFrom(text, offset + 30));
      time("Edit", file_path, { tool_name: "Edit", tool_input: { file_path } });
      if (index % 4 === 0) time("Stop after the edit", file_path, { hook_event_name: "Stop" });
      const broken = text.replace(/(?<=^(?:export )?(?:async )?(?:function|def) \w+\()/m, "added, ");
      if (index % 2 === 0 || broken === text) continue;
      writeFileSync(path, broken);
      time("Stop after a new parameter", file_path, { hook_event_name: "Stop" });
    } finally {
      writeFileSync(path, text);
    }
  }
  for (const [name, all] of [...samples].sort()) {
    console.log(
      `${name}: median ${median(all).toFixed(0)} ms, at most ${Math.max(...all).toFixed(0)} ms (${all.length})`,
    );
  }
} finally {
  rmSync(cache, { recursive: true, force: true });
}
