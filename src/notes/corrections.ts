import { contentId } from "../support/json.ts";
import { type Correction, compareTimes, type Dependency, type Region } from "./format.ts";

/** A constraint or a dependency. Its id comes from its first wording, so amendments and renames keep it. */
export interface Claim {
  readonly id: string;
  /** As amended. For a dependency, its nature. */
  readonly text: string;
}

export interface DependencyClaim extends Claim {
  readonly file: string;
  readonly anchor: string;
}

/** A region with its corrections applied. */
export interface CorrectedRegion {
  readonly retired: boolean;
  /** Why it was flagged, unless it has been confirmed or amended since. */
  readonly dispute: string | undefined;
  readonly fingerprint: string | undefined;
  /** When it was written or last confirmed. */
  readonly confirmedAt: string;
  readonly intent: string;
  /** Whether `intent` only repeats a statement, since the writer gave none. */
  readonly isIntentImplied: boolean;
  readonly reasoning: string | null;
  readonly riskNotes: string | null;
  readonly constraints: readonly Claim[];
  readonly dependencies: readonly DependencyClaim[];
}

const CLAIM_ID_LENGTH = 7;

export function constraintId(text: string): string {
  return contentId(["constraint", oneLine(text)], CLAIM_ID_LENGTH);
}

export function dependencyId({ file, anchor, nature }: Dependency): string {
  return contentId(["dependency", file, anchor, oneLine(nature)], CLAIM_ID_LENGTH);
}

/**
 * `siblings` are the unit's other regions. A claim that was retired or reworded in one of them is treated the same
 * here, unless this region stated it again later.
 */
export function correctRegion(region: Region, siblings: readonly Region[] = []): CorrectedRegion {
  const own = sortByTime(region.corrections ?? []);
  const later = siblings
    .flatMap((sibling) => sibling.corrections ?? [])
    .filter(({ target_value, timestamp }) => target_value && compareTimes(timestamp, region.timestamp) >= 0);
  const ofClaims = sortByTime([...own, ...later]);
  const prose = (text: string | null | undefined, ...fields: string[]): string | null => {
    const about = own.filter(({ field }) => fields.includes(field));
    return corrected(text ?? null, about);
  };
  const claim = (field: string, id: string, text: string, ...aliases: string[]): Claim[] => {
    const names = [id, text, ...aliases];
    const about = ofClaims.filter((c) => c.field === field && (!c.target_value || names.includes(c.target_value)));
    const wording = corrected(text, about);
    return wording === null ? [] : [{ id, text: wording }];
  };

  const verdict = own.findLast(({ correction_type }) => correction_type !== "remove");
  const confirmation = own.findLast(({ correction_type }) => correction_type === "confirm");
  const constraints = (region.constraints ?? []).flatMap(({ text }) => claim("constraints", constraintId(text), text));
  const dependencies = (region.semantic_dependencies ?? []).flatMap((dependency) => {
    const { file, anchor, nature } = dependency;
    const claims = claim("semantic_dependencies", dependencyId(dependency), nature, `${file}:${anchor}`);
    return claims.map((each) => ({ ...each, file, anchor }));
  });
  const worded = prose(region.intent, "region", "intent");
  // An implied intent must not go on saying what has been retired or reworded.
  const isIntentImplied = region.intent_implied === true && worded === region.intent;
  const intent = isIntentImplied ? impliedIntent(constraints, region.rejected ?? [], dependencies) : worded;
  return {
    retired: intent === null,
    dispute: verdict?.correction_type === "flag" ? verdict.reason : undefined,
    fingerprint: confirmation?.fingerprint ?? region.fingerprint ?? undefined,
    confirmedAt: confirmation?.timestamp ?? region.timestamp,
    intent: intent ?? region.intent,
    isIntentImplied,
    reasoning: prose(region.reasoning, "reasoning"),
    riskNotes: prose(region.risk_notes, "risk_notes"),
    constraints,
    dependencies,
  };
}

/** The first thing that a region states, as the intent of one that was given none. Null if it states nothing. */
export function impliedIntent(
  [constraint]: readonly Pick<Claim, "text">[],
  [rejected]: readonly string[],
  [dependency]: readonly Omit<DependencyClaim, "id">[],
): string | null {
  if (constraint) return constraint.text;
  if (rejected) return `Rejected: ${rejected}`;
  return dependency ? `Depends on ${dependency.anchor || dependency.file}: ${dependency.text}` : null;
}

/** Null once removed, which is final; otherwise the latest wording. */
function corrected(text: string | null, corrections: readonly Correction[]): string | null {
  if (corrections.some(({ correction_type }) => correction_type === "remove")) return null;
  return corrections.findLast((c) => c.correction_type === "amend" && c.replacement)?.replacement ?? text;
}

function sortByTime(corrections: readonly Correction[]): Correction[] {
  return corrections.toSorted((a, b) => compareTimes(a.timestamp, b.timestamp));
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}
