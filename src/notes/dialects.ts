import { posix } from "node:path";
import { isRecord } from "../support/collections.ts";
import { NOTE_SCHEMA } from "./format.ts";

/** Converts other writers' field names and shapes to ours, and fills in defaults. It validates nothing. */

type Fields = Record<string, unknown>;

/** git-chronicle's first format is ours under another name. */
const SAME_FORMAT = [undefined, NOTE_SCHEMA, "chronicle/v1"];

/** A note that gives no time counts as older than any other. */
const UNKNOWN_TIME = "1970-01-01T00:00:00Z";

export function standardNote({ schema, ...note }: Fields, commit: string): Fields {
  const declared = note.$schema ?? schema;
  return {
    ...note,
    $schema: SAME_FORMAT.includes(declared as string) ? NOTE_SCHEMA : declared,
    commit,
    timestamp: note.timestamp ?? UNKNOWN_TIME,
    summary: note.summary ?? "",
    context_level: note.context_level ?? "inferred",
    regions: note.regions ?? (declared === undefined ? undefined : []),
    ...mapped(note, "cross_cutting", standardConcern),
    provenance: standardProvenance(note.provenance ?? "initial"),
  };
}

export function standardRegion(region: unknown): unknown {
  if (!isRecord(region)) return region;
  return {
    ...region,
    file: standardPath(region.file),
    ...(isRecord(region.ast_anchor) && { ast_anchor: standardAnchor(region.ast_anchor) }),
    ...(region.provenance != null && { provenance: standardProvenance(region.provenance) }),
    ...mapped(region, "constraints", standardConstraint),
    ...mapped(region, "semantic_dependencies", standardCodeRef),
  };
}

function mapped(owner: Fields, key: string, map: (item: unknown) => unknown): Fields {
  const items = owner[key];
  return Array.isArray(items) ? { [key]: items.map(map) } : {};
}

function standardAnchor({ unit_type, ...anchor }: Fields): Fields {
  return { ...anchor, type: anchor.type ?? unit_type ?? "unknown" };
}

function standardProvenance(provenance: unknown): unknown {
  if (typeof provenance === "string") return { operation: provenance };
  return isRecord(provenance) ? { ...provenance, operation: provenance.operation ?? "initial" } : provenance;
}

function standardConstraint(constraint: unknown): unknown {
  if (typeof constraint === "string") return { text: constraint, source: "author" };
  return isRecord(constraint) ? { ...constraint, source: constraint.source ?? "author" } : constraint;
}

function standardConcern(concern: unknown): unknown {
  return isRecord(concern) ? { ...concern, regions: [], ...mapped(concern, "regions", standardCodeRef) } : concern;
}

function standardCodeRef(ref: unknown): unknown {
  const fields = typeof ref === "string" ? splitCodeRef(ref) : ref;
  return isRecord(fields) ? { ...fields, file: standardPath(fields.file), anchor: fields.anchor ?? "" } : fields;
}

/** `FILE:ANCHOR`, `FILE::ANCHOR` or `FILE`. */
export function splitCodeRef(ref: string): { file: string; anchor: string } {
  const [file = "", anchor = ""] = ref.split(/::?(.*)/s);
  return { file, anchor };
}

function standardPath(path: unknown): unknown {
  return typeof path === "string" ? posix.normalize(path).replace(/(.)\/$/, "$1") : path;
}
