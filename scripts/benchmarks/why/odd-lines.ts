// Asks `why` about odd lines whose reason is known, and counts how often that commit is first and among the three.
// The answers are model-labelled, from `git log -L`, `git log -S` and the commits' diffs.
// Usage: bun scripts/benchmarks/why/odd-lines.ts CLONES, a folder with a clone of each repository under its own name.
import { join, resolve } from "node:path";
import type { WhyResult } from "../../../src/commands/why/result.ts";
import { Runner, ULTRAGIT } from "../scale/runner.ts";

interface OddLine {
  readonly repository: string;
  readonly rev: string;
  readonly line: string;
  readonly answers: readonly string[];
}

const [clones] = process.argv.slice(2);
if (!clones) throw new Error("Usage: odd-lines.ts CLONES");

const lines = Bun.JSONL.parse(await Bun.file(join(import.meta.dir, "odd-lines.jsonl")).text()) as OddLine[];
const ranks = lines.map(({ repository, rev, line, answers }) => {
  const output = new Runner(resolve(clones, repository)).run([ULTRAGIT, "why", line, "--rev", rev]);
  const { reasons }: WhyResult = JSON.parse(output);
  const rank = reasons.findIndex(({ commit }) => answers.some((answer) => commit.startsWith(answer))) + 1;
  console.log(`${rank || "-"}  ${repository} ${line}`);
  return rank;
});
const count = (isCounted: (rank: number) => boolean): number => ranks.filter(isCounted).length;
console.log(
  `${count((rank) => rank === 1)} first and ${count((rank) => rank > 0)} among the three, of ${ranks.length}`,
);
