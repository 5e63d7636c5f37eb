import type { Place } from "../../lineage/place.ts";
import { relationTo } from "../../pipeline/filter/relation.ts";
import type { Ports } from "../../pipeline/index.ts";
import { requireOneUnit } from "../../pipeline/scope/resolve.ts";
import type { TargetInput } from "../../pipeline/scope/target.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { groupByPlace } from "../../pipeline/score/rank.ts";
import type { Scope, Target } from "../../source/scope.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { inputError, type UltragitError } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ask } from "../query.ts";
import { findDeleted, findScope } from "../target.ts";

export const KINDS = ["note", "constraint", "dependency"] as const;

/** A note, constraint or dependency that can be corrected, and the region that states it. */
export interface Statement {
  readonly id: string;
  readonly kind: (typeof KINDS)[number];
  readonly text: string;
  readonly scored: ScoredNote;
}

/** The notes that apply to a target, newest first. `own` excludes those on code inside or around it. */
interface Found {
  readonly own: readonly ScoredNote[];
  readonly all: readonly ScoredNote[];
  readonly scope?: Scope;
}

const IDS_SHOWN = 8;
const SHORTEST_ID = 4;

/** The statements with this id or id prefix, newest first. With no id, the newest note on the target. */
export async function findStatements(
  workspace: Workspace,
  ports: Ports,
  target: TargetInput,
  id: string | undefined,
): Promise<Statement[]> {
  const { own, all, scope } = await findNotes(workspace, ports, target);
  if (id === undefined) {
    const [group] = groupByPlace(own);
    if (group) return listStatements(group.notes[0] ?? group.leading).slice(0, 1);
    const hint =
      all.length > 0
        ? "Name the unit that has the note; `ultragit summary` lists them."
        : "`ultragit annotate` writes one.";
    const name = [target.path, target.anchor].filter(Boolean).join(" ");
    throw inputError("no_note", `${name} has no note of its own`, hint);
  }
  const named = (regions: readonly ScoredNote[]): Statement[] =>
    regions
      .flatMap(listStatements)
      .filter((each) => each.id === id || (id.length >= SHORTEST_ID && each.id.startsWith(id)));
  // `deps` shows a dependency under the code that is depended on, so it can be corrected from there too.
  const dependents = async (): Promise<ScoredNote[]> =>
    scope ? (await ask(workspace, scope, { roles: ["depends"] }, ports)).assumptions.map(({ by }) => by) : [];
  const nearest = [own, all].map(named).find((statements) => statements.length > 0);
  const statements = nearest ?? named(uniqueBy(await dependents(), ({ region }) => region.id));
  const ids = unique(statements.map((statement) => statement.id));
  if (ids.length === 1) return statements;
  if (ids.length > 1) throw inputError("ambiguous_id", `"${id}" starts ${ids.join(" and ")}`, "Give the whole id.");
  throw unknownId(id, all.flatMap(listStatements));
}

function listStatements(scored: ScoredNote): Statement[] {
  const { intent, constraints, dependencies } = scored.reading;
  return [
    { id: scored.region.id, kind: "note", text: intent, scored },
    ...constraints.map(({ id, text }): Statement => ({ id, kind: "constraint", text, scored })),
    ...dependencies.map(({ id, text }): Statement => ({ id, kind: "dependency", text, scored })),
  ];
}

/** Also looks for a deleted target, whose notes most need retiring. */
async function findNotes(workspace: Workspace, ports: Ports, input: TargetInput): Promise<Found> {
  const notesOn = async (target: Target): Promise<readonly ScoredNote[]> =>
    (await ask(workspace, target, { roles: ["describes"] }, ports)).notes;
  let scope: Scope;
  try {
    scope = await findScope(workspace, input, ports.code.snapshot);
  } catch (error) {
    const deleted = await findDeleted(workspace, input, ports.code.snapshot, error);
    const gone = (await Promise.all(deleted.map(notesOn))).flat();
    if (gone.length === 0) throw error;
    return { own: gone, all: gone };
  }
  requireOneUnit(scope);
  const all = await notesOn(scope);
  return { own: all.filter(({ place }) => isExactly(place, scope)), all, scope };
}

function isExactly(place: Place, scope: Scope): boolean {
  if (scope.kind === "lines") return relationTo(scope, place) === "direct";
  if (place.file !== scope.path) return false;
  if (scope.kind !== "units") return place.level === scope.kind;
  const [{ name, lines }] = scope.units;
  return place.unit?.name === name && place.unit.lines.start === lines.start;
}

function unknownId(id: string, known: readonly Statement[]): UltragitError {
  const offered = uniqueBy(known, (statement) => statement.id)
    .slice(0, IDS_SHOWN)
    .map((statement) => `${statement.id} (${statement.kind}: ${statement.text.slice(0, 40)})`);
  const hint = offered.length > 0 ? `In force here: ${offered.join(", ")}.` : "No note is in force here.";
  return inputError("unknown_id", `nothing in force has the id "${id}"`, hint);
}
