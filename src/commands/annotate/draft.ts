import * as v from "valibot";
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
  readonly intent: string;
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
  return draftFrom(first.value, now);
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
  const regions = Array.isArray(fields.regions) ? fields.regions.map(standardRegion) : fields.regions;
  const result = v.safeParse(DraftSchema, { ...fields, commit: document.commit, regions });
  if (!result.success) throw badInput(result.issues.map(describeIssue).slice(0, 3).join("; "));
  const { output } = result;
  if (output.regions.length > 0 || output.summary !== "" || output.cross_cutting?.length) return output;
  throw badInput("it has no regions and no summary");
}

function badInput(problem: string): Error {
  const hint =
    'The least is {"regions":[{"file":"…","anchor":"…","intent":"…"}]}; `ultragit schema note` lists every key.';
  return inputError("invalid_note", `the note was not recorded: ${problem}`, hint);
}
