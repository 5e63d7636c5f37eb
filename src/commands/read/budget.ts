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

/** What can best be spared comes first, and constraints last. */
const CUTS: readonly (readonly [noun: string, plural: string, cut: Cut])[] = [
  [
    "commit body",
    "commit bodies",
    ({ commits }) => {
      const commit = commits.findLast(({ body }) => body !== "");
      return commit && Object.assign(commit, { body: "" });
    },
  ],
  [
    "list of related notes",
    "lists of related notes",
    fromRegions((r) => r.related.length, { related: [], related_annotations: undefined }),
  ],
  ["reasoning", "reasonings", fromRegions((r) => r.reasoning, { reasoning: null })],
  ["commit", "commits", ({ commits }) => commits.pop()],
  ["list of corrections", "lists of corrections", fromRegions((r) => r.corrections, { corrections: undefined })],
  ["cross-cutting concern", "cross-cutting concerns", ({ cross_cutting }) => cross_cutting.pop()],
  [
    "list of rejected approaches",
    "lists of rejected approaches",
    fromRegions((r) => r.rejected.length, { rejected: [] }),
  ],
  [
    "list of dependencies",
    "lists of dependencies",
    fromRegions((r) => r.semantic_dependencies.length, { semantic_dependencies: [] }),
  ],
  [
    "note without constraints",
    "notes without constraints",
    ({ regions }) => {
      const index = regions.findLastIndex(({ constraints }) => constraints.length === 0);
      return index >= 0 && regions.splice(index, 1);
    },
  ],
  ["risk note", "risk notes", fromRegions((r) => r.risk_notes, { risk_notes: null })],
  ["dependent", "dependents", ({ dependencies_on_this }) => dependencies_on_this.pop()],
  ["note with constraints", "notes with constraints", ({ regions }) => regions.length > 1 && regions.pop()],
];

/** Trims a copy until it fits. The best note is kept, with its constraints, even if it alone does not. */
export function withinBudget(whole: ReadResult, maxTokens: number): ReadResult {
  const excess = (result: ReadResult): number => estimateTokens(JSON.stringify(result)) + RESERVED_TOKENS - maxTokens;
  if (excess(whole) <= RESERVED_TOKENS) return whole;
  const result = structuredClone(whole);
  const trimmed: string[] = [];
  for (const [noun, plural, cut] of CUTS) {
    let count = 0;
    while (excess(result) > 0 && cut(result)) count++;
    if (count > 0) trimmed.push(counted(count, noun, plural));
  }
  return { ...result, stats: { ...result.stats, regions_returned: result.regions.length }, trimmed };
}
