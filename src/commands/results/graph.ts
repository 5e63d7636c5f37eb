import { posix } from "node:path";
import * as v from "valibot";
import type { Caller, Callers } from "../../graph/callers.ts";
import type { GraphUnit } from "../../graph/graph.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { type Block, blocks, code, dim, heading, joined, paragraph, rows } from "../../pipeline/render/document.ts";
import { takeFirst } from "../../support/collections.ts";
import type { Reporter } from "../../support/reporter.ts";
import { counted } from "../../support/words.ts";
import { UNIT_TYPES } from "../../syntax/unit.ts";
import type { TaggedLine } from "../command.ts";
import { count } from "../parameters.ts";
import { LineRangeSchema, PLACE_FIELDS } from "../target.ts";

/** A common name has many possible callers, and few of them matter. */
const POSSIBLE_BY_DEFAULT = 50;
const POSSIBLE_IN_TEXT = 12;

export const NODE_FIELDS = {
  id: v.string(),
  ...PLACE_FIELDS,
  line: v.number(),
  name: v.string(),
  type: v.picklist(UNIT_TYPES),
};

export const ListedNodeSchema = v.object({ ...NODE_FIELDS, lines: LineRangeSchema });

type ListedNode = v.InferOutput<typeof ListedNodeSchema>;

export const CallerSchema = v.object({
  id: v.string(),
  file: v.string(),
  anchor: v.string(),
  line: v.number(),
  depth: v.number(),
  kind: v.picklist(["call", "reference"]),
  target: v.optional(v.string()),
});

export const MAX_RESULTS = { max_results: count("Keep at most this many; 0 keeps all") };

export function listNodes(units: readonly GraphUnit[], cap: number | undefined, report: Reporter): ListedNode[] {
  return capped(units, cap ?? 0, "units", report).map((unit) => ({ ...toNodeFields(unit), lines: unit.lines }));
}

export function toNodeFields({ id, file, anchor, lines, name, type }: GraphUnit): Omit<ListedNode, "lines"> {
  return { id, file, anchor, line: lines.start, name, type };
}

function capped<T>(items: readonly T[], cap: number, what: string, report: Reporter): T[] {
  const kept = takeFirst(items, cap);
  if (kept.length < items.length) {
    report.warn(`only ${kept.length} of ${items.length} ${what} are listed; --max-results 0 lists all`);
  }
  return kept;
}

/** The line's tag takes the place of the unit's own type. */
export function nodeLines({ nodes }: { nodes: readonly { type: string }[] }): TaggedLine[] {
  return nodes.map((node) => ({ ...node, type: "node", unit_type: node.type }));
}

export function nodeRows(nodes: readonly ListedNode[]): Block {
  return rows(nodes.map((node) => [`${node.file}:${node.line}`, joined("  ", code(node.name), dim(node.type))]));
}

export function cappedCallers({ callers, possible }: Callers, cap: number | undefined, report: Reporter): Callers {
  return {
    callers: capped(callers, cap ?? 0, "callers", report),
    possible: capped(possible, cap ?? POSSIBLE_BY_DEFAULT, "possible callers", report),
  };
}

/** A model pays for each line, so it gets fewer possible callers: those nearest to `path` first, and tests last. */
export function cappedCallersForText(found: Callers, path: string, cap: number | undefined, report: Reporter): Callers {
  const distance = ({ file }: Caller): number => posix.relative(`/${path}`, `/${file}`).split("/").length;
  const isTest = ({ file }: Caller): number => Number(TEST_FILE.test(file));
  const possible = found.possible.toSorted((a, b) => isTest(a) - isTest(b) || distance(a) - distance(b));
  return {
    callers: capped(found.callers, cap ?? 0, "callers", report),
    possible: capped(possible, cap ?? POSSIBLE_IN_TEXT, "possible callers", report),
  };
}

export function callersView(callers: readonly Caller[], possible: readonly Caller[]): Block[] {
  const byDepth = [...Map.groupBy(callers, ({ depth }) => depth)];
  return blocks(
    callers.length === 0 && paragraph(dim(possible.length > 0 ? "No caller is certain." : "No callers.")),
    byDepth.map(([depth, level]) => [
      heading(depth > 1 ? `${depth} steps away` : "Used by", counted(level.length, "use")),
      callerRows(level),
    ]),
    possible.length > 0 && [
      heading("Possibly used by", "the name fits, but may mean something else"),
      callerRows(possible),
    ],
  );
}

function callerRows(callers: readonly Caller[]): Block {
  return rows(
    callers.map(({ file, line, anchor, kind, target }) => {
      const verb = kind === "call" ? "calls" : "refers to";
      const remark = target ? `${verb} ${target.slice(target.indexOf("::") + 2)}` : kind === "reference" && kind;
      return [`${file}:${line}`, joined("  ", code(anchor), remark && dim(remark))];
    }),
  );
}
