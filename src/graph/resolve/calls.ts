import { itemsOf, keysOf, type Recipe } from "../../syntax/facts/library.ts";
import { CONSTRUCTOR, INDEX, INVOKE, ITERATE, type Term } from "../../syntax/facts/terms.ts";
import {
  ANYTHING,
  across,
  type Closure,
  containerOf,
  isOwner,
  type Lazy,
  later,
  type Owner,
  unmarked,
  type Value,
  type Values,
  within,
} from "../../syntax/facts/values.ts";
import type { Evaluator } from "./evaluator.ts";
import { bindTypes, inferTypes } from "./generics.ts";

/** Further overloads seldom differ in their types. */
const MAX_OVERLOADS = 4;
const UNSET: Lazy = () => ANYTHING;

export function accepts({ term: { arity } }: Closure, count: number | undefined): boolean {
  return count === undefined || (arity[0] <= count && count <= arity[1]);
}

/** Evaluates calls, instantiation, indexing and iteration. */
export class CallEvaluator {
  /** The functions being evaluated, to stop recursion. */
  readonly #running = new Set<Term>();

  constructor(private readonly evaluator: Evaluator) {}

  invoke(callees: Values, values: readonly Lazy[] = [], types: readonly Lazy[] = []): Values {
    return across(this.#signatures(callees, values.length), (callee) => {
      switch (callee.kind) {
        case "function":
          return this.#evaluateResult(callee, values, types);
        case "class":
          return [{ ...callee, kind: "instance", types }];
        case "primitive":
          return [callee];
        case "alias":
          return this.instantiate([callee], types);
        case "method": {
          const { methods, identities } = this.evaluator.dialect.library;
          const isOwn = callee.receiver.kind === "container" && methods.has(callee.name);
          if (!isOwn && identities?.includes(callee.name)) return [callee.receiver];
          return this.#follow(methods.get(callee.name), [() => [callee.receiver], ...values]) ?? ANYTHING;
        }
        case "external":
          return this.#callExternal(callee.name, values, types);
        default:
          return ANYTHING;
      }
    });
  }

  /** The values of a type. */
  instantiate(named: Values, types: readonly Lazy[] = []): Values {
    return across(named, (type) => {
      if (type.kind === "class") return [{ ...type, kind: "instance", types: types.length > 0 ? types : type.types }];
      if (type.kind === "alias") {
        const frame = within(type.frame, bindTypes(type.term.variables, types));
        return unmarked(this.evaluator.evaluate(type.term.type, frame));
      }
      if (type.kind === "instance" && type.shape.kind === "object") return [];
      if (type.kind !== "external") return ANYTHING;
      const recipe = this.evaluator.dialect.library.types.get(lastNames(type.name, 1));
      return this.#follow(recipe, types) ?? [{ ...type, externalDepth: 1 }];
    });
  }

  /** The declared type of a parameter. */
  parameter(callees: Values, index: number, count: number | undefined): Values {
    return across(this.#signatures(callees, count), (callee) => {
      if (callee.kind === "class") return this.parameter(this.constructors(callee), index, count);
      // A container's method takes a callback, which in turn takes the items.
      if (callee.kind === "method" && callee.name === INVOKE) return itemsOf(callee.receiver);
      if (callee.kind === "method") return this.#callbackType(callee.receiver, callee.name);
      if (callee.kind !== "function") return ANYTHING;
      const { parameters, arity } = callee.term;
      const declared = parameters.at(index) ?? (arity[1] === Infinity ? parameters.at(-1) : undefined);
      return declared ? unmarked(this.evaluator.evaluate(declared, callee.frame)) : ANYTHING;
    });
  }

  constructors(type: Owner): Values {
    return this.evaluator.members.find({ ...type, kind: "instance" }, CONSTRUCTOR) ?? [];
  }

  element(values: Values, index: number | undefined): Values {
    return across(values, (value) => {
      if (isOwner(value))
        return this.#protocol(value, INDEX) ?? this.#inherited(value, (base) => this.element([base], index));
      const isPlace = value.kind === "container" && value.of === "tuple" && index !== undefined;
      return (isPlace && value.items[index]?.()) || itemsOf(value);
    });
  }

  iterate(values: Values): Values {
    return across(values, (value) => {
      if (isOwner(value)) {
        const iterators = this.#protocol(value, ITERATE)?.filter((each) => !isOwner(each));
        return iterators ? this.iterate(iterators) : this.#inherited(value, (base) => this.iterate([base]));
      }
      if (value.kind !== "container" || value.of !== "map") return itemsOf(value);
      if (this.evaluator.dialect.library.iteratesKeys) return keysOf(value);
      return containerOf("tuple", ...value.items);
    });
  }

  #protocol(owner: Owner, key: string): Values | undefined {
    const method = this.evaluator.members.find(owner, key);
    return method && this.invoke(method);
  }

  #inherited(owner: Owner, step: (base: Value) => Values): Values {
    const bases = this.evaluator.members.foreignBases(owner).filter((base) => base.kind === "container");
    return bases.length > 0 ? across(bases, step) : ANYTHING;
  }

  #callbackType(receiver: Value, method: string): Values {
    const isFold = this.evaluator.dialect.library.folds?.test(method);
    return isFold ? ANYTHING : [{ kind: "method", receiver, name: INVOKE }];
  }

  /** Replaces callable objects with their call signatures, and keeps the overloads that fit. */
  #signatures(callees: Values, count: number | undefined): Values {
    const values = unmarked(callees);
    if (values.length === 1 && values[0]?.kind !== "instance") return values;
    const all = values.flatMap((callee) =>
      callee.kind === "instance" ? unmarked(this.evaluator.members.find(callee, INVOKE) ?? ANYTHING) : callee,
    );
    const functions = all.filter((callee) => callee.kind === "function");
    if (functions.length < 2) return all;
    const fitting = functions.filter((callee) => accepts(callee, count));
    const chosen = (fitting.length > 0 ? fitting : functions).slice(0, MAX_OVERLOADS);
    return [...chosen, ...all.filter((callee) => callee.kind !== "function")];
  }

  #evaluateResult({ term, frame }: Closure, values: readonly Lazy[], types: readonly Lazy[]): Values {
    if (this.#running.has(term)) return [];
    const bound = bindTypes(term.variables, types);
    for (const [index, declared] of term.parameters.entries()) {
      const actual = values[index];
      if (actual) inferTypes(declared, actual, bound, (callees) => this.invoke(callees));
    }
    // The type parameters of the enclosing class are already bound.
    for (const variable of bound.keys()) if (this.evaluator.boundType(variable, frame)) bound.delete(variable);
    this.#running.add(term);
    const returned = unmarked(this.evaluator.evaluate(term.returns, within(frame, bound)));
    this.#running.delete(term);
    return returned;
  }

  #callExternal(name: string, values: readonly Lazy[], types: readonly Lazy[]): Values {
    const { functions, factories, types: generics } = this.evaluator.dialect.library;
    const last = lastNames(name, 1);
    if (types.length > 0 && generics.has(last)) return this.#follow(generics.get(last), types) ?? ANYTHING;
    const followed = this.#follow(functions.get(lastNames(name, 2)) ?? functions.get(last), values);
    if (followed) return followed;
    // An external constructor returns an external object. Any other function may return one of ours.
    const made = /^[A-Z]\w*$/.exec(name.split(".").at(factories?.includes(last) ? -2 : -1) ?? "")?.[0];
    return made ? this.instantiate([{ kind: "external", name: made, externalDepth: 1 }]) : ANYTHING;
  }

  #follow(recipe: Recipe | undefined, [subject = UNSET, ...rest]: readonly Lazy[]): Values | undefined {
    return recipe?.({
      subject: later(subject),
      rest,
      iterate: (values) => this.iterate(values),
      invoke: (values) => this.invoke(values),
    });
  }
}

function lastNames(name: string, count: number): string {
  return name.split(".").slice(-count).join(".");
}
