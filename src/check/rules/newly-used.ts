import { isPartialClone } from "../../git/config.ts";
import { certainUses } from "../../graph/callers.ts";
import type { Graph, GraphNode } from "../../graph/graph.ts";
import { withGraph } from "../../graph/open.ts";
import { isTest } from "../../languages/patterns.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { unitNameAt } from "../../lineage/units/diff.ts";
import type { UnitName } from "../../lineage/units/identity.ts";
import { findExcluded } from "../../source/excluded.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import type { Site } from "../../syntax/facts/index.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Diff } from "../diff.ts";
import { isEmpty, isInside } from "../hunks.ts";
import type { DiffNotes } from "../notes.ts";
import { groupConstraints } from "./constraints.ts";
import { identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

interface NewUse {
  readonly from: GraphNode;
  readonly line: number;
  readonly target: GraphNode;
}

const USES_ON_CHANGED_LINES = defineFact<[from: string | undefined, to: string | undefined, paths: string[]], NewUse[]>(
  "uses on changed lines",
);

/** The constraints of the units that the diff starts to use. They are for the author to read, and never fail the gate. */
export async function findNewlyUsedConstraints(
  workspace: Workspace,
  diff: Diff,
  notes: DiffNotes,
): Promise<RaisedFinding[]> {
  const { before, after } = diff.range;
  const files = diff.files.filter(
    (file) =>
      file.after?.language &&
      !diff.excluded.has(file.path) &&
      !isTest({ file: file.path, anchor: "" }) &&
      diff.codeHunksOf(file).some((hunk) => !isEmpty(hunk.after)),
  );
  if (files.length === 0) return [];
  const find = (): Promise<NewUse[]> =>
    withGraph(workspace, (graph) => findUsesOnChangedLines(graph, diff, files), after);
  const key = USES_ON_CHANGED_LINES(
    before.commit,
    after.commit,
    files.map(({ path }) => path),
  );
  // A partial clone may lack files that it has later.
  const uses = await (after.kind === "commit" && !isPartialClone(workspace.config)
    ? workspace.cache.remember(key, find)
    : find());

  const raised: { use: NewUse; finding: RaisedFinding }[] = [];
  for (const group of Map.groupBy(uses, ({ target }) => target.id).values()) {
    const active = group[0] ? await notes.onUsedUnit(group[0].target) : [];
    for (const { claim, notes: stating } of groupConstraints(active)) {
      const [{ place, commit, status }] = stating;
      // The constraints of changed code are findings already, and those that came with the diff are known to its author.
      if (diff.touches("after", place) && diff.unitAt("after", place)) continue;
      if (stating.every((note) => notes.describesOutcome(note))) continue;
      for (const use of group) {
        const { from, line, target } = use;
        const user = { file: from.file, anchor: from.anchor.startsWith("<") ? "" : from.anchor, line };
        const holder = place.anchor === target.anchor ? "which" : `and ${place.anchor}`;
        const finding = raiseFinding("constraints", ["used", identityOf(place), claim.id], user, {
          text: `${user.anchor || user.file} starts to use ${target.anchor}, ${holder} has a constraint: "${claim.text}"`,
          quote: claim.text,
          commit,
          status,
          advisory: true,
          related: [{ file: place.file, anchor: place.anchor, line: place.lines?.start ?? null }],
        });
        raised.push({ use, finding });
      }
    }
  }
  if (raised.length === 0) return [];
  const excluded = await findExcluded(workspace, after, unique(raised.map(({ use }) => use.target.file)));
  const kept = raised.filter(({ use }) => !excluded.has(use.target.file));
  const fresh = await withGraph(workspace, (graph) => kept.filter(({ use }) => !existedIn(graph, diff, use)), before);
  return fresh.map(({ finding }) => finding);
}

async function findUsesOnChangedLines(graph: Graph, diff: Diff, files: readonly FileDiff[]): Promise<NewUse[]> {
  const uses: NewUse[] = [];
  for (const file of files) {
    const isChanged = ({ kind, line }: Site): boolean =>
      kind !== "override" && diff.codeHunksOf(file).some((hunk) => isInside(hunk.after, { start: line, end: line }));
    for (const { site, targets } of await graph.resolveSites(file.path, isChanged)) {
      const from = graph.nodeAt(file.path, site.unit);
      for (const { path, unit, certain } of isTest(from) ? [] : targets) {
        if (certain) uses.push({ from, line: site.line, target: graph.unitAt(path, unit) });
      }
    }
  }
  return uniqueBy(uses, ({ from, target }) => `${from.id} ${target.id}`);
}

/** Whether the graph of the old side has the same use, under the names that both ends had there. */
function existedIn(graph: Graph, diff: Diff, { from, target }: NewUse): boolean {
  const toOldId = (place: UnitName): string => {
    const was = diff.unitAt("after", place)?.before;
    const { file, anchor } = was ? unitNameAt(was) : place;
    return `${was ? file : (diff.fileAt("after", file)?.before?.path ?? file)}::${anchor}`;
  };
  const was = diff.unitAt("after", target)?.before?.file.path ?? target.file;
  const unit = graph.fileUnits(was).find(({ id }) => id === toOldId(target));
  return unit !== undefined && certainUses(graph, unit).some((use) => use.from.id === toOldId(from));
}
