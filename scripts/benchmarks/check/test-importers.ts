/**
 * Compares what `tests` lists for an edit of one function with the tests that import its file, as `vitest related` or
 * `go list` finds them. In Go a package counts as one test. For Vitest, REPOSITORY must have its `node_modules`.
 * Usage: bun scripts/benchmarks/check/test-importers.ts REPOSITORY [EDITS] [GO_BUILD_TAGS]
 */
import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ULTRAGIT } from "../scale/runner.ts";
import { print, scratchClone } from "./support.ts";

interface Importers {
  /** All that the runner runs. */
  readonly suite: string[];
  /** For each of the files that were asked about. */
  readonly related: Record<string, string[]>;
}

/** Vitest runs in Node. One process answers for all files, so that each module is transformed once. */
const RELATED = `
import { relative, resolve } from "node:path";
import { createVitest } from "vitest/node";
const vitest = await createVitest("test", { watch: false });
const list = async () => [...new Set((await vitest.getRelevantTestSpecifications()).map((spec) => relative(".", spec.moduleId)))];
const [suite, related] = [await list(), {}];
for (const file of process.argv.slice(1)) {
  vitest.config.related = [resolve(file)];
  related[file] = await list();
}
await vitest.close();
console.log(JSON.stringify({ suite, related }));
`;

const [source = ".", count = "40", tags = ""] = process.argv.slice(2);
using repo = scratchClone(source);
const isGo = existsSync(join(repo.dir, "go.mod"));
const OPENING = isGo ? /^func .*\{$/ : /^(?:export )?(?:(?:async )?function .*\)|const .* =>).* \{$/;
const SOURCES = isGo ? ["*.go", ":!*_test.go"] : ["src/*.ts", "src/*.tsx", ":!*.test.*", ":!*.spec.*"];

const edits = repo
  .git("grep", "--line-number", "--null", "-e", "{$", "--", ...SOURCES)
  .split("\n")
  .map((match) => match.split("\0"))
  .filter(([, , text = ""]) => OPENING.test(text))
  .map(([file = "", line = ""]) => ({ file, line: Number(line), order: Bun.hash.xxHash32(`${file}:${line}`) }))
  .sort((a, b) => a.order - b.order)
  .slice(0, Number(count));
const files = edits.map(({ file }) => file);
const { suite, related } = isGo ? askGo(files) : askVitest(files);

const rows: { listed: number; importers: number; extra: number }[] = [];
for (const { file, line } of edits) {
  const path = join(repo.dir, file);
  const original = await Bun.file(path).text();
  await Bun.write(path, original.split("\n").toSpliced(line, 0, "edited();").join("\n"));
  const answer: { files: { file: string }[] } = JSON.parse(repo.run([ULTRAGIT, "tests"]));
  await Bun.write(path, original);
  const listed = new Set(answer.files.map(({ file }) => (isGo ? dirname(file) : file))).intersection(new Set(suite));
  const importers = new Set(related[file]);
  const extra = listed.difference(importers);
  if (extra.size > 0) console.log(`${file}:${line} also lists ${[...extra].join(" ")}`);
  rows.push({ listed: listed.size, importers: importers.size, extra: extra.size });
}
const mean = (values: number[]): string => (values.reduce((a, b) => a + b) / values.length).toFixed(1);
print("Tests in the suite", String(suite.length));
print("Mean that import the file", mean(rows.map(({ importers }) => importers)));
print("Mean listed", mean(rows.map(({ listed }) => listed)));
print("Edits that list any other", `${rows.filter(({ extra }) => extra > 0).length} of ${rows.length}`);

function askVitest(paths: readonly string[]): Importers {
  symlinkSync(resolve(source, "node_modules"), join(repo.dir, "node_modules"));
  appendFileSync(join(repo.dir, ".git/info/exclude"), "node_modules\n");
  const output = repo.run(["node", "--input-type=module", "--eval", RELATED, ...paths]);
  return JSON.parse(output.trimEnd().split("\n").at(-1) ?? "");
}

function askGo(paths: readonly string[]): Importers {
  const format = '{{.Dir}}\t{{.ImportPath}}\t{{join .Deps "\\t"}}';
  const packages = repo
    .run(["go", "list", "-test", `-tags=${tags}`, "-f", format, "./..."])
    .trimEnd()
    .split("\n")
    // A package that is compiled again for a test is named "PATH [TESTED.test]".
    .map((line) => line.replace(/ \[.*?\]/g, "").split("\t"))
    .map(([dir = "", name = "", ...deps]) => ({ folder: relative(repo.dir, dir) || ".", name, deps }));
  const tests = packages.filter(({ name }) => name.endsWith(".test"));
  const listImporters = (path: string): string[] => {
    const name = packages.find(({ folder }) => folder === dirname(path))?.name ?? "";
    return tests.filter(({ deps }) => deps.includes(name)).map(({ folder }) => folder);
  };
  return {
    suite: tests.map(({ folder }) => folder),
    related: Object.fromEntries(paths.map((path) => [path, listImporters(path)])),
  };
}
