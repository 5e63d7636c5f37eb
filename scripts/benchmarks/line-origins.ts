// Scores the origin that `why FILE:LINE` gives against the block oracle of jodavimehran/code-tracker, beside git blame.
// Usage: bun scripts/benchmarks/line-origins.ts [--every N] CODE_TRACKER_CLONE CLONE...
// A clone's folder must be named as its repository is. Its ultragit caches are deleted before each statement.
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

interface Block {
  readonly filePath: string;
  readonly blockStartLine: number;
  readonly startCommitId: string;
  readonly expectedChanges: readonly { commitId: string; changeType: string }[];
}

const { values, positionals } = parseArgs({ options: { every: { type: "string" } }, allowPositionals: true });
const [tracker, ...clones] = positionals;
const every = Number(values.every ?? 1);
if (!tracker || clones.length === 0 || !Number.isInteger(every) || every < 1) {
  console.error("Usage: bun scripts/benchmarks/line-origins.ts [--every N] CODE_TRACKER_CLONE CLONE...");
  process.exit(2);
}

const oracle = new Runner(resolve(tracker));
const paths = oracle.git("ls-tree", "-r", "--name-only", "HEAD", "src/main/resources/oracle/block").split("\n");
const right = { why: 0, blame: 0 };
const times: number[] = [];
for (const clone of clones) {
  const repo = new Runner(resolve(clone));
  const own = paths.filter((path) => basename(path).startsWith(`${basename(repo.dir, ".git")}-`));
  for (const path of own.filter((_, index) => index % every === 0)) {
    const block: Block = JSON.parse(oracle.git("show", `HEAD:${path}`));
    const { filePath: file, blockStartLine: line, startCommitId: start, expectedChanges } = block;
    const origins = expectedChanges
      .filter(({ changeType }) => changeType === "introduced")
      .map((each) => each.commitId);
    if (origins.length === 0) continue;
    repo.dropCaches();
    const began = performance.now();
    const found = JSON.parse(repo.run([ULTRAGIT, "why", `${file}:${line}`, "--rev", start])).origin?.commit;
    times.push(performance.now() - began);
    if (origins.includes(found)) right.why++;
    else console.log(`${file}:${line} at ${start}: found ${found}, expected ${origins.join(" or ")}`);
    const blamed = repo.git("blame", "--porcelain", "-w", "-M", "-C", "-C", `-L${line},${line}`, start, "--", file);
    if (origins.some((origin) => blamed.startsWith(origin))) right.blame++;
  }
}
console.log(`\nultragit why: ${right.why} of ${times.length} origins, median ${median(times).toFixed(0)} ms`);
console.log(`git blame -w -M -C -C: ${right.blame} of ${times.length}`);
