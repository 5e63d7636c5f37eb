// Prints how many of a repository's files parse, and draws a seeded sample of their edges and of `unused` for labelling.
// Usage: bun scripts/benchmarks/call-graph/sample.ts REPOSITORY PATTERN [SIZE] [SEED]
// PATTERN matches the paths of the language, such as '\.kts?$'. An edge counts if either of its ends matches.
import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KIND } from "../../../src/graph/store/database.ts";
import { languageOf } from "../../../src/languages/index.ts";
import { parseOutline } from "../../../src/syntax/outline.ts";
import { decodeSource } from "../../../src/syntax/text.ts";
import { Runner, ULTRAGIT } from "../scale/runner.ts";

interface Use {
  readonly file: string;
  readonly line: number;
  readonly kind: string;
  readonly target: string;
}

const [repository, pattern, size = "40", seed = "1"] = Bun.argv.slice(2);
if (!repository || !pattern) throw new Error("usage: sample.ts REPOSITORY PATTERN [SIZE] [SEED]");
const runner = new Runner(repository);
const matches = (path: string): boolean => new RegExp(pattern).test(path);
const read = (path: string): string => decodeSource(readFileSync(join(repository, path))) ?? "";
const fileOf = (id: string): string => id.slice(0, id.indexOf("::"));

function draw<T>(items: readonly T[]): T[] {
  const rank = (item: T): number => Bun.hash.xxHash32(JSON.stringify(item), Number(seed));
  return items.toSorted((a, b) => rank(a) - rank(b)).slice(0, Number(size));
}

const paths = runner.run(["git", "ls-files", "-z"]).split("\0").filter(matches);
const failed: string[] = [];
for (const path of paths) {
  const text = read(path);
  const language = languageOf(path, text);
  if (!language || (await parseOutline(language, text)).errorLines.length > 0) failed.push(path);
}
console.log(
  `${paths.length - failed.length} of ${paths.length} files parse whole`,
  ...failed.map((path) => `\n  ${path}`),
);

runner.run([ULTRAGIT, "index", "build", "graph"]);
const edges = listEdges().filter(({ file, target }) => matches(file) || matches(fileOf(target)));
const crossing = edges.filter(({ file, target }) => matches(file) !== matches(fileOf(target)));
for (const [title, all] of [
  ["certain edges", edges],
  ["of them between two languages", crossing],
] as const) {
  console.log(`\n${all.length} ${title}`);
  for (const { file, line, kind, target } of draw(all))
    console.log(`${file}:${line}  ${read(file).split("\n")[line - 1]?.trim()}\n  ${kind} of ${target}`);
}

const { nodes }: { nodes: { id: string }[] } = JSON.parse(runner.run([ULTRAGIT, "unused", ".", "--format", "json"]));
const unused = nodes.map(({ id }) => id).filter((id) => matches(fileOf(id)));
console.log(`\n${unused.length} unused\n${draw(unused).join("\n")}`);

/** No command lists every edge with its line, so they are read from the graph's database. */
function listEdges(): Use[] {
  using db = new Database(join(runner.dir, ".git/ultragit/graph.sqlite"), { readonly: true });
  const sql = `SELECT source.path AS file, line, iif(kind = ${KIND.call}, 'call', 'reference') AS kind,
      home.path || '::' || name || suffix AS target
    FROM edges JOIN files source ON source.id = edges.file JOIN files home ON home.id = targetFile
      JOIN units ON units.file = targetFile AND units.unit = targetUnit
    WHERE kind IN (${KIND.call}, ${KIND.reference})`;
  return db.query<Use, []>(sql).all();
}
