import { counted, estimateTokens } from "../../support/words.ts";
import type { ReadResult, RegionResult } from "./result.ts";

/** Drops one kind of detail from the least important item that still has it. False when none has. */
type Cut = (result: ReadResult) => unknown;

/** Room for `$schema`, `trimmed` and the warning, which are added afterwards. */
const RESERVED_TOKENS = 110;

function fromRegions(has: (region: RegionResult) => unknown, without: Partial<RegionResult>): Cut {
  return ({ regions }) => {
    const region = regions.findLast(has);
    return region && Object.assign(region, without);
  };
}

/** In order of importance, least first. */
const CUTS: readonly (readonly [noun: string, cut: Cut, plural?: string])[] = [
  ["commit body", dropCommitBody, "commit bodies"],
  dropList("related notes", (r) => r.related.length, { related: [], related_annotations: undefined }),
  ["reasoning", fromRegions((r) => r.reasoning, { reasoning: null })],
  ["commit", ({ commits }) => commits.pop()],
  dropList("corrections", (r) => r.corrections, { corrections: undefined }),
  ["cross-cutting concern", ({ cross_cutting }) => cross_cutting.pop()],
  dropList("rejected approaches", (r) => r.rejected.length, { rejected: [] }),
  dropList("dependencies", (r) => r.semantic_dependencies.length, { semantic_dependencies: [] }),
  ["note without constraints", dropUnconstrainedNote, "notes without constraints"],
  ["risk note", fromRegions((r) => r.risk_notes, { risk_notes: null })],
  ["dependent", ({ dependencies_on_this }) => dependencies_on_this.pop()],
  ["note with constraints", ({ regions }) => regions.length > 1 && regions.pop(), "notes with constraints"],
];

function dropList(name: string, ...change: Parameters<typeof fromRegions>): [string, Cut, string] {
  return [`list of ${name}`, fromRegions(...change), `lists of ${name}`];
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
  const excess = (result: ReadResult): number => estimateTokens(JSON.stringify(result)) + RESERVED_TOKENS - maxTokens;
  if (excess(whole) <= RESERVED_TOKENS) return whole;
  const result = structuredClone(whole);
  const trimmed: string[] = [];
  for (const [noun, cut, plural] of CUTS) {
    let count = 0;
    while (excess(result) > 0 && cut(result)) count++;
    if (count > 0) trimmed.push(counted(count, noun, plural));
  }
  return { ...result, stats: { ...result.stats, regions_returned: result.regions.length }, trimmed };
}
