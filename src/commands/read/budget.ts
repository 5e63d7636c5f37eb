import { estimateTokens } from "../../support/words.ts";
import { type Cut, trimUntil } from "../results/trim.ts";
import type { ReadResult, RegionResult } from "./result.ts";

/** Room for `$schema`, `trimmed` and the warning, which are added afterwards. */
const RESERVED_TOKENS = 110;

function fromRegions(has: (region: RegionResult) => unknown, without: Partial<RegionResult>): Cut<ReadResult>[1] {
  return ({ regions }) => {
    const region = regions.findLast(has);
    return region && Object.assign(region, without);
  };
}

/** In order of importance, least first. */
const CUTS: readonly Cut<ReadResult>[] = [
  ["commit body", dropCommitBody, "commit bodies"],
  dropList("related notes", (r) => r.related.length, { related: [], related_annotations: undefined }),
  ["reasoning", fromRegions((r) => r.reasoning, { reasoning: null })],
  ["commit", ({ commits }) => commits.pop()],
  ["comment", ({ comments }) => comments.pop()],
  dropList("corrections", (r) => r.corrections, { corrections: undefined }),
  ["cross-cutting concern", ({ cross_cutting }) => cross_cutting.pop()],
  dropList("rejected approaches", (r) => r.rejected.length, { rejected: [] }),
  dropList("dependencies", (r) => r.semantic_dependencies.length, { semantic_dependencies: [] }),
  ["note without constraints", dropUnconstrainedNote, "notes without constraints"],
  ["risk note", fromRegions((r) => r.risk_notes, { risk_notes: null })],
  ["link", ({ links }) => links.pop()],
  ["dependent", ({ dependencies_on_this }) => dependencies_on_this.pop()],
  ["note with constraints", ({ regions }) => regions.length > 1 && regions.pop(), "notes with constraints"],
];

function dropList(
  name: string,
  has: (region: RegionResult) => unknown,
  without: Partial<RegionResult>,
): Cut<ReadResult> {
  return [`list of ${name}`, fromRegions(has, without), `lists of ${name}`];
}

function dropCommitBody({ commits }: ReadResult): unknown {
  const commit = commits.findLast(({ body }) => body !== "");
  return commit && Object.assign(commit, { body: "" });
}

function dropUnconstrainedNote({ regions }: ReadResult): unknown {
  const index = regions.findLastIndex(({ constraints }) => constraints.length === 0);
  return index >= 0 && regions.splice(index, 1);
}

/** Trims a copy until it fits. The best note is kept, with its constraints, even if it alone does not. */
export function withinBudget(whole: ReadResult, maxTokens: number): ReadResult {
  const countTokens = (result: ReadResult): number => estimateTokens(JSON.stringify({ ...result, trimmed: undefined }));
  if (countTokens(whole) <= maxTokens) return whole;
  const result = trimUntil(whole, CUTS, (each) => countTokens(each) + RESERVED_TOKENS <= maxTokens);
  return {
    ...result,
    stats: { ...result.stats, regions_returned: result.regions.length },
    trimmed: result.trimmed ?? [],
  };
}
