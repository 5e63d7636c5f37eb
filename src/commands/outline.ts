import * as v from "valibot";
import { findDependents } from "../graph/callers.ts";
import { withGraph } from "../graph/open.ts";
import { graphUnitsIn } from "../graph/scoped.ts";
import { isTest } from "../languages/patterns.ts";
import * as ui from "../pipeline/render/document.ts";
import { unique } from "../support/collections.ts";
import type { Reporter } from "../support/reporter.ts";
import { counted, estimateTokens } from "../support/words.ts";
import { decodeSource } from "../syntax/text.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import { defineCommand, type Envelope, toResult } from "./command.ts";
import { choice, withDefault } from "./parameters.ts";
import { NODE_FIELDS, nodeLines, toNodeFields } from "./results/graph.ts";
import { echoTarget, findScope, LINES, LineRangeSchema, QUERY_FIELDS, TARGET } from "./target.ts";
import { fitOutline, outlineText } from "./text/outline.ts";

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

export const command = defineCommand({
  summary: "List the units of a file or directory, each with its callers",
  details:
    "--format compact has the keys i, n, t and r. It names tests by file, and for a directory omits plain fields.",
  examples: [
    ["outline src/client.ts", "What is in the file, and who calls each part"],
    ["outline src --format compact", "A whole directory, in the fewest tokens"],
    ["outline src/client.ts connect --level full", "One unit with its source"],
  ],
  parameters: {
    ...TARGET,
    ...LINES,
    level: withDefault(
      choice(["skeleton", "summary", "full"], "summary adds signature, doc and lines; full adds the source"),
      "skeleton",
    ),
  },
  tool: {
    use: "Cheaper than reading a file: its units, each with its callers.",
    offers: { path: "", anchor: "", level: "" },
  },
  output: OutputSchema,

  async run(input, context) {
    const workspace = await context.workspace();
    const snapshot = await openSnapshot(workspace.repo);
    const scope = await findScope(workspace, input, snapshot);
    const nodes = await withGraph(workspace, (graph) =>
      graphUnitsIn(graph, scope).map((unit): Node => {
        const { signature, doc, lines } = unit;
        const skeleton = { ...toNodeFields(unit), dependents: findDependents(graph, unit) };
        return input.level === "skeleton" && context.format !== "text"
          ? skeleton
          : { ...skeleton, signature, doc, lines };
      }),
    );
    if (input.level === "full") await addSources(nodes, snapshot);
    const isCut = context.format === "text" && input.level === "skeleton" && scope.kind !== "units";
    const shown = isCut ? await fitEachFile(nodes, snapshot, context.report) : nodes;
    return { ambiguous_anchor: echoTarget(scope).ambiguous_anchor, ...withCost(shown) };
  },

  lines: nodeLines,
  formats: { compact: { write: compact } },
  text: outlineText,
  view({ nodes }, { level }) {
    if (nodes.length === 0) return [ui.paragraph(ui.dim("No units."))];
    return ui.blocks(
      [...Map.groupBy(nodes, ({ file }) => file)].map(([file, own]) => [
        ui.heading(ui.code(file), counted(own.length, "unit")),
        level === "skeleton"
          ? ui.rows(own.map((node) => [ui.dim(node.type), ui.code(node.name), callersLabel(node)]))
          : own.map(nodeView),
      ]),
    );
  },
});

function withCost<T>(nodes: T[]): { nodes: T[]; cost_estimate_tokens: number } {
  return { nodes, cost_estimate_tokens: estimateTokens(JSON.stringify(nodes)) };
}

async function readText(snapshot: Snapshot, file: string): Promise<string> {
  const bytes = (await snapshot.read(file))?.bytes;
  return (bytes && decodeSource(bytes)) ?? "";
}

async function fitEachFile(nodes: readonly Node[], snapshot: Snapshot, report: Reporter): Promise<Node[]> {
  const fitted = [];
  for (const [file, own] of Map.groupBy(nodes, ({ file }) => file)) {
    fitted.push(fitOutline(own, await readText(snapshot, file)));
  }
  const cut = unique(fitted.flatMap(({ cut }) => cut));
  if (cut.length > 0) report.warn(`left out ${cut.join(", ")}; --level summary has them`);
  return fitted.flatMap((each) => each.nodes);
}

async function addSources(nodes: readonly Node[], snapshot: Snapshot): Promise<void> {
  for (const [file, own] of Map.groupBy(nodes, ({ file }) => file)) {
    const text = (await readText(snapshot, file)).split("\n");
    for (const node of own) node.source = text.slice((node.lines?.start ?? 1) - 1, node.lines?.end).join("\n");
  }
}

/**
 * Tests are most of the units and most of the callers, so beside other code only their files are named.
 * An overview of several files also leaves out the fields that hold data.
 */
function compact({ nodes, ambiguous_anchor }: Output, envelope: Envelope): object {
  const findTestFile = (id: string): string | undefined => {
    const file = id.slice(0, id.indexOf("::"));
    return isTest({ file, anchor: id.slice(file.length + 2) }) ? file : undefined;
  };
  const others = nodes.filter(({ id }) => !findTestFile(id));
  const groupsTests = others.length > 0;
  const isOverview = new Set(nodes.map(({ file }) => file)).size > 1;
  const kept = (groupsTests ? others : nodes).filter(
    (node) => !isOverview || node.type !== "field" || node.dependents.length > 0,
  );
  const short = kept.map(({ id, name, type, dependents, signature, doc, lines, source }) => ({
    i: id,
    n: name,
    t: type,
    r: groupsTests ? unique(dependents.map((caller) => findTestFile(caller) ?? caller)) : dependents,
    ...(lines && { signature, doc, lines, source }),
  }));
  const tests = groupsTests ? unique(nodes.flatMap(({ id }) => findTestFile(id) ?? [])) : [];
  const output = { ambiguous_anchor, ...withCost(short), ...(tests.length > 0 && { tests }) };
  if (kept.length === nodes.length) return toResult(output, envelope);
  const cut = `left out ${counted(nodes.length - kept.length, "test or plain field", "tests and plain fields")}; --format json lists all`;
  return toResult(output, { ...envelope, warnings: [...(envelope.warnings ?? []), cut], complete: false });
}

const CALLERS_SHOWN = 3;

function callersLabel({ dependents }: Node): ui.Inline {
  const names = unique(dependents.map((id) => id.slice(id.indexOf("::") + 2)));
  const more = names.length > CALLERS_SHOWN ? ` and ${names.length - CALLERS_SHOWN} more` : "";
  return names.length > 0 && ui.dim(`← ${names.slice(0, CALLERS_SHOWN).join(", ")}${more}`);
}

function nodeView(node: Node): ui.Block {
  const { name, type, lines, signature = "", doc, source } = node;
  const note = callersLabel(node);
  return ui.item(
    ui.code(name),
    ui.dim(`${type}, lines ${lines?.start}–${lines?.end}`),
    ui.verbatim(source ?? signature),
    doc && ui.paragraph(doc),
    note && ui.paragraph(note),
  );
}
