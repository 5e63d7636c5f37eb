import type { Dialect, Site } from "../../syntax/facts/index.ts";
import {
  type Closure,
  isKnown,
  isMark,
  isOwner,
  slotOf,
  UNDECLARED_VALUE,
  unmarked,
  type Values,
} from "../../syntax/facts/values.ts";
import { accepts } from "./calls.ts";
import { Evaluator } from "./evaluator.ts";
import type { Project } from "./project.ts";

export interface Target {
  readonly path: string;
  readonly unit: number;
  readonly certain: boolean;
}

export interface Resolution {
  readonly site: Site;
  readonly targets: readonly Target[];
  /** Unresolved names. For an override, its own name if a supertype is external. */
  readonly open: readonly string[];
  /** For a call, the slots that a subclass may fill. For an override, those that it fills. */
  readonly slots: readonly string[];
  /** It leads into the language itself or a dependency, even an undeclared one. A name that nothing binds does not count. */
  readonly foreign: boolean;
}

type Outcome = Omit<Resolution, "site">;

export type SiteFilter = (site: Site) => boolean;

/**
 * Resolves the sites that pass the filter, in their order. The sites of each name get an evaluator of their own, so a
 * site's result is the same whichever others are resolved, and on-demand answers equal those of the whole graph.
 */
export function resolveFile(
  project: Project,
  dialect: Dialect,
  path: string,
  all: readonly Site[],
  isWanted: SiteFilter = () => true,
): Resolution[] {
  const resolutions = new Map<Site, Resolution>();
  for (const sites of Map.groupBy(all, nameOfSite).values()) {
    if (!sites.some(isWanted)) continue;
    for (const each of resolveSites(new Evaluator(project, dialect), path, sites)) resolutions.set(each.site, each);
  }
  return all.flatMap((site) => (isWanted(site) && resolutions.get(site)) || []);
}

function nameOfSite({ text }: Site): string {
  return text.slice(Math.max(text.lastIndexOf("."), text.lastIndexOf(":"), text.lastIndexOf(">")) + 1);
}

function resolveSites(evaluator: Evaluator, path: string, sites: readonly Site[]): Resolution[] {
  // Many sites of a file have the same values.
  const known = { call: new Map<Values, Outcome>(), reference: new Map<Values, Outcome>() };
  return sites.map((site): Resolution => {
    const values = evaluator.start(site.target, path);
    if (site.kind === "override") {
      const outcome = overridden(values, site.text);
      return { site, ...outcome, slots: outcome.open.length > 0 ? filledSlots(evaluator, site, path) : [] };
    }
    const given = site.values?.map((term) => unmarked(evaluator.start(term, path)));
    const outcome =
      (!given && known[site.kind].get(values)) || resolveValues(evaluator, values, site.kind === "call", given);
    if (!given) known[site.kind].set(values, outcome);
    return { site, ...outcome };
  });
}

function filledSlots(evaluator: Evaluator, { target, text }: Site, path: string): string[] {
  const owners = target.op === "member" ? evaluator.start(target.of, path).filter(isOwner) : [];
  return owners.flatMap((owner) => evaluator.members.ancestors(owner).slice(1)).map((base) => slotOf(base, text));
}

function overridden(values: Values, name: string): Omit<Outcome, "slots"> {
  const targets = values.filter((value) => value.kind === "named").map((mark) => ({ ...mark, certain: true }));
  const isOurs = targets.length > 0 || (values.some(isMark) && values.some((value) => value.kind === "missing"));
  return { targets, open: isOurs ? [] : [name], foreign: false };
}

function resolveValues(
  evaluator: Evaluator,
  values: Values,
  isCall: boolean,
  given: readonly Values[] | undefined,
): Outcome {
  const targets = isCall ? calledUnits(evaluator, values, given) : [];
  const open: string[] = [];
  const slots: string[] = [];
  let foreign = false;
  for (const value of values) {
    if (value.kind === "named" && !isCall)
      targets.push({ path: value.path, unit: value.unit, certain: !value.uncertain });
    if (value.kind === "class" && isCall)
      targets.push(...calledUnits(evaluator, evaluator.calls.constructors(value), given));
    if (value.kind === "open" && (isCall || !value.dispatched)) open.push(value.name);
    if (value.kind === "missing" && value.slot && isCall) slots.push(value.slot);
    foreign ||= value.kind === "method" || (value.kind === "external" && value.name.includes("."));
    foreign ||= value === UNDECLARED_VALUE;
  }
  return { targets, open, slots, foreign };
}

function calledUnits(evaluator: Evaluator, values: Values, given: readonly Values[] | undefined): Target[] {
  const marks = values.filter((value) => value.kind === "named");
  const functions = values.filter((value) => value.kind === "function");
  const isUnitOf = ({ term, frame }: Closure, mark: (typeof marks)[number]): boolean =>
    term.unit === mark.unit && frame.path === mark.path;
  const units = functions.filter(({ term }) => term.unit !== undefined);
  const chosen = given && units.length > 1 ? overloadsFor(evaluator, units, given) : units;
  const isNamed = (callee: Closure): boolean => marks.some((mark) => !mark.uncertain && isUnitOf(callee, mark));
  // A function that is not named directly is certain only if the value can be nothing else.
  const isOnly = (callee: Closure): boolean =>
    units.length === 1 &&
    (callee.pinned ?? values.every((value) => value === callee || isMark(value) || value.kind === "class"));
  const isAmbiguous = given !== undefined && chosen.length > 1;
  const called = chosen.map((callee) => ({
    path: callee.frame.path,
    unit: callee.term.unit as number,
    certain: !callee.uncertain && !isAmbiguous && (isNamed(callee) || isOnly(callee)),
  }));
  const others = marks.filter((mark) => !units.some((callee) => isUnitOf(callee, mark)));
  return [...called, ...others.map(({ path, unit, uncertain }) => ({ path, unit, certain: !uncertain }))];
}

/** The overloads that can take the arguments, and of those the ones that match the most types exactly. */
function overloadsFor(evaluator: Evaluator, overloads: readonly Closure[], given: readonly Values[]): Closure[] {
  const scored = overloads
    .filter((callee) => accepts(callee, given.length))
    .map((callee) => {
      const fits = given.map((actual, index) =>
        matchArgument(evaluator, actual, evaluator.calls.parameter([callee], index, undefined)),
      );
      return { callee, fits };
    })
    .filter(({ fits }) => !fits.includes("never"));
  const exact = scored.filter(({ fits }) => fits.every((fit) => fit === "exact"));
  const best = exact.length > 0 ? exact : scored;
  return best.length > 0 ? best.map(({ callee }) => callee) : [...overloads];
}

function matchArgument(evaluator: Evaluator, given: Values, declared: Values): "exact" | "maybe" | "never" {
  const [actual] = given;
  const [wanted] = declared;
  if (!actual || !wanted || given.length > 1 || !isKnown(actual) || !isKnown(wanted)) return "maybe";
  if (isOwner(wanted)) {
    if (!isOwner(actual)) return actual.kind === "function" ? "maybe" : "never";
    if (actual.shape === wanted.shape) return "exact";
    return evaluator.members.ancestors(actual).some(({ shape }) => shape === wanted.shape) ? "maybe" : "never";
  }
  if (isOwner(actual)) return evaluator.members.foreignBases(actual).length > 0 ? "maybe" : "never";
  const lastName = (name: string): string | undefined => name.split(".").at(-1);
  const isSame =
    actual.kind === "external" && wanted.kind === "external" && lastName(actual.name) === lastName(wanted.name);
  return isSame ? "exact" : "maybe";
}
