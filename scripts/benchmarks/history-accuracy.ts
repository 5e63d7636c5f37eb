// Scores `history` against method histories in the format of SQMLab/history-finder's oracles, beside `git log -L`.
// Usage: bun scripts/benchmarks/history-accuracy.ts ORACLE_DIRECTORY CLONE...
// A clone's folder must be named as its repository is. Its ultragit caches are deleted before each method.
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

interface Method {
  readonly repositoryName: string;
  readonly startCommitHash: string;
  readonly file: string;
  readonly startLine: number;
  readonly endLine: number;
  readonly commits: readonly { commitHash: string }[];
}

interface Score {
  readonly right: number;
  readonly found: number;
  readonly wanted: number;
  readonly milliseconds: number;
}

const [oracle, ...clones] = process.argv.slice(2);
if (!oracle || clones.length === 0) {
  console.error("Usage: bun scripts/benchmarks/history-accuracy.ts ORACLE_DIRECTORY CLONE...");
  process.exit(2);
}

const repos = new Map(clones.map((path) => [basename(resolve(path), ".git"), new Runner(resolve(path))]));
const ours: Score[] = [];
const baseline: Score[] = [];
for (const name of readdirSync(oracle).sort()) {
  const method: Method = await Bun.file(join(oracle, name)).json();
  const repo = repos.get(method.repositoryName);
  if (!repo) continue;
  const { file, startLine, endLine, startCommitHash } = method;
  repo.dropCaches();
  const score = scoreOf(method, () => {
    const output = repo.run([ULTRAGIT, "history", `${file}:${startLine}`, "--rev", startCommitHash, "--limit", "0"]);
    return JSON.parse(output).commits.map(({ commit }: { commit: string }) => commit);
  });
  ours.push(score);
  const logL = ["log", "-s", "--format=%H", `-L${startLine},${endLine}:${file}`, startCommitHash];
  baseline.push(scoreOf(method, () => repo.git(...logL).match(/^[0-9a-f]{40}$/gm) ?? []));
  console.log(summarize(name, [score]));
}
console.log(`\n${ours.length} methods\n${summarize("ultragit history", ours)}\n${summarize("git log -L", baseline)}`);

function scoreOf({ commits }: Method, find: () => string[]): Score {
  const start = performance.now();
  const found = new Set(find());
  const milliseconds = performance.now() - start;
  const wanted = new Set(commits.map(({ commitHash }) => commitHash));
  return { right: found.intersection(wanted).size, found: found.size, wanted: wanted.size, milliseconds };
}

function summarize(label: string, scores: readonly Score[]): string {
  const total = (key: keyof Score): number => scores.reduce((sum, score) => sum + score[key], 0);
  const [precision, recall] = [total("found"), total("wanted")].map((all) => (total("right") / all).toFixed(3));
  const time = median(scores.map(({ milliseconds }) => milliseconds)).toFixed(0);
  return `precision ${precision}  recall ${recall}  median ${time.padStart(5)} ms  ${label}`;
}
