import { type Caller, certainUses, findCallers } from "../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "../graph/graph.ts";
import { isTest } from "../languages/patterns.ts";
import type { FileDiff } from "../lineage/files/diff.ts";
import { isDisplaced, type UnitDiff, type UnitSide, unitNameAt } from "../lineage/units/diff.ts";
import { memoize } from "../support/lazy.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { askGraph } from "./ask-graph.ts";
import type { Diff } from "./diff.ts";
import { type Breakage, UseJudge } from "./uses/index.ts";

/** A use of a changed unit, with its position on the new side. */
interface DiffCaller extends Caller {
  readonly touched: boolean;
}

export interface Impact {
  readonly callers: readonly DiffCaller[];
  readonly stranded: readonly Breakage[];
  /** By name alone, and only where the change would strand them. */
  readonly possible: readonly DiffCaller[];
  /** Nearest first. */
  readonly tests: readonly DiffCaller[];
}

type Uses = Readonly<Record<"callers" | "possible" | "tests", readonly Caller[]>>;

export const NO_IMPACT: Impact = { callers: [], stranded: [], possible: [], tests: [] };
/** Further away, a test runs through the unit without being about it. */
const TEST_DEPTH = 4;

/** The impact of each of the units, and of each file that breaks a use by a change outside them. */
export async function findImpacts(
  workspace: Workspace,
  diff: Diff,
  units: readonly UnitDiff[],
  enoughTests: number,
): Promise<Map<UnitDiff | FileDiff, Impact>> {
  const { before: old, after: end } = diff.range;
  const judge = await UseJudge.open(workspace, diff);
  // Only the graph of the old side knows who used what is removed, renamed or hidden.
  const former = await askAt(workspace, old, {
    sides: units.map((unit) => (isDisplaced(unit) || unit.unexported ? unit.before : undefined)),
    enoughTests,
    also:
      judge.lostNames.length > 0 ? { key: judge.lostNames, ask: (graph) => judge.findFormerUses(graph) } : undefined,
  });
  const present = await askAt(workspace, end, {
    sides: units.map(({ after }) => after),
    enoughTests,
    also: judge.hasChanges ? { key: old.commit, ask: (graph) => judge.judge(graph, former.also ?? []) } : undefined,
  });
  const listed = new Set(units);
  const stranded = Map.groupBy(
    judge.listBreakages(present.also ?? []).map(moveToFileUnless(listed)),
    ({ subject }) => subject,
  );

  const impacts = new Map<UnitDiff | FileDiff, Impact>();
  for (const [subject, breakages] of stranded) impacts.set(subject, { ...NO_IMPACT, stranded: breakages });
  for (const [index, unit] of units.entries()) {
    const [was, is] = [former.uses[index] ?? NO_IMPACT, present.uses[index] ?? NO_IMPACT];
    const merge = (list: keyof Uses): [kept: DiffCaller[], lost: DiffCaller[]] => {
      const ids = new Set(is[list].map(({ id }) => id));
      const lost = was[list].map((caller) => fromOldSide(diff, caller)).filter(({ id }) => !ids.has(id));
      return [is[list].map((caller) => ({ ...caller, touched: diff.touches("after", caller) })), lost];
    };
    impacts.set(unit, {
      callers: merge("callers").reverse().flat(),
      stranded: stranded.get(unit) ?? [],
      possible: unit.change === "modified" || unit.change === "added" ? [] : merge("possible").flat(),
      tests: merge("tests").flat(),
    });
  }
  return impacts;
}

/** A unit's overload signatures lie outside it, so it may break a use without being among the changed units. */
function moveToFileUnless(listed: ReadonlySet<UnitDiff>): (breakage: Breakage) => Breakage {
  return (breakage) => {
    const { subject } = breakage;
    if (!("latest" in subject) || listed.has(subject)) return breakage;
    const { diff, unit } = subject.latest;
    return { ...breakage, subject: diff, name: unit.name, line: unit.nameLine };
  };
}

function fromOldSide(diff: Diff, caller: Caller): DiffCaller {
  const touched = diff.touches("before", caller);
  const now = diff.successorOf(caller);
  if (!now) return { ...caller, touched };
  const { before, after } = diff.unitAt("before", caller) ?? {};
  const line =
    before && after && before.diff !== after.diff
      ? Math.min(caller.line - before.unit.lines.start + after.unit.lines.start, after.unit.lines.end)
      : diff.lineAfter(caller.file, caller.line);
  return { ...caller, ...now, id: `${now.file}::${now.anchor}`, line, touched };
}

interface GraphQuestion<T> {
  readonly sides: readonly (UnitSide | undefined)[];
  readonly enoughTests: number;
  /** A further question for the same graph. `key` names all else that its answer depends on. */
  readonly also: { readonly key: unknown; ask(graph: Graph): Promise<T> } | undefined;
}

interface GraphAnswer<T> {
  readonly uses: readonly Uses[];
  readonly also: T | undefined;
}

async function askAt<T>(workspace: Workspace, version: Snapshot, question: GraphQuestion<T>): Promise<GraphAnswer<T>> {
  const { sides, enoughTests, also } = question;
  const places = sides.map((side) => side && unitNameAt(side));
  if (!also && !places.some(Boolean)) return { uses: [], also };
  return askGraph(workspace, version, { places, enoughTests, also: also && [also.key] }, async (graph) => ({
    uses: listUses(graph, sides, enoughTests),
    also: await also?.ask(graph),
  }));
}

function listUses(graph: Graph, sides: readonly (UnitSide | undefined)[], enoughTests: number): Uses[] {
  const usesOf = memoize((file: string) => memoize((index: number) => certainUses(graph, graph.nodeAt(file, index))));
  return sides.map((side): Uses => {
    const unit = side && graph.unit(side.file.path, side.unit);
    if (!unit) return { callers: [], possible: [], tests: [] };
    const starts = isTest(unit) ? [] : withEnclosingFunctions(graph, unit);
    const tests = findTests(starts, ({ file, index }) => usesOf(file)(index), enoughTests);
    return { ...findCallers(graph, [unit]), tests };
  });
}

/** Searches breadth first, and stops once it has more than `enough`, unless that is 0. */
function findTests(units: readonly GraphNode[], usesOf: (place: GraphNode) => Use[], enough: number): Caller[] {
  const tests: Caller[] = [];
  const seen = new Set(units.map(({ id }) => id));
  let frontier = units;
  for (let depth = 1; depth <= TEST_DEPTH; depth++) {
    const next: GraphNode[] = [];
    for (const target of frontier) {
      for (const { from, line, kind } of usesOf(target)) {
        if (seen.has(from.id)) continue;
        seen.add(from.id);
        next.push(from);
        const { index: _, ...place } = from;
        if (isTest(place)) tests.push({ ...place, line, depth, kind: kind === "reference" ? kind : "call" });
        if (enough > 0 && tests.length > enough) return tests;
      }
    }
    frontier = next;
  }
  return tests;
}

/** A closure has no callers of its own, and runs for whoever called the function that made it. */
function withEnclosingFunctions(graph: Graph, unit: GraphUnit): GraphUnit[] {
  const parent = unit.parent === null ? undefined : graph.unitAt(unit.file, unit.parent);
  const isCode = parent?.type === "function" || parent?.type === "method" || parent?.type === "constant";
  return isCode ? [unit, ...withEnclosingFunctions(graph, parent)] : [unit];
}
