/**
 * This folder reads, writes, merges and syncs notes (docs/note-format.md). A note is the JSON document of one commit. A
 * region is what a note says about one piece of code. A claim is a region's constraint or dependency. A correction
 * flags, confirms, amends or retires one. To carry a note is to copy it to a rewritten commit.
 */

import * as v from "valibot";

export const NOTE_SCHEMA = "ultragit/v1";

export const CONTEXT_LEVELS = ["enhanced", "inferred"] as const;

/** From the closest to the original to the furthest. */
export const OPERATIONS = ["initial", "amend", "squash"] as const;

/** `looseObject` throughout, so that fields we do not know survive every rewrite. */
const strings = v.array(v.string());
const lineNumber = v.pipe(v.number(), v.integer(), v.minValue(0));
const time = v.pipe(
  v.string(),
  v.check((text) => !Number.isNaN(Date.parse(text)), "is not an ISO 8601 time"),
);

const LinesSchema = v.looseObject({ start: lineNumber, end: lineNumber });

const AnchorSchema = v.looseObject({ type: v.string(), name: v.string(), signature: v.nullish(v.string()) });

const ProvenanceSchema = v.looseObject({ operation: v.picklist(OPERATIONS), derived_from: v.nullish(strings) });

const ConstraintSchema = v.looseObject({ text: v.string(), source: v.picklist(["author", "inferred"]) });

/** An empty anchor stands for the whole file. */
const CodeRefSchema = v.looseObject({ file: v.string(), anchor: v.string() });

const DependencySchema = v.looseObject({ ...CodeRefSchema.entries, nature: v.string() });

export const RelationSchema = v.looseObject({ commit: v.string(), anchor: v.string(), relationship: v.string() });

const CrossCuttingSchema = v.looseObject({ description: v.string(), regions: v.array(CodeRefSchema) });

export const CorrectionSchema = v.looseObject({
  /** `region`, or the name of one of its fields. */
  field: v.string(),
  correction_type: v.picklist(["flag", "remove", "amend", "confirm"]),
  reason: v.string(),
  target_value: v.nullish(v.string()),
  replacement: v.nullish(v.string()),
  /** With `confirm`: the code that the region was confirmed for. */
  fingerprint: v.nullish(v.string()),
  timestamp: time,
  author: v.string(),
});

/** A region's content, without its author and time. */
const regionContent = {
  file: v.string(),
  ast_anchor: v.nullish(AnchorSchema),
  lines: v.nullish(LinesSchema),
  fingerprint: v.nullish(v.string()),
  intent: v.string(),
  /** The writer gave no intent, so `intent` only repeats the first thing that the region states. */
  intent_implied: v.nullish(v.boolean()),
  reasoning: v.nullish(v.string()),
  risk_notes: v.nullish(v.string()),
  rejected: v.nullish(strings),
  tags: v.nullish(strings),
  constraints: v.nullish(v.array(ConstraintSchema)),
  semantic_dependencies: v.nullish(v.array(DependencySchema)),
  related_annotations: v.nullish(v.array(RelationSchema)),
  corrections: v.nullish(v.array(CorrectionSchema)),
};

export const StoredRegionSchema = v.looseObject({
  id: v.nullish(v.string()),
  timestamp: v.nullish(time),
  author: v.nullish(v.string()),
  context_level: v.nullish(v.picklist(CONTEXT_LEVELS)),
  provenance: v.nullish(ProvenanceSchema),
  ...regionContent,
});

/** A commit that this note was carried to. With `regions`, only those were carried. `moves` has its new paths. */
const SuccessorSchema = v.looseObject({
  commit: v.string(),
  regions: v.nullish(strings),
  moves: v.nullish(v.record(v.string(), v.string())),
});

export const NoteSchema = v.looseObject({
  $schema: v.literal(NOTE_SCHEMA),
  commit: v.string(),
  timestamp: time,
  summary: v.string(),
  task: v.nullish(v.string()),
  context_level: v.picklist(CONTEXT_LEVELS),
  regions: v.array(StoredRegionSchema),
  removed: v.nullish(strings),
  cross_cutting: v.nullish(v.array(CrossCuttingSchema)),
  provenance: ProvenanceSchema,
  carried_to: v.nullish(v.array(SuccessorSchema)),
  /** Hashes that identify this commit's change in another commit. */
  patch_ids: v.nullish(strings),
  /** Commits older than this change, so none of their ancestors can contain it. */
  forked_from: v.nullish(strings),
});

export type ContextLevel = (typeof CONTEXT_LEVELS)[number];
export type Provenance = v.InferOutput<typeof ProvenanceSchema>;
export type Dependency = v.InferOutput<typeof DependencySchema>;
export type Correction = v.InferOutput<typeof CorrectionSchema>;
export type Successor = v.InferOutput<typeof SuccessorSchema>;
export type StoredRegion = v.InferOutput<typeof StoredRegionSchema>;
export type StoredNote = v.InferOutput<typeof NoteSchema>;

/** A region with its note's defaults filled in, so that it can move to another note. */
export type Region = StoredRegion & {
  id: string;
  timestamp: string;
  context_level: ContextLevel;
  provenance: Provenance;
};

export type Note = { [Key in keyof StoredNote]: Key extends "regions" ? Region[] : StoredNote[Key] };

export const REGION_ID_LENGTH = 12;

export function emptyNote(commit: string, timestamp: string): Note {
  return {
    $schema: NOTE_SCHEMA,
    commit,
    timestamp,
    summary: "",
    context_level: "enhanced",
    regions: [],
    provenance: { operation: "initial" },
  };
}

export function serializeNote(note: Note): string {
  return `${JSON.stringify(note, null, 2)}\n`;
}

/** Times may be written in any zone and precision, so their text does not sort. */
export function compareTimes(a: string, b: string): number {
  return a === b ? 0 : Date.parse(a) - Date.parse(b);
}
