import { type Caller, type Callers, findCallers } from "../graph/callers.ts";
import type { Graph } from "../graph/graph.ts";
import type { FileDiff } from "../lineage/files/diff.ts";
import { isDisplaced, type UnitDiff, type UnitSide, unitNameAt } from "../lineage/units/diff.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { askGraph } from "./ask-graph.ts";
import type { Diff, Side } from "./diff.ts";
import { findNearTests, type NearTests } from "./near-tests.ts";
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
  /** Whether the search for tests left out some callers. */
  readonly isCut: boolean;
}

type Uses = Callers & NearTests;

export const NO_IMPACT: Impact = { callers: [], stranded: [], possible: [], tests: [], isCut: false };

/** The impact of each of the units, and of each file that breaks a use by a change outside them. */
export async function findImpacts(
  workspace: Workspace,
  diff: Diff,
  units: readonly UnitDiff[],
  enoughTests: number,
  listsUses: boolean,
): Promise<Map<UnitDiff | FileDiff, Impact>> {
  const { before: old, after: end } = diff.range;
  const judge = await UseJudge.open(workspace, diff);
  const wantsPossible = units.map(({ change }) => change !== "modified" && change !== "added");
  // Only the graph of the old side knows who used what is removed, renamed or hidden.
  const former = await askAt(workspace, old, {
    side: "before",
    sides: units.map((unit) => (listsUses && (isDisplaced(unit) || unit.unexported) ? unit.before : undefined)),
    wantsPossible,
    enoughTests,
    also:
      judge.lostNames.length > 0 ? { key: judge.lostNames, ask: (graph) => judge.findFormerUses(graph) } : undefined,
  });
  const present = await askAt(workspace, end, {
    side: "after",
    sides: units.map(({ after }) => (listsUses ? after : undefined)),
    wantsPossible,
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
    const merge = (list: "callers" | "possible" | "tests"): [kept: DiffCaller[], lost: DiffCaller[]] => {
      const ids = new Set(is[list].map(({ id }) => id));
      const lost = was[list].map((caller) => fromOldSide(diff, caller)).filter(({ id }) => !ids.has(id));
      return [is[list].map((caller) => ({ ...caller, touched: diff.touches("after", caller) })), lost];
    };
    impacts.set(unit, {
      callers: merge("callers").reverse().flat(),
      stranded: stranded.get(unit) ?? [],
      possible: merge("possible").flat(),
      tests: merge("tests").flat(),
      isCut: was.isCut || is.isCut,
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
  readonly side: Side;
  readonly sides: readonly (UnitSide | undefined)[];
  /** For each side. */
  readonly wantsPossible: readonly boolean[];
  readonly enoughTests: number;
  /** A further question for the same graph. `key` names all else that its answer depends on. */
  readonly also: { readonly key: unknown; ask(graph: Graph): Promise<T> } | undefined;
}

interface GraphAnswer<T> {
  readonly uses: readonly Uses[];
  readonly also: T | undefined;
}

async function askAt<T>(workspace: Workspace, version: Snapshot, question: GraphQuestion<T>): Promise<GraphAnswer<T>> {
  const { side, sides, wantsPossible, enoughTests, also } = question;
  const places = sides.map((each) => each && unitNameAt(each));
  if (!also && !places.some(Boolean)) return { uses: [], also };
  return askGraph(
    workspace,
    version,
    { side, places, wantsPossible, enoughTests, also: also && [also.key] },
    async (graph) => ({
      uses: await listUses(graph, question),
      also: await also?.ask(graph),
    }),
  );
}

async function listUses(graph: Graph, question: GraphQuestion<unknown>): Promise<Uses[]> {
  const { sides, wantsPossible, enoughTests } = question;
  const units = sides.map((side) => side && graph.unit(side.file.path, side.unit));
  const near = await findNearTests(graph, units, enoughTests, question.side);
  return units.map((unit, index) => ({
    ...findCallers(graph, unit ? [unit] : [], { isCertainOnly: !wantsPossible[index] }),
    ...(near[index] as NearTests),
  }));
}
