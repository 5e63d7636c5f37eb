/** Tells how an evaluated value carries what is sought. Without this check, one common name would lead to the next. */

import { classOf } from "../../../syntax/facts/library.ts";
import { CONSTRUCTOR } from "../../../syntax/facts/terms.ts";
import type { Frame, Lazy, Owner, Value, Values } from "../../../syntax/facts/values.ts";
import type { Evaluator } from "../../resolve/evaluator.ts";
import { type Carries, enclose, FUNCTION, INSIDE, isUnnamed, MARK, OWNER, type Sought } from "./sought.ts";

/** Types may nest without end. */
const MAX_DEPTH = 5;

/** Only the ways in `suspected` are looked for. */
export function confirm(evaluator: Evaluator, sought: Sought, values: Values, suspected: Carries): Carries {
  const { dialect, members, calls } = evaluator;
  const hasClassOf = dialect.library.functions.values().some((recipe) => recipe === classOf);
  const seen = new Map<Value, Carries>();

  const ofAll = (all: Values, depth: number): Carries =>
    all.reduce((carries, value) => carries | (seen.get(value) ?? ofOne(value, depth)), 0);
  const ofOne = (value: Value, depth: number): Carries => {
    const direct = carriedDirectly(sought, value);
    if (depth === MAX_DEPTH || !(suspected & (INSIDE | OWNER))) return direct;
    seen.set(value, direct);
    const carries = direct | ofParts(value, (parts) => ofAll(parts, depth + 1));
    seen.set(value, carries);
    return carries;
  };

  const ofParts = (value: Value, look: (parts: Values) => Carries): Carries => {
    const inside = (parts: readonly Lazy[]): Carries => enclose(look(parts.flatMap((part) => part())));
    switch (value.kind) {
      case "function": {
        const terms = [value.term.returns, ...value.term.parameters];
        return inside([...listBound(value.frame), ...terms.map((term) => () => evaluator.evaluate(term, value.frame))]);
      }
      case "container":
        return inside(value.items);
      case "method":
        return enclose(look([value.receiver]));
      case "alias": {
        // A class may be derived from the alias.
        const meant = calls.instantiate([value]);
        return enclose(look(meant.flatMap((each) => (each.kind === "instance" ? [each, asClass(each)] : each))));
      }
      case "class":
      case "instance":
        return (
          ofOwner(value, look) | inside([...value.types, ...listBound(value.frame), () => members.foreignBases(value)])
        );
      default:
        return 0;
    }
  };

  const ofOwner = (owner: Owner, look: (parts: Values) => Carries): Carries => {
    const holders = members.ancestors(owner);
    const keys = new Set(holders.flatMap(({ shape }) => [...shape.members.keys(), ...(shape.statics?.keys() ?? [])]));
    let carries = enclose(look(holders.flatMap(({ types }) => types.flatMap((type) => type()))));
    for (const key of keys) {
      const find = (): Values =>
        [owner, { ...owner, kind: "instance" as const }].flatMap((each) => members.find(each, key) ?? []);
      if (key === CONSTRUCTOR) {
        if (owner.kind === "instance" && !hasClassOf) continue;
        const member = look(calls.constructors(owner));
        carries |= (member & (MARK | FUNCTION) ? OWNER : 0) | (member & (INSIDE | OWNER));
      } else if (isUnnamed(dialect, key)) {
        const member = look(find());
        carries |= enclose(member) | (member & MARK ? INSIDE : 0);
      } else if (sought.picksMembers && sought.carriedByKey(key) & MARK) {
        if (find().some((each) => each.kind === "named" && carriedDirectly(sought, each))) carries |= OWNER;
      }
    }
    return carries;
  };

  return ofAll(values, 0) & suspected;
}

function carriedDirectly(sought: Sought, value: Value): Carries {
  if (value.kind === "named") return sought.hasUnit(value.path, value.unit) ? MARK : 0;
  if (value.kind === "open") return sought.names.has(value.name) ? MARK : 0;
  return value.kind === "function" && sought.hasUnit(value.frame.path, value.term.unit) ? FUNCTION : 0;
}

function asClass(owner: Owner): Owner {
  return { ...owner, kind: "class" };
}

/** What the type parameters around a value stand for. */
function listBound(frame: Frame | undefined): Lazy[] {
  return frame ? [...(frame.types?.values() ?? []), ...listBound(frame.parent)] : [];
}
