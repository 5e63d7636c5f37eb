import { either, first, put, type Shape, type Term } from "./terms.ts";

interface Write {
  readonly value: Term;
  /** The offsets between which this write is sure to have happened. */
  readonly from: number;
  readonly until: number;
  /** A type test, which applies only between those offsets. */
  readonly narrows?: true;
}

interface Binding {
  readonly writes: Write[];
  /** Values that it has whatever is written to it. */
  readonly extras: Term[];
  /** The declared type. */
  type: Term | undefined;
  /** A definition or an import, not a local variable. */
  defined: boolean;
}

/** Code in a `class` scope sees its names, but code in the functions within does not. */
export type ScopeKind = "block" | "function" | "class";

export class Scope {
  readonly bindings = new Map<string, Binding>();
  /** Where else a name may be found before the outer scopes are tried: inherited members, wildcard imports. */
  fallback: ((key: string) => Term | undefined) | undefined;
  /** The scope of the enclosing function, or of the file. */
  readonly body: Scope;

  constructor(
    readonly kind: ScopeKind,
    readonly parent?: Scope,
  ) {
    this.body = kind === "function" || !parent ? this : parent.body;
  }

  bind(key: string): Binding {
    const binding = this.bindings.get(key) ?? { writes: [], extras: [], type: undefined, defined: false };
    this.bindings.set(key, binding);
    return binding;
  }

  exportTo(module: Shape): void {
    for (const [key, binding] of this.bindings) put(module.members, key, finalValue(binding));
  }

  /** The binding that the key has so far. */
  find(key: string): Binding | undefined {
    return this.bindings.get(key) ?? this.parent?.find(key);
  }
}

/** Further writes to a name add little to its type. */
const MAX_WRITES = 12;

interface Lookup {
  readonly value: Term;
  readonly isVariable: boolean;
}

/** What a name means at an offset. Where variables are `hoisted`, one hides outer names even before it is written. */
export function lookUp(start: Scope, key: string, offset: number, hoisted: boolean): Lookup {
  const candidates: Term[] = [];
  let isVariable = false;
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const binding = scope.kind === "class" && scope.body !== start.body ? undefined : scope.bindings.get(key);
    const value = binding && valueAt(binding, offset, hoisted, scope.body === start.body);
    if (value) {
      candidates.push(binding.extras.length > 0 ? either(value, ...binding.extras) : value);
      isVariable = !binding.defined && binding.extras.length === 0;
      break;
    }
    const fallback = scope.fallback?.(key);
    if (fallback) candidates.push(fallback);
  }
  return { value: candidates.length === 1 && candidates[0] ? candidates[0] : first(...candidates), isVariable };
}

/** Every value that the name is ever given. */
export function finalValue({ writes }: Binding): Term {
  const values = writes.filter((write) => !write.narrows).map((write) => write.value);
  return values.length === 1 && values[0] ? values[0] : either(...values.slice(-MAX_WRITES));
}

function valueAt(binding: Binding, offset: number, hoisted: boolean, sameBody: boolean): Term | undefined {
  // A closure may run after any write.
  const ordered = sameBody || !hoisted;
  const reaching: Term[] = [];
  for (let index = binding.writes.length - 1; index >= 0 && reaching.length < MAX_WRITES; index--) {
    const { value, from, until, narrows } = binding.writes[index] as Write;
    if (from > offset || (narrows ? offset >= until : !ordered)) continue;
    reaching.push(value);
    if (offset < until) break;
  }
  if (reaching.length > 0) return reaching.length === 1 ? reaching[0] : either(...reaching);
  return hoisted || binding.defined ? finalValue(binding) : undefined;
}
