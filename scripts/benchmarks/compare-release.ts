/**
 * Asks a released binary and dist/ultragit the same questions about real repositories with notes, and prints where
 * their JSON differs. It exits with status 1 if it does, in more than the wording of warnings and errors.
 *
 * Usage: bun scripts/benchmarks/compare-release.ts RELEASED_BINARY WORK_FOLDER REPOSITORY...
 *
 * The work folder keeps each annotated clone and the release's answers, so a second run asks only the new binary.
 * For each repository it also gets `differences.json`, and `clone/`, in which to ask again by hand.
 * BINARY names another new binary, QUERIES sets the number of questions for each repository (when it is first
 * prepared), and ONLY is a pattern that a question must match.
 */
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Difference, findDifferences } from "./compare-release/differences.ts";
import { prepareClone } from "./compare-release/prepare.ts";
import { Runner, ULTRAGIT } from "./scale/runner.ts";

interface Answer {
  readonly args: string[];
  readonly result: unknown;
}

const SHOWN_KINDS = 25;
const [releasedPath, workFolder, ...sources] = process.argv.slice(2);
if (!releasedPath || !workFolder || sources.length === 0) {
  throw new Error("Usage: compare-release.ts RELEASED_BINARY WORK_FOLDER REPOSITORY...");
}
const released = resolve(releasedPath);
const current = resolve(process.env.BINARY ?? ULTRAGIT);
const only = new RegExp(process.env.ONLY ?? "");

for (const source of sources) {
  const folder = resolve(workFolder, basename(resolve(source)));
  const expected = loadReleasedAnswers(source, folder).filter(({ args }) => only.test(args.join(" ")));
  const clone = copyPrepared(folder);
  const compared = expected.map(({ args, result }) => ({
    query: args.join(" "),
    differences: findDifferences(result, ask(current, clone, args).result),
  }));
  const differing = compared.filter(({ differences }) => differences.length > 0);
  writeFileSync(join(folder, "differences.json"), JSON.stringify(differing, null, 2));
  const wrong = differing.filter(({ differences }) => differences.some(({ kind }) => kind === "value"));
  console.log(`\n${basename(folder)}: ${wrong.length} of ${compared.length} answers differ in a value`);
  for (const kind of ["value", "added", "wording"] as const) printDifferences(kind, differing);
  if (wrong.length > 0) process.exitCode = 1;
}

function loadReleasedAnswers(source: string, folder: string): Answer[] {
  const file = join(folder, "released.json");
  if (!existsSync(file)) {
    const prepared = new Runner(join(folder, "prepared"));
    rmSync(prepared.dir, { recursive: true, force: true });
    mkdirSync(prepared.dir, { recursive: true });
    const queries = prepareClone(prepared, resolve(source), released, Number(process.env.QUERIES ?? 150));
    prepared.dropCaches();
    const clone = copyPrepared(folder);
    writeFileSync(file, JSON.stringify(queries.map((args) => ask(released, clone, args))));
  }
  return JSON.parse(readFileSync(file, "utf8"));
}

/** Each binary gets a fresh copy at the same path, so that neither sees the other's caches. */
function copyPrepared(folder: string): string {
  const clone = join(folder, "clone");
  rmSync(clone, { recursive: true, force: true });
  cpSync(join(folder, "prepared"), clone, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  return clone;
}

function ask(binary: string, cwd: string, args: string[]): Answer {
  const { exitCode, stdout, stderr } = Bun.spawnSync([binary, ...args], { cwd });
  const parseLine = (line: string): unknown => (line.startsWith("{") ? JSON.parse(line) : line);
  const lines = (stdout.length > 0 ? stdout : stderr).toString().split("\n").filter(Boolean).map(parseLine);
  return { args, result: { exit: exitCode, answer: args.includes("jsonl") ? lines : lines.at(-1) } };
}

/** One entry for each command and field, with the number of answers that differ there and the first example. */
function printDifferences(kind: Difference["kind"], answers: { query: string; differences: Difference[] }[]): void {
  const all = answers.flatMap(({ query, differences }) =>
    differences.filter((each) => each.kind === kind).map((each) => ({ query, ...each })),
  );
  const groups = Map.groupBy(all, ({ query, path }) => `${query.split(" ")[0]} ${path.replace(/\[.*?\]/g, "[]")}`);
  const show = (value: unknown): string => (JSON.stringify(value) ?? "absent").slice(0, 200);
  for (const [name, group] of [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, SHOWN_KINDS)) {
    const [first] = group;
    console.log(`  ${kind}: ${name}, in ${new Set(group.map(({ query }) => query)).size} answers`);
    console.log(`    ${first?.query}\n    - ${show(first?.before)}\n    + ${show(first?.after)}`);
  }
  if (groups.size > SHOWN_KINDS) console.log(`  and ${groups.size - SHOWN_KINDS} more in differences.json`);
}
