import type { Caller, Callers } from "../../graph/callers.ts";
import { type Block, blocks, field, joined, paragraph } from "../../pipeline/render/document.ts";
import { unique } from "../../support/collections.ts";
import { counted } from "../../support/words.ts";
import { type QueryFields, targetHeading } from "../target.ts";
import { type Entry, listByFile, section } from "./places.ts";

interface Node {
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly name: string;
  readonly type: string;
}

interface Calls {
  readonly node_id: string;
  readonly resolved: readonly { readonly id: string; readonly line: number; readonly from?: string | undefined }[];
  readonly unresolved: readonly string[];
  readonly cycles: readonly (readonly string[])[];
}

export function callersText(result: QueryFields & Callers): Block[] {
  const { query, callers, possible } = result;
  return blocks(
    targetHeading(result),
    paragraph(countCallers(callers, possible)),
    listByFile(callerEntries(callers, []), query.file),
    section("Possible", listByFile(callerEntries(possible, []), query.file)),
  );
}

/** One entry for each calling unit, with the lines of its uses. Certain ones come first. */
export function callerEntries(callers: readonly Caller[], possible: readonly Caller[]): Entry[] {
  const describe = (uses: readonly Caller[], isPossible: boolean): Entry[] =>
    [...Map.groupBy(uses, ({ id, kind, target }) => `${id} ${kind} ${target}`).values()].map((group) => {
      const { file, anchor, kind, target, depth } = group[0] as Caller;
      const remarks = [isPossible && "possible", kind === "reference" && kind, depth > 1 && `${depth} steps away`];
      const remark = remarks.filter(Boolean).join(", ");
      const lines = unique(group.map(({ line }) => line)).join(",");
      return {
        file,
        text: joined(" ", lines, anchor, target && `-> ${splitId(target).name}`, remark && `(${remark})`),
      };
    });
  return [...describe(callers, false), ...describe(possible, true)];
}

export function countCallers(callers: readonly Caller[], possible: readonly Caller[]): string {
  if (callers.length + possible.length === 0) return "No callers.";
  return `${counted(callers.length, "use")}${possible.length > 0 ? `, and ${possible.length} possible` : ""}.`;
}

export function callsText({ node_id, resolved, unresolved, cycles }: Calls): Block[] {
  const entries = resolved.map(({ id, line, from }) => {
    const { file, name } = splitId(id);
    return { file, text: `${name} (called at line ${line}${from ? ` of ${splitId(from).name}` : ""})` };
  });
  return blocks(
    paragraph(`${node_id} calls${resolved.length + unresolved.length === 0 ? " nothing." : ":"}`),
    listByFile(entries, splitId(node_id).file),
    field("Unresolved", unresolved.join(", ")),
    cycles.map((cycle) => field("Cycle", [...cycle, ...cycle.slice(0, 1)].map((id) => splitId(id).name).join(" -> "))),
  );
}

export function nodesText({ nodes }: { readonly nodes: readonly Node[] }): Block[] {
  if (nodes.length === 0) return [paragraph("No units.")];
  return listByFile(nodes.map((node) => ({ file: node.file, text: `${node.line} ${node.type} ${node.name}` })));
}

function splitId(id: string): { file: string; name: string } {
  const [file = id, ...names] = id.split("::");
  return { file, name: names.join("::") };
}
