import type { Alias, Callable, ContainerKind, Shape, Term } from "./terms.ts";

/** Where a term is evaluated: its file, and what its type parameters and `self` stand for. */
export interface Frame {
  readonly path: string;
  readonly parent: Frame | undefined;
  readonly types: ReadonlyMap<Term, Lazy> | undefined;
  readonly self: { readonly shape: Shape; readonly value: Owner } | undefined;
  readonly known: Map<Term, Values>;
}

/** The possible values of an expression. Marks among them record the names that led there. */
export type Values = readonly Value[];

/** Type arguments are costly, and seldom needed. */
export type Lazy = () => Values;

export type Value =
  | Mark
  | { readonly kind: "unknown" | "primitive" }
  /** A member that was looked for and not found. A subclass may still fill its `slot`. */
  | { readonly kind: "missing"; readonly slot?: string }
  /** From outside the repository, as are its members to a depth of `externalDepth`. Deeper ones may be ours. */
  | { readonly kind: "external"; readonly name: string; readonly externalDepth: number }
  /** The files that publish keys with this prefix. */
  | { readonly kind: "package"; readonly prefix: string }
  | { readonly kind: "alias"; readonly term: Alias; readonly frame: Frame }
  /** A built-in method. */
  | { readonly kind: "method"; readonly receiver: Value; readonly name: string }
  | Container
  | Closure
  | Owner;

export type Mark =
  | { readonly kind: "named"; readonly path: string; readonly unit: number; readonly uncertain?: true }
  /** Any unit of this name may be meant. If `dispatched`, only by implementing an interface's method. */
  | { readonly kind: "open"; readonly name: string; readonly dispatched: boolean };

interface Container {
  readonly kind: "container";
  readonly of: ContainerKind;
  readonly items: readonly Lazy[];
}

export interface Closure {
  readonly kind: "function";
  readonly term: Callable;
  readonly frame: Frame;
  readonly uncertain: boolean;
  /** The values beside it are only the type that it was given. */
  readonly pinned?: true;
}

/** A type, or a value of it. */
export interface Owner {
  readonly kind: "class" | "instance";
  readonly shape: Shape;
  readonly frame: Frame;
  readonly types: readonly Lazy[];
  /** Seen through `super`, which skips its own members. */
  readonly inherited?: true;
}

export const UNKNOWN_VALUE: Value = { kind: "unknown" };
/** Unknown, but imported from what looks like a dependency. */
export const UNDECLARED_VALUE: Value = { kind: "unknown" };
export const MISSING_VALUE: Value = { kind: "missing" };
export const ANYTHING: Values = [UNKNOWN_VALUE];
export const A_PRIMITIVE: Values = [{ kind: "primitive" }];

/** A union larger than this says little, and would be slow. */
const MAX_VALUES = 24;

/** Names a member that a class lacks. Subclasses know the class by its file. */
export function slotOf({ frame }: Owner, name: string): string {
  return `${frame.path} ${name}`;
}

export function isMark(value: Value): value is Mark {
  return value.kind === "named" || value.kind === "open";
}

export function isOwner(value: Value): value is Owner {
  return value.kind === "class" || value.kind === "instance";
}

export function isKnown(value: Value): boolean {
  return value.kind !== "unknown" && value.kind !== "missing" && value.kind !== "open";
}

export function unmarked(values: Values): Values {
  return values.some(isMark) ? values.filter((value) => !isMark(value)) : values;
}

/** Applies a step to each value, and gathers the distinct results. */
export function across(values: Values, step: (value: Value) => Values): Values {
  const results: Value[] = [];
  for (const value of values) if (!isMark(value)) results.push(...step(value));
  return distinct(results);
}

export function distinct(values: Values): Values {
  if (values.length < 2) return values;
  const kept: Value[] = [];
  for (const value of values) {
    if (kept.length === MAX_VALUES) return [...kept, UNKNOWN_VALUE];
    if (!kept.some((other) => isSame(value, other))) kept.push(value);
  }
  return kept;
}

function isSame(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind === "named")
    return b.kind === "named" && a.unit === b.unit && a.path === b.path && a.uncertain === b.uncertain;
  if (a.kind === "function") return b.kind === "function" && a.term === b.term;
  if (a.kind === "open" || a.kind === "external") return b.kind === a.kind && a.name === b.name;
  return isOwner(a) && b.kind === a.kind && a.shape === b.shape;
}

export function containerOf(of: ContainerKind, ...items: Lazy[]): Values {
  return [{ kind: "container", of, items }];
}

/** Computed once. A type that is defined by itself is unknown. */
export function later(compute: () => Values): Lazy {
  let values: Values | undefined;
  return () => {
    if (!values) {
      values = ANYTHING;
      values = unmarked(compute());
    }
    return values;
  };
}

export function fileFrame(path: string): Frame {
  return { path, parent: undefined, types: undefined, self: undefined, known: new Map() };
}

export function within(parent: Frame, types: Frame["types"], self?: Frame["self"]): Frame {
  return types?.size || self ? { path: parent.path, parent, types, self, known: new Map() } : parent;
}
