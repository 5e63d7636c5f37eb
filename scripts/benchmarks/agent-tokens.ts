// Counts the o200k_base tokens of the lean server's answers: `outline` of each file of over 100 lines, `why` of a unit in
// files taken at even steps, and `check` of the last commits.
// Usage: bun scripts/benchmarks/agent-tokens.ts REPOSITORY [SAMPLES]
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { listLongSources, spread } from "./agent-samples.ts";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

const [repository, samples = "9"] = process.argv.slice(2);
if (!repository) throw new Error("usage: agent-tokens.ts REPOSITORY [SAMPLES]");
const runner = new Runner(resolve(repository));
const client = new Client({ name: "benchmark", version: "1" });
await client.connect(
  new StdioClientTransport({ command: ULTRAGIT, args: ["mcp", "--lean", "--max-tokens=0"], cwd: runner.dir }),
);
const count = (text: string): number => countTokens(text, { disallowedSpecial: new Set() });

async function call(name: string, input: Record<string, unknown>): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 300_000 });
  if (isError || content[0]?.type !== "text") throw new Error(`${name} failed: ${JSON.stringify(content)}`);
  return content[0].text;
}

console.log(`tool list: ${count(JSON.stringify((await client.listTools()).tools) + client.getInstructions())}`);
const outlines = new Map<string, string>();
for (const path of listLongSources(runner)) outlines.set(path, await call("outline", { path }));
const shares = [...outlines].map(([path, text]) => count(text) / count(readFileSync(join(runner.dir, path), "utf8")));
const small = shares.filter((share) => share <= 0.2).length;
console.log(`outline: ${small} of ${shares.length} files at most 20%, median ${(100 * median(shares)).toFixed(1)}%`);

const units = [...outlines].flatMap(([path, text]) => {
  const [line] = spread([...text.matchAll(/^\s*(\d+) /gm)], 1);
  return line ? { path, line: line[1] } : [];
});
const whys: number[] = [];
for (const { path, line } of spread(units, Number(samples))) {
  const [node] = JSON.parse(runner.run([ULTRAGIT, "outline", `${path}:${line}`])).nodes;
  whys.push(count(await call("why", { path: node.id })));
}
console.log(`why: median ${median(whys)} of ${whys.join(" ")}`);

const checks: number[] = [];
for (const commit of runner.git("log", "--no-merges", `-${samples}`, "--format=%H", "--", "*.ts", "*.py").split("\n")) {
  checks.push(count(await call("check", { range: `${commit}^!` })));
}
console.log(`check: median ${median(checks)} of ${checks.join(" ")}`);
await client.close();
