/**
 * A term says how to find the value of an expression or a type, in the same way for every language.
 * Local names are already looked up; what lies in other files is left to the resolver. Terms may form cycles.
 */
export type Term =
  | { readonly op: "unknown" }
  /** A number, a string or the like. */
  | { readonly op: "primitive" }
  /** Something that the language or a dependency provides. */
  | { readonly op: "external"; readonly name: string }
  | Either
  /** The first of these that is found. */
  | { readonly op: "first"; readonly of: readonly Term[] }
  /** `otherwise` counts only if `of` was looked for and is not there, and not if it is unknown. */
  | { readonly op: "orElse"; readonly of: Term; readonly otherwise: Term }
  /** Naming this term is a use of the unit. */
  | { readonly op: "declared"; readonly unit: number; readonly value: Term }
  | { readonly op: "module"; readonly specifier: string }
  /** Whatever any file publishes under this key. */
  | { readonly op: "published"; readonly key: string }
  | { readonly op: "member"; readonly of: Term; readonly key: string }
  /** The member, only if a type of ours declares it. A dependency's type would seem to have every member. */
  | { readonly op: "ownMember"; readonly of: Term; readonly key: string }
  /** Those of the candidates whose `receiver` is sure to take the value `of`. */
  | { readonly op: "extension"; readonly of: Term; readonly candidates: Term }
  | Call
  /** A value of the type that `of` names. */
  | { readonly op: "instance"; readonly of: Term; readonly types: readonly Term[] }
  | { readonly op: "container"; readonly kind: ContainerKind; readonly items: readonly Term[] }
  | { readonly op: "element"; readonly of: Term; readonly index: number | undefined }
  | { readonly op: "iterated" | "awaited"; readonly of: Term }
  /** Has the type of `of`, but may be another function. */
  | { readonly op: "like"; readonly of: Term }
  /** May be a use of the units that `of` names, and has no value. */
  | { readonly op: "maybe"; readonly of: Term }
  /** May be a use of any member whose name has the prefix, as in `handlers[name]()`. It has no value. */
  | { readonly op: "anyMember"; readonly of: Term; readonly prefix: string }
  /** Those values of `of` that are not of the type. */
  | { readonly op: "except"; readonly of: Term; readonly type: Term }
  /** A value seen as a type. A function or an object literal stays itself; anything else is just of that type. */
  | { readonly op: "typed"; readonly type: Term; readonly value: Term }
  /** The type of a function's parameter, from which a callback's own parameters are inferred. -1 is the last. */
  | { readonly op: "parameter"; readonly of: Term; readonly index: number; readonly count: number | undefined }
  | { readonly op: "self" | "super"; readonly of: Shape }
  | Alias
  | Variable
  | Callable
  | Shape;

export interface Either {
  readonly op: "either";
  readonly of: Term[];
}

export interface Call {
  readonly op: "call";
  readonly callee: Term;
  readonly values: readonly Term[];
  readonly types: readonly Term[];
}

/** A name for a type. */
export interface Alias {
  readonly op: "alias";
  readonly variables: readonly Term[];
  readonly type: Term;
}

/** A type parameter. */
export interface Variable {
  readonly op: "variable";
  bound: Term;
}

export interface Callable {
  readonly op: "function";
  readonly unit: number | undefined;
  readonly variables: Term[];
  /** The type that an extension function extends. */
  receiver?: Term;
  /** Without the receiver. */
  readonly parameters: Term[];
  /** The fewest and the most arguments that it takes. */
  arity: readonly [number, number];
  returns: Term;
}

/** Anything with members. An `object` (a module, a literal) is a value; a `class` has instances. */
export interface Shape {
  readonly op: "shape";
  readonly kind: "class" | "object";
  /** Other code implements its members, as for an interface. */
  abstract: boolean;
  readonly variables: Term[];
  readonly members: Map<string, Either>;
  /** Only where the language separates them from instance members. */
  statics?: Map<string, Either>;
  /** Values whose members it also has. */
  readonly bases: Term[];
  /** The key under which files publish further members, as Rust and Go declare methods. */
  extensions?: string;
  /** The type that this shape adds members to. */
  extends?: Term;
}

/** An `option` holds one value or none; a `record` has its items as properties. */
export type ContainerKind = "list" | "map" | "record" | "tuple" | "promise" | "option";

/** The keys of members that syntax uses without naming them. */
export const CONSTRUCTOR = "(new)";
export const INVOKE = "(call)";
export const INDEX = "(index)";
export const ITERATE = "(iterate)";

const MAX_FOLLOWED = 8;

export const UNKNOWN: Term = { op: "unknown" };
export const PRIMITIVE: Term = { op: "primitive" };
/** No value at all, as for `null`. */
export const NOTHING: Term = { op: "first", of: [] };

/** Types and fields have keys of their own where they can share a name with a function. */
export function typeKey(name: string): string {
  return `type ${name}`;
}

export function fieldKey(name: string): string {
  return `field ${name}`;
}

export function nameOfKey(key: string): string {
  return key.slice(key.lastIndexOf(" ") + 1);
}

export function either(...of: Term[]): Either {
  return { op: "either", of };
}

export function first(...of: Term[]): Term {
  return { op: "first", of };
}

export function orElse(of: Term, otherwise: Term): Term {
  return { op: "orElse", of, otherwise };
}

export function external(name: string): Term {
  return { op: "external", name };
}

export function moduleOf(specifier: string): Term {
  return { op: "module", specifier };
}

export function published(key: string): Term {
  return { op: "published", key };
}

export function member(of: Term, key: string): Term {
  return { op: "member", of, key };
}

export function ownMember(of: Term, key: string): Term {
  return { op: "ownMember", of, key };
}

export function extension(of: Term, candidates: Term): Term {
  return { op: "extension", of, candidates };
}

export function call(callee: Term, values: readonly Term[] = [], types: readonly Term[] = []): Term {
  return { op: "call", callee, values, types };
}

export function instance(of: Term, types: readonly Term[] = []): Term {
  return { op: "instance", of, types };
}

export function container(kind: ContainerKind, ...items: Term[]): Term {
  return { op: "container", kind, items };
}

/** One of many values. Only the first few are followed, so a member of one of the others is matched by its name. */
export function oneOf(values: readonly Term[]): Term {
  return values.length > MAX_FOLLOWED ? either(...values.slice(0, MAX_FOLLOWED), UNKNOWN) : either(...values);
}

export function listOf(items: readonly Term[]): Term {
  return container("list", items.length > 0 ? oneOf(items) : UNKNOWN);
}

export function element(of: Term, index?: number): Term {
  return { op: "element", of, index };
}

export function iterated(of: Term): Term {
  return { op: "iterated", of };
}

export function awaited(of: Term): Term {
  return { op: "awaited", of };
}

export function like(of: Term): Term {
  return { op: "like", of };
}

export function maybe(of: Term): Term {
  return { op: "maybe", of };
}

export function anyMember(of: Term, prefix = ""): Term {
  return { op: "anyMember", of, prefix };
}

/** A name that nothing is known to bind. It may mean any unit of that name. */
export function unbound(name: string): Term {
  return member(UNKNOWN, name);
}

export function typed(type: Term, value: Term): Term {
  return { op: "typed", type, value };
}

export function parameter(of: Term | undefined, index: number, count?: number): Term {
  return of ? { op: "parameter", of, index, count } : UNKNOWN;
}

export function selfOf(of: Shape): Term {
  return { op: "self", of };
}

export function superOf(of: Shape): Term {
  return { op: "super", of };
}

export function alias(type: Term, variables: readonly Term[] = []): Term {
  return { op: "alias", variables, type };
}

export function callable(unit?: number, returns: Term = UNKNOWN): Callable {
  return { op: "function", unit, variables: [], parameters: [], arity: [0, Infinity], returns };
}

export function shape(kind: Shape["kind"], abstract = false): Shape {
  return { op: "shape", kind, abstract, variables: [], members: new Map(), bases: [] };
}

/** Adds to whatever the table already has under the key. */
export function put(table: Map<string, Either>, key: string, term: Term): void {
  const held = table.get(key);
  if (held) held.of.push(term);
  else table.set(key, either(term));
}
