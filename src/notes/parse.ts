import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { contentId, parseJsonDocuments } from "../support/json.ts";
import { describeIssue } from "../support/validation.ts";
import { standardNote, standardRegion } from "./dialects.ts";
import {
  type Note,
  NoteSchema,
  REGION_ID_LENGTH,
  type Region,
  type StoredNote,
  type StoredRegion,
  StoredRegionSchema,
} from "./format.ts";
import { mergeNotes } from "./merge.ts";

/** Both are set when only a part could be read. Such a note is shown, but never rewritten. */
export interface ParsedNote {
  readonly note?: Note;
  readonly problem?: string;
}

/** `commit` is the one that the note is attached to, which wins over the one that it names. */
export function parseNote(text: string, commit: string): ParsedNote {
  const { documents, problem } = parseJsonDocuments(text);
  const parts = documents.map(({ value }) => noteFrom(value, commit));
  const notes = parts.flatMap(({ note }) => note ?? []);
  return {
    note: notes.length > 0 ? notes.reduce(mergeNotes) : undefined,
    problem: problem ?? (parts.length === 0 ? "it is empty" : parts.find((part) => part.problem)?.problem),
  };
}

export function noteFrom(document: unknown, commit: string): ParsedNote {
  if (!isRecord(document)) return { problem: "it is not a JSON object" };
  const fields = standardNote(document, commit);
  const listed = Array.isArray(fields.regions) ? fields.regions : undefined;
  // Regions are checked one by one, so that a bad one does not hide the others.
  const head = v.safeParse(NoteSchema, { ...fields, regions: listed ? [] : fields.regions });
  if (!head.success) return { problem: describeIssue(head.issues[0]) };

  const removed = new Set(head.output.removed);
  const regions: Region[] = [];
  let problem: string | undefined;
  for (const [index, raw] of (listed ?? []).entries()) {
    const region = v.safeParse(StoredRegionSchema, standardRegion(raw));
    if (region.success) regions.push(withDefaults(region.output, head.output));
    else problem ??= `in regions[${index}], ${describeIssue(region.issues[0])}`;
  }
  return { note: { ...head.output, regions: regions.filter(({ id }) => !removed.has(id)) }, problem };
}

function withDefaults(region: StoredRegion, note: StoredNote): Region {
  const { id, corrections: _, provenance, ...content } = region;
  const timestamp = region.timestamp ?? note.timestamp;
  const filled = {
    id: id ?? contentId({ ...content, timestamp }, REGION_ID_LENGTH),
    timestamp,
    context_level: region.context_level ?? note.context_level,
    provenance: provenance ?? { operation: note.provenance.operation },
  };
  // Spread twice: the filled fields come first in the stored text, and win over a null.
  return { ...filled, ...region, ...filled };
}
