import type { UnitName } from "../../lineage/units/identity.ts";
import type { Status } from "../../pipeline/score/confidence.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { contentId } from "../../support/json.ts";
import type { ChangedCode } from "../assess.ts";

export const GATES = ["callers", "dependents", "constraints", "links"] as const;

/** The most dangerous first. */
export const FINDING_KINDS = [...GATES, "prior"] as const;

export type Gate = (typeof GATES)[number];
export type FindingKind = (typeof FINDING_KINDS)[number];

/** What a rule says. The result's schema documents the fields. */
interface Details {
  readonly text: string;
  readonly quote?: string;
  readonly commit: string | null;
  readonly status?: Status;
  readonly advisory?: true;
  readonly related: { file: string; anchor: string; line: number | null }[];
}

export type Position = Pick<ChangedCode, "file" | "anchor" | "line">;

export interface RaisedFinding extends Details, Position {
  readonly id: string;
  readonly kind: FindingKind;
}

const ID_LENGTH = 8;

const CHANGE_PHRASES = {
  removed: "is removed",
  renamed: "is renamed",
  signature: "has a new signature",
  modified: "is changed",
  added: "is added",
};

export function isInForce({ status }: ScoredNote): boolean {
  return status !== "reverted" && status !== "gone";
}

export function describeChange({ file, anchor, change, previous }: ChangedCode): string {
  if (change !== "renamed" || !previous) return `${anchor || file} ${CHANGE_PHRASES[change]}`;
  if (previous.anchor === anchor) return `${anchor} is moved from ${previous.file}`;
  return `${previous.anchor} ${CHANGE_PHRASES.renamed} to ${anchor}`;
}

/** Without the line that tells units of one name apart, which any edit above would change. */
export function identityOf({ file, anchor }: UnitName): string {
  return `${file}::${anchor.replace(/@\d+$/, "")}`;
}

export function raiseFinding(
  kind: FindingKind,
  identity: readonly string[],
  { file, anchor, line }: Position,
  details: Details,
): RaisedFinding {
  return { id: contentId([kind, ...identity], ID_LENGTH), kind, file, anchor, line, ...details };
}
