import * as v from "valibot";
import { type Block, heading } from "../pipeline/render/document.ts";
import { findProblem } from "../pipeline/scope/index.ts";
import { findGoneTargets, resolveScope } from "../pipeline/scope/resolve.ts";
import type { TargetInput } from "../pipeline/scope/target.ts";
import { openCode } from "../source/index.ts";
import type { GoneTarget, Scope, Target } from "../source/scope.ts";
import { problemWith } from "../source/source-file.ts";
import { shellQuote } from "../support/words.ts";
import { commitSnapshot, openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { argument, optionalArgument, text, toggle } from "./parameters.ts";
import { rangeLabel } from "./results/notes.ts";

export const TARGET = {
  path: argument("PATH", "A file, a directory or a unit's name; or PATH::ANCHOR, FILE:LINE or FILE:A-B"),
  anchor: optionalArgument("ANCHOR", "A unit in that file or directory, such as connect or Client::connect"),
};

export const LINES = { lines: text("A:B", "Only these lines") };

export const REV = { rev: text("REV", "Look at this commit, not at the working tree") };

export const ALLOW_SECRET = { allow_secret: toggle("Store text even if it looks like a key, token or password") };

export const STRINGS = v.array(v.string());

export const PLACE_FIELDS = { file: v.string(), anchor: v.string() };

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
export function echoTarget(scope: Target): QueryFields {
  const file = scope.path;
  if (scope.kind === "gone") return { query: { file, anchor: scope.anchor } };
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
  return (anchor ? [file, anchor] : [file]).map(shellQuote).join(" ");
}

/** The code that the input means, in the work tree unless a snapshot is given. Warns if its units may be missing. */
export async function findScope(workspace: Workspace, input: TargetInput, snapshot?: Snapshot): Promise<Scope> {
  const code = openCode(workspace, snapshot ?? (await openSnapshot(workspace.repo)));
  const scope = await resolveScope(input, code);
  // That the file was skipped explains an empty answer, so it is said even of excluded code.
  const problem =
    scope.kind !== "directory" && (scope.file.skipped ? problemWith(scope.file) : await findProblem(scope, code));
  if (problem) workspace.report.warn(problem);
  return scope;
}

/** The deleted code that the input may mean, given the error from {@link findScope}. */
export function findDeleted(
  workspace: Workspace,
  input: TargetInput,
  snapshot: Snapshot,
  error: unknown,
): Promise<GoneTarget[]> {
  return findGoneTargets(error, input, openCode(workspace, commitSnapshot(workspace.repo, snapshot.commit)));
}
