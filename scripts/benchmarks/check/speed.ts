/**
 * Times `check` on ten edited files, and a `callers` call to the MCP server, and watches the server's memory.
 * Usage: bun scripts/benchmarks/check/speed.ts REPOSITORY [CALLS]
 */
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { CheckResult } from "../../../src/commands/check/result.ts";
import { languageOf } from "../../../src/languages/index.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { print, scratchClone } from "./support.ts";

const FILES = 10;
const TRIES = 15;
const SAMPLES = 10;

const [source = ".", calls = "5000"] = process.argv.slice(2);
using repo = scratchClone(source);

// The diff is real: it takes back the last change to each of the ten source files that changed last.
const modified = repo.git("log", "--max-count=200", "--no-merges", "--diff-filter=M", "--format=", "--name-only");
const tracked = new Set(repo.git("ls-files").split("\n"));
const files = [...new Set(modified.split("\n"))]
  .filter((path) => tracked.has(path) && languageOf(path))
  .slice(0, FILES);
for (const path of files) {
  repo.git("restore", `--source=${repo.git("log", "-1", "--no-merges", "--format=%H", "--", path)}^`, "--", path);
}

const check = [ULTRAGIT, "check"];
const milliseconds = (time: number): string => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
print("check, with no cache", milliseconds(repo.time(check, 1)));
const { units }: CheckResult = JSON.parse(repo.run(check));
const gitDiff = `git diff takes ${milliseconds(repo.time(["git", "diff", "HEAD"], TRIES))}`;
print(`check of ${units.length} units in ${files.length} files, warm`, milliseconds(repo.time(check, TRIES)), gitDiff);
const editOne = (): void => appendFileSync(join(repo.dir, files[0] ?? ""), "\n");
print("  with one of them edited again", milliseconds(repo.time(check, TRIES, editOne)));

const present = units.filter(({ change }) => change !== "removed");
for (const { file, anchor } of present) {
  repo.run([
    ULTRAGIT,
    "annotate",
    file,
    anchor,
    "--intent=Matters",
    "--constraint=Stays",
    `--depends-on=${files[0]}=Stays`,
  ]);
}
repo.run(check);
print("  with a note on each unit", milliseconds(repo.time(check, TRIES)));

const transport = new StdioClientTransport({ command: ULTRAGIT, args: ["mcp"], cwd: repo.dir });
const client = new Client({ name: "bench", version: "1" });
await client.connect(transport);
const { tools } = await client.listTools();
print(`the list of ${tools.length} tools, o200k_base`, `${countTokens(JSON.stringify(tools))} tokens`);

const targets = present.filter(({ callers }) => callers.length > 0).map(({ file, anchor }) => `${file}::${anchor}`);
const times: number[] = [];
const resident: string[] = [];
for (let call = 1; call <= Number(calls); call++) {
  const start = performance.now();
  const { isError, content } = await client.callTool({
    name: "callers",
    arguments: { path: targets[call % targets.length] },
  });
  if (isError) throw new Error(JSON.stringify(content));
  times.push(performance.now() - start);
  if (call % (Number(calls) / SAMPLES) !== 0) continue;
  const kibibytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, "utf8"))?.[1];
  resident.push((Number(kibibytes) / 1024).toFixed(0));
}
await client.close();
const asCommand = milliseconds(repo.time([ULTRAGIT, "callers", targets[0] ?? ""], TRIES));
print("callers over MCP, warm", milliseconds(median(times)), `the command takes ${asCommand}`);
print(`MiB resident after each tenth of ${calls} calls`, resident.join(" "));
