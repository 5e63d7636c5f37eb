import type { Place } from "../../lineage/locate.ts";
import { dependentsOn } from "../../pipeline/dependents.ts";
import { bearingOf, isGoneTarget } from "../../pipeline/filter/relation.ts";
import { knowledgeOf, standingsOf } from "../../pipeline/knowledge.ts";
import type { Query } from "../../pipeline/query.ts";
import { requireOneUnit, resolveScope, type Scope } from "../../pipeline/scope/resolve.ts";
import { readingsOf, type TargetInput } from "../../pipeline/scope/target.ts";
import type { Scored } from "../../pipeline/score/index.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { inputError, UltragitError } from "../../support/errors.ts";

export const KINDS = ["note", "constraint", "dependency"] as const;

/** Something in force that can be corrected, and the region that states it. */
export interface Subject {
  readonly id: string;
  readonly kind: (typeof KINDS)[number];
  readonly text: string;
  readonly scored: Scored;
}

/** The regions that bear on a target, newest first. Its `own` are about it, and not about what is in or around it. */
interface Found {
  readonly own: readonly Scored[];
  readonly all: readonly Scored[];
  readonly scope?: Scope;
}

const IDS_OFFERED = 8;
const SHORTEST_ID = 4;

/** What an id, or the start of one, means at a target; newest first. With no id, the target's newest note. */
export async function subjectsOf(query: Query, target: TargetInput, id: string | undefined): Promise<Subject[]> {
  const { own, all, scope } = await regionsAt(query, target);
  if (id === undefined) {
    const [standing] = standingsOf(own);
    if (standing) return subjectsIn(standing.leading).slice(0, 1);
    const hint =
      all.length > 0
        ? "Name the unit that has the note; `ultragit summary` lists them."
        : "`ultragit annotate` writes one.";
    throw inputError(
      "no_note",
      `${[target.path, target.anchor].filter(Boolean).join(" ")} has no note of its own`,
      hint,
    );
  }
  const named = (regions: readonly Scored[]): Subject[] =>
    regions
      .flatMap(subjectsIn)
      .filter((each) => each.id === id || (id.length >= SHORTEST_ID && each.id.startsWith(id)));
  // `deps` shows a dependency under the code that is depended on, so it can be corrected from there too.
  const dependents = async (): Promise<Scored[]> =>
    (scope ? await dependentsOn(query, scope) : []).flatMap(({ newest, earlier }) =>
      [newest, ...earlier].map(({ by }) => by),
    );
  const nearest = [own, all].map(named).find((subjects) => subjects.length > 0);
  const subjects = nearest ?? named(uniqueBy(await dependents(), ({ region }) => region.id));
  const ids = unique(subjects.map((subject) => subject.id));
  if (ids.length === 1) return subjects;
  if (ids.length > 1) throw inputError("ambiguous_id", `"${id}" starts ${ids.join(" and ")}`, "Give the whole id.");
  throw unknownId(id, all.flatMap(subjectsIn));
}

function subjectsIn(scored: Scored): Subject[] {
  const { retired, intent, constraints, dependencies } = scored.reading;
  if (retired) return [];
  return [
    { id: scored.region.id, kind: "note", text: intent, scored },
    ...constraints.map(({ id, text }): Subject => ({ id, kind: "constraint", text, scored })),
    ...dependencies.map(({ id, text }): Subject => ({ id, kind: "dependency", text, scored })),
  ];
}

/** The notes of deleted code are the ones most in need of retiring, so a target that is gone is looked for too. */
async function regionsAt(query: Query, target: TargetInput): Promise<Found> {
  let scope: Scope;
  try {
    scope = await resolveScope(query.workspace, query.snapshot, target);
  } catch (error) {
    if (!(error instanceof UltragitError && error.code.endsWith("_not_found"))) throw error;
    const readings = readingsOf(query.workspace.repo, target).filter(({ line }) => line === undefined);
    const { regions } = await knowledgeOf(query, { kind: "directory", path: "." });
    const gone = regions.filter(({ place }) => readings.some((reading) => isGoneTarget(place, reading)));
    if (gone.length === 0) throw error;
    return { own: gone, all: gone };
  }
  requireOneUnit(scope);
  const { regions } = await knowledgeOf(query, scope);
  return { own: regions.filter(({ place }) => isExactly(place, scope)), all: regions, scope };
}

function isExactly(place: Place, scope: Scope): boolean {
  if (scope.kind === "lines") return bearingOf(place, scope) === "direct";
  if (place.file !== scope.path) return false;
  if (scope.kind !== "units") return place.level === scope.kind;
  const [{ name, lines }] = scope.units;
  return place.unit?.name === name && place.unit.lines.start === lines.start;
}

function unknownId(id: string, known: readonly Subject[]): UltragitError {
  const offered = uniqueBy(known, (subject) => subject.id)
    .slice(0, IDS_OFFERED)
    .map((subject) => `${subject.id} (${subject.kind}: ${subject.text.slice(0, 40)})`);
  const hint = offered.length > 0 ? `In force here: ${offered.join(", ")}.` : "No note is in force here.";
  return inputError("unknown_id", `nothing in force has the id "${id}"`, hint);
}
