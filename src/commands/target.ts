import * as v from "valibot";
import { openQuery, type Query } from "../pipeline/query.ts";
import { type Block, heading } from "../pipeline/render/document.ts";
import { resolveScope, type Scope } from "../pipeline/scope/resolve.ts";
import type { TargetInput } from "../pipeline/scope/target.ts";
import { timed } from "../support/log.ts";
import { shellQuoted } from "../support/words.ts";
import { openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Context } from "./context.ts";
import { argument, optionalArgument, text, toggle } from "./parameters.ts";
import { rangeLabel } from "./results/notes.ts";

/** The parameters and result fields that commands with a TARGET share. */

export const TARGET = {
  path: argument("PATH", "A file or directory; or PATH::ANCHOR, or PATH:LINE"),
  anchor: optionalArgument("ANCHOR", "A unit in the file, such as connect or Client::connect"),
};

export const LINES = { lines: text("A:B", "Only these lines") };

export const REV = { rev: text("REV", "Look at this commit, not at the working tree") };

export const ALLOW_SECRET = { allow_secret: toggle("Store text even if it looks like a key, token or password") };

export const LineRangeSchema = v.object({ start: v.number(), end: v.number() });

export const QUERY_FIELDS = {
  query: v.object({
    file: v.string(),
    anchor: v.optional(v.string()),
    lines: v.optional(LineRangeSchema),
    ambiguous_anchor: v.optional(v.boolean()),
  }),
  ambiguous_anchor: v.optional(v.boolean()),
};

export type QueryFields = v.InferOutput<v.ObjectSchema<typeof QUERY_FIELDS, undefined>>;

/** Echoes the target, with the anchor in full when it names one unit. */
export function queryFieldsOf(scope: Scope): QueryFields {
  const file = scope.path;
  if (scope.kind === "lines") return { query: { file, lines: scope.lines } };
  if (scope.kind !== "units") return { query: { file } };
  const [unit, ...others] = scope.units;
  if (others.length === 0) return { query: { file, anchor: unit.name, lines: unit.lines } };
  return { query: { file, anchor: scope.anchor, ambiguous_anchor: true }, ambiguous_anchor: true };
}

export function targetHeading({ query: { file, anchor, lines, ambiguous_anchor } }: QueryFields): Block {
  const where = lines ? `${file}:${rangeLabel(lines)}` : file;
  return anchor ? heading(anchor, [where, ambiguous_anchor && " (several units match)"]) : heading(where);
}

/** The target as it is typed on a command line, for hints. */
export function targetWords({ query: { file, anchor } }: QueryFields): string {
  return (anchor ? [file, anchor] : [file]).map(shellQuoted).join(" ");
}

/** The first steps of every query about notes. */
export async function openTarget(
  context: Context,
  input: TargetInput & { rev?: string | undefined },
): Promise<{ query: Query; scope: Scope }> {
  const workspace = await context.workspace();
  return openTargetIn(workspace, await openSnapshot(workspace.repo, input.rev), input);
}

export async function openTargetIn(
  workspace: Workspace,
  snapshot: Snapshot,
  input: TargetInput,
): Promise<{ query: Query; scope: Scope }> {
  // Git reads history for the notes while the file is parsed. Neither is left running if the other fails.
  const query = openQuery(workspace, snapshot);
  const scope = timed("scope", () => resolveScope(workspace, snapshot, input));
  await Promise.allSettled([query, scope]);
  return { scope: await scope, query: await query };
}
