// Prints how many of a repository's files parse, and draws seeded samples for labelling: of the certain edges, of the
// calls that a text search finds, each with the graph's answer, and of `unused`.
// Usage: bun scripts/benchmarks/call-graph/sample.ts REPOSITORY PATTERN [SIZE] [SEED]
// PATTERN matches the paths of the language, such as '\.kts?$'. An edge counts if either of its ends matches.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { openContext } from "../../../src/commands/context.ts";
import { findCallers } from "../../../src/graph/callers.ts";
import type { GraphUnit } from "../../../src/graph/graph.ts";
import { withGraph } from "../../../src/graph/open.ts";
import { findUnused } from "../../../src/graph/unused.ts";
import { languageOf } from "../../../src/languages/index.ts";
import { Warnings } from "../../../src/support/reporter.ts";
import { bareName } from "../../../src/syntax/anchors.ts";
import { parseOutline } from "../../../src/syntax/outline.ts";
import { decodeSource } from "../../../src/syntax/text.ts";
import { Runner } from "../scale/runner.ts";

interface Place {
  readonly file: string;
  readonly line: number;
}

interface Edge extends Place {
  readonly kind: "call" | "reference" | "possible";
  readonly target: GraphUnit;
}

/** A name before a bracket, unless it is being declared. */
const CALL = /(?<!\b(?:fun|function|def|fn|func|class) (?:[\w<>?.]+[. ])?)\b\w+(?=\()/g;
const COMMENT = /^\s*(?:\/[/*]|\*|#)/;

const [repository, pattern, size = "40", seed = "1"] = Bun.argv.slice(2);
if (!repository || !pattern) throw new Error("usage: sample.ts REPOSITORY PATTERN [SIZE] [SEED]");
const matches = (path: string): boolean => new RegExp(pattern).test(path);
const read = (path: string): string => decodeSource(readFileSync(join(repository, path))) ?? "";
const quote = ({ file, line }: Place): string => `${file}:${line}  ${read(file).split("\n")[line - 1]?.trim()}`;
const describeEdge = ({ kind, target }: Edge): string => `\n  ${kind}: ${target.id}`;

function printSample(title: string, items: readonly string[]): void {
  // Only the first line chooses, so that a changed answer does not change the sample.
  const rank = (item: string): number => Bun.hash.xxHash32(item.split("\n", 1).join(), Number(seed));
  const distinct = [...new Set(items)];
  const drawn = distinct.toSorted((a, b) => rank(a) - rank(b)).slice(0, Number(size));
  console.log(`\n${distinct.length} ${title}\n${drawn.join("\n")}`);
}

const paths = new Runner(repository).git("ls-files", "-z").split("\0").filter(matches);
const failed: string[] = [];
for (const path of paths) {
  const text = read(path);
  const language = languageOf(path, text);
  const { errorLines } = language ? await parseOutline(language, text) : { errorLines: [1] };
  if (errorLines[0]) failed.push(`\n  ${quote({ file: path, line: errorLines[0] })}`);
}
console.log(`${paths.length - failed.length} of ${paths.length} files parse whole`, ...failed);

using context = openContext({
  cwd: resolve(repository),
  env: process.env,
  report: new Warnings(),
  format: "json",
  interactive: false,
  now: () => new Date(),
  stdin: async function* () {},
});
const workspace = await context.workspace();
const { units, edges } = await withGraph(workspace, (graph) => {
  const units = graph.unitsUnder(".");
  const edges = units.flatMap((target): Edge[] => {
    const { callers, possible } = findCallers(graph, [target]);
    return [
      ...callers.map((use) => ({ ...use, target })),
      ...possible.map((use): Edge => ({ ...use, kind: "possible", target })),
    ];
  });
  return { units, edges };
});

const certain = edges.filter(
  ({ kind, file, target }) => kind !== "possible" && (matches(file) || matches(target.file)),
);
const crossing = certain.filter(({ file, target }) => matches(file) !== matches(target.file));
const describe = (edge: Edge): string => `${edge.kind} of ${edge.target.id} at ${quote(edge)}`;
printSample("certain edges", certain.map(describe));
printSample("of them between two languages", crossing.map(describe));

const names = new Set(units.map(({ name }) => bareName(name)));
const byPlace = Map.groupBy(edges, ({ file, line, target }) => `${file}:${line} ${bareName(target.name)}`);
const calls = paths.flatMap((file) =>
  read(file)
    .split("\n")
    .flatMap((text, index) =>
      (COMMENT.test(text) ? [] : (text.match(CALL) ?? []))
        .filter((name) => names.has(name))
        .map((name) => `${file}:${index + 1} ${name}`)
        .map((key) => `${key}  ${text.trim()}${byPlace.get(key)?.map(describeEdge).join("") ?? "\n  no edge"}`),
    ),
);
printSample("calls of a name that some unit has", calls);

const unused = await findUnused(workspace, { kind: "directory", path: "." }, false);
printSample(
  "unused",
  unused.filter(({ file }) => matches(file)).map(({ id }) => id),
);
