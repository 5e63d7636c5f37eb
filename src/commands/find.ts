import * as v from "valibot";
import { withGraph } from "../graph/open.ts";
import { blocks, code, dim, heading, paragraph } from "../pipeline/render/document.ts";
import { counted } from "../support/words.ts";
import { defineCommand } from "./command.ts";
import { argument } from "./parameters.ts";
import { ListedNodeSchema, listNodes, MAX_RESULTS, nodeRows } from "./results/graph.ts";
import { nodesText } from "./text/graph.ts";

export const command = defineCommand({
  summary: "Find units by name",
  details: "The pattern is a glob, matched against the name with its owners and without them.",
  examples: [
    ["find connect", "Every unit of that name"],
    ["find 'parse*'", "Names that start with parse"],
    ["find 'Client::*'", "The members of Client"],
  ],
  parameters: { pattern: argument("PATTERN", "A name, with *, ?, [a-z] or {a,b}"), ...MAX_RESULTS },
  tool: { use: "Where a unit is defined.", offers: { pattern: "a name or glob" } },
  output: v.object({ nodes: v.array(ListedNodeSchema) }),
  async run({ pattern, max_results }, context) {
    const matches = compilePattern(pattern);
    const units = await withGraph(await context.workspace(), (graph) => {
      graph.skipped.patterns.push(matches);
      return graph.unitsNamed(matches, /[*?[{!\\]/.test(pattern) ? "" : pattern);
    });
    return { nodes: listNodes(units, max_results, context.report) };
  },
  text: nodesText,
  view: ({ nodes }, { pattern }) =>
    blocks(
      heading(["Units named ", code(pattern)], counted(nodes.length, "unit")),
      nodes.length > 0
        ? nodeRows(nodes)
        : paragraph(dim(`None. '*${pattern.replaceAll("*", "")}*' matches part of a name.`)),
    ),
});

function compilePattern(pattern: string): (name: string) => boolean {
  // To a glob a slash ends a folder's name, but in a test's title it is just a character.
  const plain = (text: string): string => text.replaceAll("/", "\0");
  const globs = [...new Set([pattern, pattern.replaceAll(".", "::")])].map((each) => new Bun.Glob(plain(each)));
  return (name) => {
    const segments = plain(name).split("::");
    const tails = segments.map((_, index) => segments.slice(index).join("::"));
    // `parse*` must not match every member of `parser`.
    return globs.some((glob, index) =>
      (pattern.includes("::") || index > 0 ? tails : segments.slice(-1)).some((tail) => glob.match(tail)),
    );
  };
}
