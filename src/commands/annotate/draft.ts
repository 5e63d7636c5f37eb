import * as v from "valibot";
import { impliedIntent } from "../../notes/corrections.ts";
import { splitCodeRef, standardNote, standardRegion } from "../../notes/dialects.ts";
import { NoteSchema, StoredRegionSchema } from "../../notes/format.ts";
import { isRecord } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { parseJsonDocuments } from "../../support/json.ts";
import { describeIssue } from "../../support/validation.ts";

/** What the user asks to record, from flags, the editor or JSON. Unlike a stored note, it may hold no unknown key. */

const text = v.pipe(v.string(), v.regex(/\S/, "is empty"));
const place = { file: text, anchor: v.string() };
const lineNumber = v.pipe(v.number(), v.integer());

const RegionDraftSchema = v.strictObject({
  ...StoredRegionSchema.entries,
  file: text,
  anchor: v.nullish(text),
  ast_anchor: v.nullish(v.strictObject({ type: v.string(), name: text, signature: v.nullish(v.string()) })),
  lines: v.nullish(v.strictObject({ start: lineNumber, end: lineNumber })),
  intent: text,
  constraints: v.nullish(v.array(v.strictObject({ text, source: v.picklist(["author", "inferred"]) }))),
  semantic_dependencies: v.nullish(v.array(v.strictObject({ ...place, nature: text }))),
  related_annotations: v.nullish(v.array(v.strictObject({ commit: text, anchor: text, relationship: text }))),
});

const { removed: _removed, ...noteEntries } = NoteSchema.entries;

const DraftSchema = v.strictObject({
  ...noteEntries,
  commit: v.nullish(text),
  regions: v.array(RegionDraftSchema),
  cross_cutting: v.nullish(v.array(v.strictObject({ description: text, regions: v.array(v.strictObject(place)) }))),
});

export type Draft = v.InferOutput<typeof DraftSchema>;
export type RegionDraft = v.InferOutput<typeof RegionDraftSchema>;

/** The fields that flags and the editor give. */
export interface NoteFields {
  readonly intent?: string | undefined;
  readonly reasoning?: string | undefined;
  readonly risk?: string | undefined;
  readonly constraint: readonly string[];
  readonly rejected: readonly string[];
  readonly tag: readonly string[];
  readonly depends_on: readonly string[];
  readonly related: readonly string[];
}

export function draftFromJson(json: string, now: Date): Draft {
  const { documents, problem } = parseJsonDocuments(json);
  const [first, second] = documents;
  if (problem || second || !isRecord(first?.value)) throw badInput(problem ?? "it is not one JSON object");
  // The answers of `read` and `summary` have a `query`, and lists that are not about one note.
  const { value } = first;
  if (!("query" in value)) return draftFrom(value, now);
  const units = Array.isArray(value.units)
    ? value.units.filter((unit) => unit?.annotated !== false || unit.intent)
    : undefined;
  return draftFrom({ regions: value.regions ?? units, cross_cutting: value.cross_cutting }, now);
}

/** Whether the fields say enough to make a note. */
export function statesSomething({ intent, constraint, rejected, depends_on }: NoteFields): boolean {
  return intent !== undefined || constraint.length + rejected.length + depends_on.length > 0;
}

/** `file` is only a label here: the caller has resolved the target. */
export function draftFromFields(file: string, fields: NoteFields, now: Date): Draft {
  const unlessEmpty = <T>(items: readonly T[]): readonly T[] | undefined => (items.length > 0 ? items : undefined);
  const region = {
    file,
    intent: fields.intent,
    reasoning: fields.reasoning,
    risk_notes: fields.risk,
    rejected: unlessEmpty(fields.rejected),
    tags: unlessEmpty(fields.tag),
    constraints: unlessEmpty(fields.constraint),
    semantic_dependencies: unlessEmpty(
      fields.depends_on.map((spec) => {
        const [target, nature] = splitSpec(spec, "--depends-on", "FILE:ANCHOR=what this code assumes about it");
        return { ...splitCodeRef(target), nature };
      }),
    ),
    related_annotations: unlessEmpty(
      fields.related.map((spec) => {
        const form = "REV:ANCHOR=how they relate";
        const [target, relationship] = splitSpec(spec, "--related", form);
        const { file: commit, anchor } = splitCodeRef(target);
        if (anchor === "") throw inputError("usage", `--related "${spec}" names no anchor`, `Write it as '${form}'.`);
        return { commit, anchor, relationship };
      }),
    ),
  };
  return draftFrom({ regions: [region] }, now);
}

function splitSpec(spec: string, flag: string, form: string): [string, string] {
  const [target = "", description = ""] = spec.split(/=(.*)/s).map((part) => part.trim());
  if (target !== "" && description !== "") return [target, description];
  throw inputError("usage", `${flag} "${spec}" lacks a target or a description`, `Write it as '${form}'.`);
}

function draftFrom(document: Record<string, unknown>, now: Date): Draft {
  const timestamp = document.timestamp ?? now.toISOString();
  const fields = standardNote({ ...document, timestamp, context_level: document.context_level ?? "enhanced" }, "");
  const regions = Array.isArray(fields.regions)
    ? fields.regions.map((region) => withIntent(standardRegion(fromAnswer(region))))
    : fields.regions;
  const concerns = Array.isArray(fields.cross_cutting)
    ? fields.cross_cutting.map((each) => omit(each, ["commit"]))
    : fields.cross_cutting;
  const result = v.safeParse(DraftSchema, { ...fields, commit: document.commit, regions, cross_cutting: concerns });
  if (!result.success) throw badInput(result.issues.map(describeIssue).slice(0, 3).join("; "));
  const { output } = result;
  if (output.regions.length > 0 || output.summary !== "" || output.cross_cutting?.length) return output;
  throw badInput("it has no regions and no summary");
}

/** What a query works out about a note. It may come back with the note, and is not stored. */
const COMPUTED_KEYS = [
  ...["level", "commit", "status", "changed_since", "confidence", "confidence_factors", "dispute", "constraint_ids"],
  ...["annotated", "earlier_constraints", "doc", "last_modified", "last_commit"],
];

/** Takes a region as the queries print it. */
function fromAnswer(region: unknown): unknown {
  if (!isRecord(region)) return region;
  const { anchor, related, ...fields } = omit(region, COMPUTED_KEYS) as Record<string, unknown>;
  const without = (items: unknown, keys: string[]): unknown =>
    Array.isArray(items) ? items.map((item) => omit(item, keys)) : items;
  const isUnit = isRecord(anchor) && !["lines", "file", "directory"].includes(String(anchor.type));
  const links = without(related, ["intent", "depth"]);
  return {
    ...fields,
    ...(isRecord(anchor) ? isUnit && { ast_anchor: anchor } : anchor !== "" && { anchor }),
    semantic_dependencies: without(fields.semantic_dependencies, ["id"]),
    related_annotations: fields.related_annotations ?? links,
  };
}

function omit(value: unknown, keys: readonly string[]): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key))) : value;
}

/** A stored region must have an intent, so one that only states something repeats that. */
function withIntent(region: unknown): unknown {
  if (!isRecord(region) || region.intent != null) return region;
  const stated = v.safeParse(
    v.pick(v.object(RegionDraftSchema.entries), ["constraints", "rejected", "semantic_dependencies"]),
    region,
  );
  const { constraints, rejected, semantic_dependencies } = stated.success ? stated.output : {};
  const dependencies = semantic_dependencies?.map(({ nature, ...place }) => ({ ...place, text: nature }));
  const intent = impliedIntent(constraints ?? [], rejected ?? [], dependencies ?? []);
  return intent === null ? region : { ...region, intent, intent_implied: true };
}

function badInput(problem: string): Error {
  const hint =
    'The least is {"regions":[{"file":"…","anchor":"…","intent":"…"}]}; `ultragit schema note` lists every key.';
  return inputError("invalid_note", `the note was not recorded: ${problem}`, hint);
}
