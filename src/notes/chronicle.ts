import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { describeIssue } from "../support/validation.ts";
import { splitCodeRef } from "./dialects.ts";
import { type Dependency, NOTE_SCHEMA, type StoredRegion } from "./format.ts";
import { noteFrom, type ParsedNote } from "./parse.ts";

/** Converts git-chronicle's notes. Its v1 is our own format; the later ones keep their original under `chronicle`. */

const text = v.string();
const maybe = v.nullish(v.string());
const listOf = <Entries extends v.ObjectEntries>(entries: Entries) => v.nullish(v.array(v.looseObject(entries)), []);
const lines = v.nullish(v.object({ start: v.number(), end: v.number() }));
const common = {
  timestamp: text,
  provenance: v.nullish(v.object({ source: maybe, author: maybe, derived_from: v.nullish(v.array(text)) })),
};

const V2 = v.object({
  ...common,
  schema: v.literal("chronicle/v2"),
  narrative: v.object({
    summary: text,
    motivation: maybe,
    follow_up: maybe,
    rejected_alternatives: listOf({ approach: text, reason: maybe }),
  }),
  decisions: listOf({ what: text, why: text, scope: v.nullish(v.array(text), []) }),
  markers: listOf({
    file: text,
    anchor: v.nullish(v.object({ unit_type: maybe, name: text, signature: maybe })),
    lines,
    kind: v.object({
      type: text,
      description: maybe,
      source: maybe,
      target_file: maybe,
      target_anchor: maybe,
      assumption: maybe,
    }),
  }),
  effort: v.nullish(v.object({ id: text })),
});

const V3 = v.object({
  ...common,
  schema: v.literal("chronicle/v3"),
  summary: text,
  wisdom: listOf({ category: text, content: text, file: maybe, lines }),
});

const Knowledge = v.object({
  schema: v.literal("chronicle/knowledge-v1"),
  conventions: listOf({ scope: text, rule: text }),
  boundaries: listOf({ module: text, owns: text, boundary: text }),
  anti_patterns: listOf({ pattern: text, instead: text }),
});

const Later = v.variant("schema", [V2, V3, Knowledge]);

/** Whether a document is the store of conventions, which belongs to no commit. */
export function isKnowledgeStore(document: unknown): boolean {
  return isRecord(document) && document.schema === Knowledge.entries.schema.literal;
}

interface GitFacts {
  readonly commit: string;
  /** Dates the store of conventions, which has no time of its own. */
  readonly storedAt: string;
  readonly changedFiles: readonly string[];
}

/** An entry that names no file applies to the files that its commit changed, up to this many. */
const FEW_FILES = 8;

export function fromChronicle(document: unknown, { commit, storedAt, changedFiles }: GitFacts): ParsedNote {
  const isLater = isRecord(document) && /^chronicle\/(?!v1$)/.test(String(document.schema));
  if (!isLater) return noteFrom(document, commit);
  const parsed = v.safeParse(Later, document);
  if (!parsed.success) return { problem: describeIssue(parsed.issues[0]) };
  const source = parsed.output;
  const converted =
    source.schema === "chronicle/knowledge-v1"
      ? {
          timestamp: storedAt,
          summary: "Conventions of the project",
          context_level: "enhanced",
          regions: conventionsIn(source),
        }
      : fromCommitNote(source, changedFiles.length > 0 && changedFiles.length <= FEW_FILES ? changedFiles : ["."]);
  return noteFrom({ $schema: NOTE_SCHEMA, ...converted, chronicle: document }, commit);
}

function fromCommitNote(source: v.InferOutput<typeof V2 | typeof V3>, defaults: readonly string[]): object {
  const { source: origin, author, derived_from } = source.provenance ?? {};
  const isV2 = source.schema === "chronicle/v2";
  const regions = isV2 ? convertV2(source, defaults) : convertV3(source, defaults);
  return {
    timestamp: source.timestamp,
    summary: isV2 ? source.narrative.summary : source.summary,
    task: isV2 ? source.effort?.id : undefined,
    // Only a live note was written by whoever made the change.
    context_level: origin === "batch" || origin === "backfill" ? "inferred" : "enhanced",
    regions: regions.map((region) => ({ ...region, author })),
    provenance: { operation: origin === "amend" || origin === "squash" ? origin : "initial", derived_from },
  };
}

function convertV2(
  { narrative, decisions, markers }: v.InferOutput<typeof V2>,
  defaults: readonly string[],
): StoredRegion[] {
  const intent = firstSentence(narrative.summary);
  const rejected = narrative.rejected_alternatives.map(({ approach, reason }) =>
    reason ? `${approach}: ${reason}` : approach,
  );
  const fields = { intent, reasoning: narrative.motivation, risk_notes: narrative.follow_up, rejected };
  // A narrative alone is about the commit. Copied to its files, it would crowd out their own notes.
  const files = rejected.length > 0 || narrative.follow_up ? defaults : [];
  return [
    ...files.map((file) => ({ file, ...fields })),
    ...decisions.flatMap(({ what, why, scope }) =>
      (scope.length > 0 ? scope : defaults).map((place) => ({
        ...regionAt(place),
        intent: what,
        reasoning: why,
        tags: ["decision"],
      })),
    ),
    ...markers.map(({ file, anchor, lines: range, kind }): StoredRegion => {
      const ast_anchor = anchor && {
        type: anchor.unit_type ?? "unknown",
        name: anchor.name,
        signature: anchor.signature,
      };
      const region = { file, ast_anchor, lines: range, intent, tags: [kind.type] };
      const description = kind.description ?? "";
      if (kind.type === "contract")
        return {
          ...region,
          constraints: [{ text: description, source: kind.source === "inferred" ? "inferred" : "author" }],
        };
      if (kind.type !== "dependency") return { ...region, risk_notes: description };
      return {
        ...region,
        semantic_dependencies: [
          { file: kind.target_file ?? file, anchor: kind.target_anchor ?? "", nature: kind.assumption ?? "" },
        ],
      };
    }),
  ];
}

/** One region for each file and line range. */
function convertV3({ summary, wisdom }: v.InferOutput<typeof V3>, defaults: readonly string[]): StoredRegion[] {
  const placed = wisdom.flatMap((entry) => (entry.file ? [entry.file] : defaults).map((file) => ({ ...entry, file })));
  return [...Map.groupBy(placed, ({ file, lines: range }) => JSON.stringify([file, range])).values()].map((entries) => {
    const contents = (...categories: string[]): string[] =>
      entries.filter(({ category }) => categories.includes(category)).map(({ content }) => content);
    const insights = contents("insight").map((content) => ({ content, dependency: parseDependency(content) }));
    return {
      file: entries[0]?.file ?? ".",
      lines: entries[0]?.lines,
      intent: firstSentence(summary),
      reasoning: insights.flatMap(({ content, dependency }) => (dependency ? [] : content)).join("\n") || undefined,
      risk_notes: contents("gotcha", "unfinished_thread").join("\n") || undefined,
      rejected: contents("dead_end"),
      semantic_dependencies: insights.flatMap(({ dependency }) => dependency ?? []),
    };
  });
}

/** git-chronicle's own upgrade from v2 turned dependencies into this sentence. */
function parseDependency(insight: string): Dependency | undefined {
  const [, target, nature] = /^Depends on (\S+:\S+) — (.+)$/s.exec(insight) ?? [];
  return target && nature ? { ...splitCodeRef(target), nature } : undefined;
}

function conventionsIn({ conventions, boundaries, anti_patterns }: v.InferOutput<typeof Knowledge>): StoredRegion[] {
  const rule = (scope: string, intent: string, wording: string): StoredRegion => ({
    ...regionAt(scope),
    intent,
    constraints: [{ text: wording, source: "author" }],
    tags: ["convention"],
  });
  return [
    ...conventions.map(({ scope, rule: wording }) => rule(scope, "A convention of the project", wording)),
    ...boundaries.map(({ module, owns, boundary }) => rule(module, owns, boundary)),
    ...anti_patterns.map(({ pattern, instead }) => ({
      ...rule(".", "A mistake that the project avoids", instead),
      rejected: [pattern],
    })),
  ];
}

/** A scope is a directory, a file, `FILE:ANCHOR` or `*`. */
function regionAt(scope: string): Pick<StoredRegion, "file" | "ast_anchor"> {
  const { file, anchor } = splitCodeRef(scope);
  return {
    file: file.replace(/\/?\*.*$/, "") || ".",
    ast_anchor: anchor ? { type: "unknown", name: anchor } : undefined,
  };
}

function firstSentence(prose: string): string {
  return prose.split(/(?<=[.!?])\s+(?=[A-Z])/)[0] ?? prose;
}
