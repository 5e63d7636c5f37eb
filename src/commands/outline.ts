import * as v from "valibot";
import { isTest } from "../check/impact.ts";
import { findDependents } from "../graph/callers.ts";
import { withGraph } from "../graph/open.ts";
import { graphUnitsIn } from "../graph/scoped.ts";
import {
  type Block,
  blocks,
  code,
  dim,
  heading,
  item,
  paragraph,
  rows,
  verbatim,
} from "../pipeline/render/document.ts";
import { unique } from "../support/collections.ts";
import { counted, estimateTokens } from "../support/words.ts";
import { decodeSource } from "../syntax/text.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import { defineCommand, type Envelope, resultOf } from "./command.ts";
import type { Context } from "./context.ts";
import { choice, type InputOf, withDefault } from "./parameters.ts";
import { fileOfNode, NODE_FIELDS } from "./results/graph.ts";
import { findScope, LineRangeSchema, QUERY_FIELDS, queryFieldsOf, TARGET } from "./target.ts";

const NodeSchema = v.object({
  ...NODE_FIELDS,
  dependents: v.array(v.string()),
  signature: v.optional(v.string()),
  doc: v.optional(v.nullable(v.string())),
  lines: v.optional(LineRangeSchema),
  source: v.optional(v.string()),
});

const OutputSchema = v.object({
  ambiguous_anchor: QUERY_FIELDS.ambiguous_anchor,
  nodes: v.array(NodeSchema),
  cost_estimate_tokens: v.number(),
});

type Node = v.InferOutput<typeof NodeSchema>;
type Output = v.InferOutput<typeof OutputSchema>;

const parameters = {
  ...TARGET,
  level: withDefault(
    choice(["skeleton", "summary", "full"], "summary adds signature, doc and lines; full adds the source"),
    "skeleton",
  ),
};

export const command = defineCommand({
  summary: "List the units of a file or directory, each with its callers",
  details:
    "--format compact has the keys i, n, t and r. It names tests by file, and for a directory omits plain fields.",
  examples: [
    ["outline src/client.ts", "What is in the file, and who calls each part"],
    ["outline src --format compact", "A whole directory, in the fewest tokens"],
    ["outline src/client.ts connect --level full", "One unit with its source"],
  ],
  parameters,
  tool: {
    use: "Cheaper than reading a file: its units, each with its callers.",
    offers: { path: "", anchor: "", level: "" },
  },
  output: OutputSchema,
  run: outline,
  async *stream(input, context) {
    // The tag takes the place of the unit's own type.
    for (const node of (await outline(input, context)).nodes) yield { ...node, type: "node", unit_type: node.type };
  },
  formats: { compact: { write: compact } },
  view({ nodes }, { level }) {
    if (nodes.length === 0) return [paragraph(dim("No units."))];
    return blocks(
      [...Map.groupBy(nodes, fileOfNode)].map(([file, own]) => [
        heading(code(file), counted(own.length, "unit")),
        level === "skeleton"
          ? rows(own.map((node) => [dim(node.type), code(node.name), callersNote(node)]))
          : own.map(detail),
      ]),
    );
  },
});

async function outline(input: InputOf<typeof parameters>, context: Context): Promise<Output> {
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo);
  const scope = await findScope(workspace, input, snapshot);
  const nodes = await withGraph(workspace, (graph) =>
    graphUnitsIn(graph, scope).map((unit): Node => {
      const { id, name, type, signature, doc, lines } = unit;
      const skeleton = { id, name, type, dependents: findDependents(graph, unit) };
      return input.level === "skeleton" ? skeleton : { ...skeleton, signature, doc, lines };
    }),
  );
  if (input.level === "full") await addSources(nodes, snapshot);
  return { ambiguous_anchor: queryFieldsOf(scope).ambiguous_anchor, ...costed(nodes) };
}

function costed<T>(nodes: T[]): { nodes: T[]; cost_estimate_tokens: number } {
  return { nodes, cost_estimate_tokens: estimateTokens(JSON.stringify(nodes)) };
}

async function addSources(nodes: readonly Node[], snapshot: Snapshot): Promise<void> {
  for (const [file, own] of Map.groupBy(nodes, fileOfNode)) {
    const bytes = (await snapshot.read(file))?.bytes;
    const text = (bytes && decodeSource(bytes))?.split("\n") ?? [];
    for (const node of own) node.source = text.slice((node.lines?.start ?? 1) - 1, node.lines?.end).join("\n");
  }
}

/**
 * Tests are most of the units and most of the callers, so beside other code they are told by file alone.
 * An overview of several files also leaves out the fields that hold data.
 */
function compact({ nodes, ambiguous_anchor }: Output, envelope: Envelope): object {
  const testFileOf = (id: string): string | undefined => {
    const file = id.slice(0, id.indexOf("::"));
    return isTest({ file, anchor: id.slice(file.length + 2) }) ? file : undefined;
  };
  const others = nodes.filter(({ id }) => !testFileOf(id));
  const folds = others.length > 0;
  const isOverview = new Set(nodes.map(fileOfNode)).size > 1;
  const kept = (folds ? others : nodes).filter(
    (node) => !isOverview || node.type !== "field" || node.dependents.length > 0,
  );
  const short = kept.map(({ id, name, type, dependents, ...rest }) => ({
    ...{ i: id, n: name, t: type },
    r: folds ? unique(dependents.map((caller) => testFileOf(caller) ?? caller)) : dependents,
    ...rest,
  }));
  const tests = folds ? unique(nodes.flatMap(({ id }) => testFileOf(id) ?? [])) : [];
  const output = { ambiguous_anchor, ...costed(short), ...(tests.length > 0 && { tests }) };
  if (kept.length === nodes.length) return resultOf(output, envelope);
  const cut = `left out ${counted(nodes.length - kept.length, "test or plain field", "tests and plain fields")}; --format json lists all`;
  return resultOf(output, { ...envelope, warnings: [...(envelope.warnings ?? []), cut], complete: false });
}

const CALLERS_SHOWN = 3;

function callersNote({ dependents }: Node): ReturnType<typeof dim> | false {
  const names = unique(dependents.map((id) => id.slice(id.indexOf("::") + 2)));
  const more = names.length > CALLERS_SHOWN ? ` and ${names.length - CALLERS_SHOWN} more` : "";
  return names.length > 0 && dim(`← ${names.slice(0, CALLERS_SHOWN).join(", ")}${more}`);
}

function detail(node: Node): Block {
  const { name, type, lines, signature = "", doc, source } = node;
  const note = callersNote(node);
  return item(
    code(name),
    dim(`${type}, lines ${lines?.start}–${lines?.end}`),
    verbatim(source ?? signature),
    doc && paragraph(doc),
    note && paragraph(note),
  );
}
