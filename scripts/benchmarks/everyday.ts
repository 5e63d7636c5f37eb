/** Times the note queries in a made-up repository of 500 annotated commits. Usage: bun scripts/benchmarks/everyday.ts */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Runner, ULTRAGIT } from "./scale/runner.ts";

const COMMITS = 500;
const FILES = 10;
const UNITS = 60;
const TRIES = 9;

const repo = new Runner(mkdtempSync(join(tmpdir(), "ultragit-bench-")));
repo.git("init", "-q", "-b", "main");

/** Each commit changes one function, and its note depends on a function of another file. */
const steps = Array.from({ length: COMMITS }, (_, step) => ({ step, file: step % FILES, unit: (step * 7) % UNITS }));
const values = Array.from({ length: FILES }, () => new Array<number>(UNITS).fill(0));
const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
const history = steps.map(({ step, file, unit }) => {
  values[file]?.splice(unit, 1, step);
  const source = values[file]?.map((value, n) => `pub fn unit_${n}(x: u32) -> u32 {\n    x * ${n} + ${value}\n}\n`);
  const header = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_700_000_000 + step * 60} +0000\n`;
  return `${header}${data(`Step ${step}`)}M 100644 inline src/file_${file}.rs\n${data(source?.join("\n") ?? "")}`;
});
repo.run(["git", "fast-import", "--quiet"], new Blob(history));
repo.git("reset", "-q", "--hard");

const commits = repo.git("rev-list", "--reverse", "HEAD").split("\n");
const notes = steps.map(({ step, file, unit }) => {
  const region = {
    file: `src/file_${file}.rs`,
    ast_anchor: { type: "function", name: `unit_${unit}` },
    intent: `Step ${step}`,
    constraints: [`Keeps what step ${step} did`],
    semantic_dependencies: [
      { file: `src/file_${(file + 1) % FILES}.rs`, anchor: `unit_${step % 3}`, nature: "is pure" },
    ],
  };
  return `${JSON.stringify({ commit_sha: commits[step], annotation: { schema: "ultragit/v1", regions: [region] } })}\n`;
});
repo.run([ULTRAGIT, "import"], new Blob(notes));

const QUERIES = [
  "deps src/file_0.rs unit_0 --no-callers --no-index",
  "deps src/file_0.rs unit_0 --no-callers",
  "deps src/file_0.rs unit_0",
  "history src/file_0.rs unit_0 --limit 5",
  "summary src/file_0.rs",
] as const;

const rows = QUERIES.map((query) => {
  const command = [ULTRAGIT, ...query.split(" ")];
  const cold = repo.time(command, TRIES, () => repo.dropCaches());
  return {
    query,
    "no cache, ms": Math.round(cold),
    "warm, ms": Math.round(repo.time(command, TRIES)),
  };
});
console.table(rows);
rmSync(repo.dir, { recursive: true });
