import { itemsOf } from "../../syntax/facts/library.ts";
import { CONSTRUCTOR, type Either, nameOfKey, typeKey } from "../../syntax/facts/terms.ts";
import {
  ANYTHING,
  distinct,
  type Frame,
  isKnown,
  isMark,
  isOwner,
  MISSING_VALUE,
  type Owner,
  slotOf,
  UNKNOWN_VALUE,
  unmarked,
  type Value,
  type Values,
  within,
} from "../../syntax/facts/values.ts";
import type { Evaluator } from "./evaluator.ts";
import { bindTypes } from "./generics.ts";

/** Enough for an index file that re-exports a whole library. */
const MAX_ANCESTORS = 2000;

/** Where an owner's members come from, in the order in which they are looked for. */
interface Ancestry {
  /** Each is a type with the blocks that extend it. */
  readonly levels: readonly (readonly Owner[])[];
  /** Bases from outside the repository. */
  readonly foreign: Values;
}

/** Finds the members of values, through inheritance, re-exports and extension blocks. */
export class Members {
  readonly #found = new Map<Owner, Map<string, Values | undefined>>();
  readonly #ancestries = new Map<Owner, Ancestry>();

  constructor(private readonly evaluator: Evaluator) {}

  /** Alternatives of a union that lack the member are assumed to be ruled out. */
  of(receivers: Values, key: string): Values {
    const values = unmarked(receivers);
    let found: Values | undefined;
    for (const value of values) {
      const members = this.find(value, key);
      if (members) found = found ? distinct([...found, ...members]) : members;
    }
    if (found) return found;
    const heir = values.filter(isOwner).find((owner) => this.foreignBases(owner).length > 0);
    if (!heir) return [open(key), MISSING_VALUE];
    // The member is probably a dependency's, so of our units only one in a subclass may be meant.
    return [heir.inherited ? MISSING_VALUE : { kind: "missing", slot: slotOf(heir, nameOfKey(key)) }];
  }

  find(value: Value, key: string): Values | undefined {
    const { library } = this.evaluator.dialect;
    const builtIn: Values = [{ kind: "method", receiver: value, name: nameOfKey(key) }];
    switch (value.kind) {
      case "class":
      case "instance":
        return this.#ofOwner(value, key) ?? (library.identities?.includes(key) ? builtIn : undefined);
      case "package": {
        const found = this.evaluator.published(value.prefix + key);
        return found.some(isKnown) ? found : undefined;
      }
      case "primitive":
        return [value];
      case "external":
        if (key === typeKey(nameOfKey(key))) return [{ ...value, name: `${value.name}.${nameOfKey(key)}` }];
        if (value.externalDepth === 0) return [open(key), UNKNOWN_VALUE];
        return [{ kind: "external", name: `${value.name}.${nameOfKey(key)}`, externalDepth: value.externalDepth - 1 }];
      case "container":
        return value.of === "record" ? [open(key), ...itemsOf(value)] : builtIn;
      case "function":
        if (library.forwarders?.includes(key)) return [value];
        return library.methods.has(key) ? builtIn : undefined;
      case "method":
        return undefined;
      case "alias":
        return this.of(this.evaluator.calls.instantiate([value]), key);
      default:
        return [open(key), value.kind === "unknown" ? value : UNKNOWN_VALUE];
    }
  }

  /** The values of all members whose names have the prefix, apart from those that only an interface declares. */
  withPrefix(receivers: Values, prefix: string): Values {
    return receivers.filter(isOwner).flatMap((receiver) => {
      const holders = this.ancestors(receiver).filter(({ shape }) => !shape.abstract);
      const keys = new Set(holders.flatMap((holder) => [...memberTable(holder).keys()]));
      const wanted = [...keys].filter((key) => key !== CONSTRUCTOR && key.startsWith(prefix) && key === nameOfKey(key));
      return wanted.flatMap((key) => this.find(receiver, key) ?? []);
    });
  }

  foreignBases(owner: Owner): Values {
    return this.#ancestry(owner).foreign;
  }

  ancestors(owner: Owner): Owner[] {
    return this.#ancestry(owner).levels.flat();
  }

  #ofOwner(owner: Owner, key: string): Values | undefined {
    const found = this.#found.getOrInsertComputed(owner, () => new Map());
    if (!found.has(key)) {
      // A package may import its own submodule by the name that it then binds.
      const submodule = this.evaluator.submodule(owner, key);
      found.set(key, submodule);
      const values = this.#search(owner, key);
      found.set(key, values?.some(isKnown) ? values : (submodule ?? values));
    }
    return found.get(key);
  }

  #search(receiver: Owner, key: string): Values | undefined {
    const own = receiver.inherited ? undefined : memberTable(receiver).get(key);
    if (own) return this.#evaluate(own, receiver, receiver, key);
    const { levels, foreign } = this.#ancestry(receiver);
    for (const level of levels.slice(receiver.inherited ? 1 : 0)) {
      const holders = level.filter((holder) => memberTable(holder).has(key));
      if (holders.length === 0) continue;
      return distinct(
        holders.flatMap((holder) => this.#evaluate(memberTable(holder).get(key) as Either, holder, receiver, key)),
      );
    }
    if (foreign.some((base) => !isKnown(base))) return [open(key), ...ANYTHING];
    const held = foreign.find((base) => base.kind === "container");
    return held && this.evaluator.dialect.library.methods.has(key) ? this.find(held, key) : undefined;
  }

  #evaluate(term: Either, holder: Owner, receiver: Owner, key: string): Values {
    const values = this.evaluator.evaluate(term, frameFor(holder, receiver));
    return holder.shape.abstract ? [open(key, true), ...values] : values;
  }

  #ancestry(owner: Owner): Ancestry {
    let ancestry = this.#ancestries.get(owner);
    if (!ancestry) {
      // The name of a base may itself be looked for among the members.
      this.#ancestries.set(owner, { levels: [], foreign: [] });
      ancestry = this.#linearize(owner);
      this.#ancestries.set(owner, ancestry);
    }
    return ancestry;
  }

  /** Depth first, with a shared base after all that derive from it, as in Python's method resolution order. */
  #linearize(start: Owner): Ancestry {
    const levels: Owner[][] = [];
    const foreign: Value[] = [];
    const seen = new Set<unknown>();
    const visit = (owner: Owner): void => {
      if (seen.has(owner.shape) || seen.size > MAX_ANCESTORS) return;
      seen.add(owner.shape);
      const level = [owner, ...this.#findExtensions(owner)];
      const bases = level.flatMap((part) => {
        const frame = frameFor(part);
        return part.shape.bases.flatMap((base) => this.evaluator.evaluate(base, frame));
      });
      for (const base of bases.reverse()) {
        if (isOwner(base)) visit(owner.kind === "class" ? { ...base, kind: "class" } : base);
        else if (!isMark(base) && base.kind !== "function") foreign.push(base);
      }
      levels.push(level);
    };
    visit(start);
    return { levels: levels.reverse(), foreign };
  }

  #findExtensions(owner: Owner): Owner[] {
    if (owner.shape.extensions === undefined) return [];
    const extendsOwner = ({ shape, frame }: Owner): boolean =>
      !shape.extends ||
      this.evaluator.evaluate(shape.extends, frame).some((type) => isOwner(type) && type.shape === owner.shape);
    const blocks = this.evaluator.allPublished(owner.shape.extensions).filter(isOwner).filter(extendsOwner);
    return blocks.map(({ shape, frame }) => ({ kind: owner.kind, shape, frame, types: owner.types }));
  }
}

function open(key: string, dispatched = false): Value {
  return { kind: "open", name: nameOfKey(key), dispatched };
}

function memberTable({ kind, shape }: Owner): ReadonlyMap<string, Either> {
  return (kind === "class" && shape.statics) || shape.members;
}

function frameFor({ shape, frame, types }: Owner, receiver?: Owner): Frame {
  if (shape.kind === "object") return frame;
  const isPlain = !receiver || receiver.inherited || (receiver.shape === shape && types.length === 0);
  const self = isPlain ? undefined : { shape, value: { ...receiver, kind: "instance" as const } };
  return within(frame, bindTypes(shape.variables, types), self);
}
