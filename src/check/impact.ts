import { isPartialClone } from "../git/config.ts";
import { type Caller, certainUses, findCallers } from "../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "../graph/graph.ts";
import { withGraph } from "../graph/open.ts";
import { TEST_FILE, TEST_MODULE } from "../languages/patterns.ts";
import { isDisplaced, type UnitDiff, type UnitSide, unitNameAt } from "../lineage/units/diff.ts";
import type { UnitName } from "../lineage/units/identity.ts";
import { unique } from "../support/collections.ts";
import { contentId } from "../support/json.ts";
import { memoize } from "../support/lazy.ts";
import { Warnings } from "../support/reporter.ts";
import { bareName } from "../syntax/anchors.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Diff } from "./diff.ts";

/** A use of a changed unit, with its position on the new side. */
interface DiffCaller extends Caller {
  readonly touched: boolean;
}

export interface Impact {
  readonly callers: readonly DiffCaller[];
  readonly stranded: readonly DiffCaller[];
  /** By name alone, and only where the change would strand them. */
  readonly possible: readonly DiffCaller[];
  /** Nearest first. */
  readonly tests: readonly DiffCaller[];
}

type Uses = Readonly<Record<"callers" | "possible" | "tests", readonly Caller[]>>;

const NO_USES: Uses = { callers: [], possible: [], tests: [] };
/** Further away, a test runs through the unit without being about it. */
const TEST_DEPTH = 4;

export function isTest({ file, anchor }: UnitName): boolean {
  return TEST_FILE.test(file) || TEST_MODULE.test(anchor);
}

/** One impact for each unit. Only the graph of the old side knows who called a removed or renamed one. */
export async function findImpacts(
  workspace: Workspace,
  diff: Diff,
  units: readonly UnitDiff[],
  enoughTests: number,
): Promise<Impact[]> {
  const { before: old, after: end } = diff.range;
  const displaced = units.map((unit) => (isDisplaced(unit) || unit.unexported ? unit.before : undefined));
  const former = old.commit
    ? await findUsesAt(workspace, old, { sides: displaced, enoughTests, lostNames: [], reimporting: [] })
    : undefined;
  const orphaned = displaced.flatMap((side, index) =>
    (former?.uses[index]?.callers ?? []).map(({ file }) => ({ name: bareName(side?.unit.name ?? ""), file })),
  );
  const importers = unique(orphaned.map(({ file }) => file)).map((file) => diff.successorOf({ file, anchor: "" }));
  const present = await findUsesAt(workspace, end, {
    sides: units.map(({ after }) => after),
    enoughTests,
    lostNames: unique(orphaned.map(({ name }) => name)),
    reimporting: importers.flatMap((place) => (place && diff.touches("after", place) ? place.file : [])),
  });
  const resolved = new Set(present.resolved);

  const onNewSide = (caller: Caller): DiffCaller => ({ ...caller, touched: diff.touches("after", caller) });
  return units.map((unit, index): Impact => {
    const [was, is] = [former?.uses[index] ?? NO_USES, present.uses[index] ?? NO_USES];
    const merged = (list: keyof Uses): { kept: DiffCaller[]; lost: DiffCaller[] } => {
      const ids = new Set(is[list].map(({ id }) => id));
      const lost = was[list].map((caller) => fromOldSide(diff, caller)).filter(({ id }) => !ids.has(id));
      return { kept: is[list].map(onNewSide), lost };
    };
    const all = (list: keyof Uses): DiffCaller[] => Object.values(merged(list)).flat();
    const { kept, lost } = merged("callers");
    // A caller is not stranded if the name now resolves elsewhere, through a new import or a base class.
    const oldName = bareName(unit.before?.unit.name ?? "");
    const unresolved = lost.filter(({ id }) => !resolved.has(`${oldName} ${id}`));
    const incompatible = kept.filter(
      ({ file }) => unit.signatureChanged || (unit.unexported && file !== unit.latest.file.path),
    );
    return {
      callers: [...lost, ...kept],
      stranded: [...unresolved, ...incompatible].filter(({ touched }) => !touched),
      possible: unit.change === "modified" || unit.change === "added" ? [] : all("possible"),
      tests: all("tests"),
    };
  });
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

interface GraphQuestion {
  readonly sides: readonly (UnitSide | undefined)[];
  readonly enoughTests: number;
  /** The names of displaced units that had callers. */
  readonly lostNames: readonly string[];
  /** Those files of these callers whose imports may have changed. */
  readonly reimporting: readonly string[];
}

interface GraphAnswer {
  readonly uses: readonly Uses[];
  /** `NAME ID` for each place in which the name of a displaced unit leads to a unit, or to a library. */
  readonly resolved: readonly string[];
  readonly warnings: readonly string[];
}

const USES = defineFact<[commit: string | undefined, question: string], GraphAnswer>("uses");

/** A commit's graph has to be derived from the working tree's, so what it answers is cached. */
async function findUsesAt(workspace: Workspace, version: Snapshot, question: GraphQuestion): Promise<GraphAnswer> {
  const places = question.sides.map((side) => side && unitNameAt(side));
  if (question.lostNames.length === 0 && !places.some(Boolean)) return { uses: [], resolved: [], warnings: [] };
  const ask = async (): Promise<GraphAnswer> => {
    const report = new Warnings((label, total) => workspace.report.progress(label, total));
    const found = await withGraph({ ...workspace, report }, (graph) => askGraph(graph, question), version);
    return { ...found, warnings: report.messages };
  };
  const key = USES(version.commit, contentId({ ...question, sides: places }, 16));
  // A partial clone may lack files that it has later.
  const isFinal = version.kind === "commit" && !isPartialClone(workspace.config);
  const answer = await (isFinal ? workspace.cache.remember(key, ask) : ask());
  for (const warning of answer.warnings) workspace.report.warn(warning);
  return answer;
}

async function askGraph(graph: Graph, question: GraphQuestion): Promise<Omit<GraphAnswer, "warnings">> {
  const { sides, enoughTests } = question;
  const usesOf = memoize((file: string) => memoize((index: number) => certainUses(graph, graph.nodeAt(file, index))));
  const uses = sides.map((side): Uses => {
    const unit = side && graph.unit(side.file.path, side.unit);
    if (!unit) return NO_USES;
    const starts = isTest(unit) ? [] : withEnclosingFunctions(graph, unit);
    const tests = findTests(starts, ({ file, index }) => usesOf(file)(index), enoughTests);
    return { ...findCallers(graph, [unit]), tests };
  });
  return { uses, resolved: await findResolvedNames(graph, question) };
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

async function findResolvedNames(graph: Graph, { lostNames, reimporting }: GraphQuestion): Promise<string[]> {
  const wanted = new Set(lostNames);
  const sameNamed = wanted.size > 0 ? graph.unitsNamed((name) => wanted.has(bareName(name))) : [];
  const byUnit = sameNamed.flatMap((unit) =>
    certainUses(graph, unit).map(({ from }) => `${bareName(unit.name)} ${from.id}`),
  );
  const byLibrary = reimporting.map(async (file) =>
    (await graph.resolveSites(file)).flatMap(({ site, foreign }) =>
      foreign && wanted.has(site.text) ? `${site.text} ${graph.nodeAt(file, site.unit).id}` : [],
    ),
  );
  return [...byUnit, ...(await Promise.all(byLibrary)).flat()];
}

/** A closure has no callers of its own, and runs for whoever called the function that made it. */
function withEnclosingFunctions(graph: Graph, unit: GraphUnit): GraphUnit[] {
  const parent = unit.parent === null ? undefined : graph.unitAt(unit.file, unit.parent);
  const isCode = parent?.type === "function" || parent?.type === "method" || parent?.type === "constant";
  return isCode ? [unit, ...withEnclosingFunctions(graph, parent)] : [unit];
}
