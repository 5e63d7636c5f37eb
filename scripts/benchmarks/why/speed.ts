/**
 * After `index build`, times `why` on random lines that were never asked about, each beside `git blame` of its file.
 * Both run in the same clone, so blame gains from the commit-graph that `index build` wrote.
 * usage: bun scripts/benchmarks/why/speed.ts INDEXED_CLONE [SEED [PATHSPEC...]]
 */

import { median, Runner, ULTRAGIT } from "../scale/runner.ts";

const LINES = 20;

const [clone, seed = "1", ...pathspecs] = process.argv.slice(2);
if (!clone) throw new Error("usage: speed.ts INDEXED_CLONE [SEED [PATHSPEC...]]");
const repo = new Runner(clone);

/** Every line of code is as likely as any other, so large files are drawn more often. */
const places = repo
  .git("grep", "-nIE", "[=(].*[;{]$", "--", ...(pathspecs.length > 0 ? pathspecs : ["*.c"]))
  .split("\n");
const ratios = Array.from({ length: LINES }, (_, index) => {
  const [file = "", line] = places[Number(Bun.hash(`${seed} ${index}`) % BigInt(places.length))]?.split(":") ?? [];
  const why = repo.time([ULTRAGIT, "why", `${file}:${line}`], 1);
  const blame = repo.time(["git", "blame", "--", file], 1);
  console.log(`${`${file}:${line}`.padEnd(48)}why ${why.toFixed(0)} ms, blame ${blame.toFixed(0)} ms`);
  return { why, blame, ratio: why / blame };
});
const summarize = (key: "why" | "blame" | "ratio"): number => median(ratios.map((each) => each[key]));
const [why, blame] = [summarize("why"), summarize("blame")];
console.log(`Medians: why ${why.toFixed(0)} ms, blame ${blame.toFixed(0)} ms, which is ${(why / blame).toFixed(2)}`);
console.log(`Median of the lines' own ratios: ${summarize("ratio").toFixed(2)}`);
